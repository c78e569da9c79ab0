import Keys
import Maildir
import Octets
import Platform
import Read
import Setup

extension Option {
    fileprivate static let procmailrc = Option("procmailrc", .one("FILE"), "check this file in place of ~/.procmailrc")
}

let helpCommands: [Command] = [
    Command(
        name: "doctor", summary: "find what is wrong, and say how to mend it", options: [.procmailrc, .json],
        example: "doctor", needsHelpers: false, run: doctor),
    Command(
        name: "completions", operands: "SHELL", summary: "print completions for bash, zsh or fish",
        example: "source <(mayfly completions bash)", inReader: .runsInside, needsHelpers: false
    ) { call in
        guard let shell = Completions(rawValue: call.operands[0]) else {
            throw call.arguments.misuse("there are no completions for '\(call.operands[0])'")
        }
        try Output.print(shell.script)
    },
    Command(
        name: "help", operands: "[COMMAND]...", summary: "show help on a command, or on all",
        example: "help contact import",
        inReader: .runsInside, needsHelpers: false
    ) {
        try Output.print(try Help.text(on: $0.operands))
    },
]

private func doctor(_ call: Invocation) throws {
    let passphrase = call.arguments.has(.passphraseFile) ? try call.passphrase(for: "the vault") : nil
    let findings = Doctor(try call.profile()).findings(procmailrc: call.arguments[.procmailrc], passphrase: passphrase)
    if call.wantsJSON {
        try Output.print(
            json: findings.map {
                JSON(["check": $0.check, "level": $0.level.rawValue, "message": $0.message, "remedy": $0.remedy])
            })
    } else {
        try Output.print(
            findings.flatMap { finding in
                let style: Rendering.Line.Style =
                    finding.level == .ok ? .good : finding.level == .advice ? .doubtful : .bad
                let first = "\(Output.styled(finding.level.rawValue.fitted(to: 7), style))  \(finding.message.safeLine)"
                return [first] + (finding.remedy.map { ["         \($0.safeLine)"] } ?? [])
            })
    }
    if findings.contains(where: { $0.level == .problem }) { throw Exit(.notSetUp) }
}
