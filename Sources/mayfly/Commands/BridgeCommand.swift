import Bridge
import Keys
import Octets
import Platform

extension Option {
    fileprivate static let outgoing = Option("outgoing", "seal each message to its recipients")

    fileprivate static let move = Option("move", "remove each message from SOURCE once it is safe in DEST")
    fileprivate static let watch = Option("watch", "keep running, and take new mail as it comes")
    fileprivate static let dryRun = Option("dry-run", "count what would be done, and change nothing")
}

let bridgeCommand = Command(
    name: "bridge", operands: "SOURCE [DEST]", summary: "seal a whole maildir, in place or into another",
    options: [.outgoing, .move, .watch, .dryRun, .json], example: "bridge ~/Maildir", run: bridge)

private func bridge(_ call: Invocation) throws {
    let arguments = call.arguments
    let isDryRun = try arguments.choice(.dryRun, or: .watch) == true
    let bridge = try Bridge(
        try call.profile(), source: call.operands[0], destination: call.operands.dropFirst().first,
        moves: arguments.has(.move),
        isDryRun: isDryRun, try purpose(call))
    try bridge.confirm()
    func report(_ tally: Bridge.Tally) throws {
        for (path, failure) in tally.failures { Console.say("\(path): \(failure.what)") }
        let counts = [
            "sealed": tally.sealed, "already_sealed": tally.alreadySealed, "already_done": tally.alreadyDone,
            "failed": tally.failures.count,
        ]
        guard !call.wantsJSON else { return try Output.print(json: JSON(counts)) }
        let done = tally.alreadyDone > 0 ? ", \(tally.alreadyDone) done before" : ""
        try Output.print(
            "\(tally.sealed) \(isDryRun ? "would be sealed" : "sealed"), \(tally.alreadySealed) sealed already\(done), \(tally.failures.count) failed"
        )
    }
    if arguments.has(.watch) { try bridge.watch { try? report($0) } }
    let tally = try bridge.run(progress: Console.showProgress)
    try report(tally)
    guard let first = tally.failures.first?.failure else { return }
    throw first.saying("not all mail was sealed: \(tally.failures.count) failed")
}

/// A watcher that is given the passphrase outlasts the unlock time, though not `lock`.
private func purpose(_ call: Invocation) throws -> Bridge.Purpose {
    guard call.arguments.has(.outgoing) else { return .incoming }
    let hasOwnPassphrase = call.arguments.has(.watch) && call.arguments.has(.passphraseFile)
    return .outgoing(try hasOwnPassphrase ? call.vaultByPassphrase() : call.vault())
}
