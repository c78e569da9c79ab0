import Octets
import Platform
import Recipes
import Workflows

extension Option {
    static let imap = Option("imap", .one("HOST[:PORT]"), "the IMAP server")
    static let smtp = Option("smtp", .one("HOST[:PORT]"), "the SMTP server")
    static let user = Option("user", .one("NAME"), "the name to log in with, if not the address")
    static let passwordCommand = Option("password-command", .one("COMMAND"), "it prints the password")
    static let tokenCommand = Option("token-command", .one("COMMAND"), "it prints an OAuth2 access token")
    static let authorityFile = Option("ca-file", .one("FILE"), "trust these authorities, and not the system's")
}

/// Takes each answer from its option, or else from the terminal, or else the usual one.
struct AccountQuestions {
    private let arguments: Arguments
    private let terminal: Terminal?
    private let address: String

    init(_ call: Invocation) {
        (arguments, address) = (call.arguments, call.operands[0])
        terminal = arguments.has(.yes) ? nil : Terminal()
    }

    static func usualCommand(for address: String) -> String { "secret-tool lookup mail \(address.shellQuoted)" }

    func answers() throws -> ProviderAccount {
        let parts = address.split(separator: "@", omittingEmptySubsequences: false)
        guard parts.count == 2, !parts.contains(""), address.words == [address], !address.contains("<") else {
            throw Failure(.usage, "'\(address)' is not an address", hint: "write it as in alice@example.org")
        }
        let authorityFile = arguments[.authorityFile].map(Files.resolved)
        _ = try authorityFile.map { try File(reading: $0) }
        let imap = try server(.imap, .imap, at: parts[1].lowercased())
        let smtp = try server(.smtp, .smtp, at: parts[1].lowercased())
        let user = try arguments[.user] ?? ask("User name", usual: address) { $0 }
        return try ProviderAccount(
            address: address, user: user, imap: imap, smtp: smtp, login: try login(), authorityFile: authorityFile)
    }

    private func server(_ role: Server.Role, _ option: Option, at domain: String) throws -> Server {
        if let typed = arguments[option] { return try Server(role, typed: typed) }
        return try ask("\(role.rawValue.uppercased()) server", usual: Server(likely: role, at: domain).spelling) {
            try Server(role, typed: $0)
        }
    }

    private func login() throws -> ProviderAccount.Login {
        if let isToken = try arguments.choice(.tokenCommand, or: .passwordCommand) {
            let command = arguments[isToken ? .tokenCommand : .passwordCommand] ?? ""
            try AccountSetup.requireCommand(command)
            return ProviderAccount.Login(command: command, isToken: isToken)
        }
        let isToken = try ask("Log in with a password or oauth2", usual: "password") { answer in
            guard let way = ["password", "oauth2"].first(where: { $0.hasPrefix(answer.lowercased()) }) else {
                throw Failure(.usage, "that is neither", hint: "answer p or o")
            }
            return way == "oauth2"
        }
        let usual = isToken ? "oama access \(address.shellQuoted)" : Self.usualCommand(for: address)
        let command = try ask("Command that prints the \(isToken ? "token" : "password")", usual: usual) { answer in
            if answer != usual { try AccountSetup.requireCommand(answer) }
            return answer
        }
        return ProviderAccount.Login(command: command, isToken: isToken)
    }

    /// Asks until `parse` takes the answer.
    private func ask<Answer>(_ question: String, usual: String, parse: (String) throws -> Answer) throws -> Answer {
        guard let terminal else { return try parse(usual) }
        while let typed = try terminal.ask("\(question) [\(usual.safeLine)]: ") {
            do { return try parse(typed.isEmpty ? usual : typed) } catch { Console.report(Failure(error)) }
        }
        throw Failure(
            .usage, "no answer was given, so nothing was written", hint: "press Enter to take the answer in brackets")
    }
}
