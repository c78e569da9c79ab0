import Mailstore
import Model
import Octets
import Platform
import Setup

extension Option {
    static let accountName = Option("name", .one("NAME"), "what to call the account, such as work")
    static let displayName = Option("display-name", .one("NAME"), "your name in its mail")
    static let signature = Option("signature", .one("FILE"), "the text that ends its drafts")
    static let imap = Option("imap", .one("HOST[:PORT]"), "the IMAP server")
    static let smtp = Option("smtp", .one("HOST[:PORT]"), "the SMTP server")
    static let user = Option("user", .one("NAME"), "the name to log in with, if not the address")
    static let passwordCommand = Option("password-command", .one("COMMAND"), "it prints the password")
    static let tokenCommand = Option("token-command", .one("COMMAND"), "it prints an OAuth2 access token")
    static let authorityFile = Option("ca-file", .one("FILE"), "trust these authorities, and not the system's")
}

/// Takes each answer from its option, or else from the terminal, or else leaves it as it is.
struct AccountQuestions {
    private let arguments: Arguments
    private let address: String
    let terminal: Terminal?

    init(_ call: Invocation) {
        (arguments, address) = (call.arguments, call.operands[0])
        terminal = arguments.has(.yes) ? nil : Terminal()
    }

    var keyringCommand: String { "secret-tool lookup mail \(address.shellQuoted)" }

    func answers(for profile: UserProfile) throws -> AccountSetup {
        let imap = try arguments[.imap].map { try Server(.imap, typed: $0) }
        let smtp = try arguments[.smtp].map { try Server(.smtp, typed: $0) }
        var setup = try AccountSetup(
            profile, address: address, name: arguments[.accountName],
            servers: imap.flatMap { imap in smtp.map { (imap, $0) } })
        var provider = setup.provider
        guard !setup.isDoubtful || terminal != nil else {
            throw Failure(
                .usage,
                "DNS names \(provider.imap.spelling) and \(provider.smtp.spelling), outside the address's domain",
                hint: "if those are right, give them as --imap and --smtp")
        }
        provider.imap = try imap ?? ask("IMAP server", usual: provider.imap.spelling) { try Server(.imap, typed: $0) }
        provider.smtp = try smtp ?? ask("SMTP server", usual: provider.smtp.spelling) { try Server(.smtp, typed: $0) }
        provider.user = try arguments[.user] ?? ask("User name", usual: provider.user) { $0 }
        provider.displayName = arguments[.displayName] ?? provider.displayName
        provider.signatureFile = try existingFile(.signature) ?? provider.signatureFile
        provider.authorityFile = try existingFile(.authorityFile) ?? provider.authorityFile
        try chooseLogin(for: &provider)
        setup.provider = provider
        return setup
    }

    private func existingFile(_ option: Option) throws -> String? {
        try arguments[option].map { try File(reading: Files.resolved($0)).name }
    }

    private func chooseLogin(for provider: inout ProviderAccount) throws {
        if let isToken = try arguments.choice(.tokenCommand, or: .passwordCommand) {
            provider.loginIsToken = isToken
            provider.loginCommand = arguments[isToken ? .tokenCommand : .passwordCommand] ?? ""
            return try AccountSetup.requireCommand(provider.loginCommand)
        }
        guard provider.loginCommand.isEmpty else { return }
        guard provider.loginIsToken else {
            provider.loginCommand = keyringCommand
            return
        }
        provider.loginCommand = try ask(
            "Command that prints an OAuth2 token", usual: "oama access \(address.shellQuoted)"
        ) { answer in
            guard Subprocess.locate(Environment.expand(answer.words.first ?? "")) == nil else { return answer }
            throw Failure(
                .programMissing, "this provider takes only OAuth2, and that helper is not installed",
                hint: "see OAUTH2 in mayfly-accounts(7), and give --token-command")
        }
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
