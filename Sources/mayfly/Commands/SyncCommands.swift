import Accounts
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Send

extension Option {
    fileprivate static let watch = Option("watch", "stay connected, and sync each change as it happens")
}

let syncCommands: [Command] = [
    Command(
        name: "sync", operands: "[ACCOUNT...]", summary: "fetch new mail, and send what has changed here",
        options: [.watch], example: "sync", inReader: .runsOutside, run: sync),
    Command(
        name: "outbox", summary: "list the mail that has not gone, or may not have", example: "outbox",
        inReader: .runsOutside, run: listOutbox),
    Command(
        name: "outbox send", operands: "MAIL", summary: "send a mail of the outbox now, even if it may have gone",
        example: "outbox send 5f3a9c01"
    ) { call in
        let (outbox, item) = try call.queuedMail()
        if let refusal = try outbox.send([item], try call.vault()).first { throw refusal }
    },
    Command(
        name: "outbox drop", operands: "MAIL", summary: "take a mail out of the outbox, unsent",
        example: "outbox drop 5f3a9c01"
    ) { call in
        let (outbox, item) = try call.queuedMail()
        try outbox.drop(item)
    },
    Command(
        name: "gone", summary: "count the mail that has gone from the providers, and is still kept", example: "gone"
    ) { call in
        let (all, held) = try GoneMail(try call.profile()).count()
        try Output.print("\(all.counting("message")) kept out of sight\(held > 0 ? "; \(held) will not expire" : "")")
    },
    Command(name: "gone restore", summary: "bring that mail back, on this machine", example: "gone restore") { call in
        try Output.print("\(try GoneMail(try call.profile()).bringBack().counting("message")) brought back")
    },
    Command(name: "gone destroy", summary: "destroy that mail now", example: "gone destroy") { call in
        let gone = try GoneMail(try call.profile())
        try call.console.mustAgree("Destroy \(try gone.count().all.counting("message")) that the provider has no more?")
        try gone.destroy()
    },
]

private func sync(_ call: Invocation) throws {
    let profile = try call.profile()
    let syncing = try Syncing(
        profile, try call.arguments.has(.passphraseFile) && !call.arguments.has(.watch) ? call.vault() : nil)
    let providers =
        try call.operands.isEmpty ? profile.providers : call.operands.map(profile.provider(named:)).distinct(by: \.name)
    guard !providers.isEmpty else {
        throw Failure(
            .notSetUp, "there is no account for \(profile.maildir.path)", hint: "run 'mayfly setup account ADDRESS'")
    }
    if call.arguments.has(.watch) { return syncing.watch(providers) { try? ThisProcess.restart() } }
    let reports = syncing.run(providers, progress: Console.showProgress)
    for report in reports {
        if report.goneCount > 0 {
            call.console.tell(
                "\(report.name): \(report.goneCount.counting("message")) gone from the provider; 'mayfly gone restore' brings such mail back"
            )
        }
        if File.standardError.isTerminal, report.failures.isEmpty {
            call.console.tell("\(report.name): \(report.newCount.counting("new message"))")
        }
    }
    let failures = reports.flatMap { report in report.failures.map { $0.saying("\(report.name): \($0.what)") } }
    failures.forEach(Console.report)
    guard let first = failures.first else { return }
    throw Exit(
        status: [.offline, .notSetUp, .programMissing].contains(first.kind)
            ? first.exitStatus : ExitCode.tryAgain.rawValue)
}

private func listOutbox(_ call: Invocation) throws {
    try Output.requireNoDisk()
    let profile = try call.profile()
    let vault = try profile.unlockedVault()
    for provider in profile.providers {
        let outbox = try Outbox(profile, provider)
        try Output.print(
            Outbox.items(of: provider).map { item in
                let state = item.state == .doubtful ? "may have gone" : item.state.rawValue
                return
                    "\(item.id)  \(state.fitted(to: 13))  \(provider.name)  \(vault.flatMap { try? outbox.describe(item, $0) } ?? "")"
                    .safeLine
            })
    }
}

extension Invocation {
    fileprivate func queuedMail() throws -> (Outbox, Outbox.Item) {
        for provider in try profile().providers {
            if let item = Outbox.items(of: provider).first(where: { $0.id == operands[0] }) {
                return (try Outbox(try profile(), provider), item)
            }
        }
        throw Failure(.noSuchFile, "the outbox has no mail '\(operands[0])'", hint: "'mayfly outbox' lists them")
    }
}
