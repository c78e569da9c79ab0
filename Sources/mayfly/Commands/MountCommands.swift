import Mount
import Octets

extension Option {
    fileprivate static let reader = Option("with", .one("CMD"), "the mail reader; {} stands for the maildir")
}

let mountCommand = Command(
    name: "mount", summary: "run another mail reader on the maildir, decrypted as it reads", options: [.reader],
    example: "mount --with neomutt"
) { call in
    let command = try call.program(.reader)
    try Output.requireNoDisk()
    _ = try call.existingMaildir()
    throw Exit(status: try Mounting(try call.profile(), try call.vault()).run(command))
}

extension Invocation {
    /// The value of an option that names a command, and is required.
    func program(_ option: Option) throws -> String {
        guard let command = arguments[option], !command.trimmed.isEmpty else {
            throw arguments.misuse("'\(arguments.command.name)' needs \(option.usage)")
        }
        return command
    }
}
