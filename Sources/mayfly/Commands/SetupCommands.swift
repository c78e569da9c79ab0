import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Setup

let setupCommands: [Command] = [
    Command(
        name: "setup account", operands: "ADDRESS",
        summary: "connect a mailbox at a provider, or change how",
        options: [
            .accountName, .displayName, .signature, .imap, .smtp, .user, .passwordCommand, .tokenCommand,
            .authorityFile,
        ],
        example: "setup account alice@example.org", run: setUpAccount),
    Command(
        name: "account list", summary: "list the accounts", options: [.json], example: "account list",
        inReader: .runsInside, run: listAccounts),
    Command(
        name: "account remove", operands: "ACCOUNT", summary: "stop syncing an account, and keep its mail",
        example: "account remove work"
    ) {
        try $0.profile().removeProvider(named: $0.operands[0])
    },
    Command(
        name: "setup", operands: "[PROGRAM]", summary: "print settings for procmail, fetchmail and the rest",
        example: "setup procmail > ~/.procmailrc", inReader: .runsInside, needsHelpers: false, run: printRecipe),
]

private func printRecipe(_ call: Invocation) throws {
    guard let program = call.operands.first else { return try Output.print(Recipe.names) }
    guard let recipe = Recipe(named: program.lowercased()) else {
        let names = Recipe.names + ["account"]
        let hint =
            program.closest(among: names).map { "did you mean '\($0)'?" }
            ?? "use one of: \(names.joined(separator: ", "))"
        throw Failure(.usage, "there are no settings for '\(program)'", hint: hint)
    }
    let recipeValues = try call.profile().recipeValues
    try File.standardOutput.write(recipe.filled(for: recipeValues))
    if recipeValues.needsQuotes {
        call.console.tell("a path needed quoting, which not every program understands; check the result")
    }
}

private func setUpAccount(_ call: Invocation) throws {
    let profile = try call.profile()
    let questions = AccountQuestions(call)
    let setup = try questions.answers(for: profile)
    let provider = setup.provider
    try Output.print(fields: [
        "account": provider.name, "address": provider.address, "imap": provider.imap.spelling,
        "smtp": provider.smtp.spelling, "maildir": provider.maildir,
    ])
    let password = try passwordForKeyring(setup, questions)
    try setup.run(password: password) {
        if let password { try keep(password, of: provider.address, call) }
    } vault: {
        try call.vault()
    } progress: {
        Console.showProgress(done: $0, total: $1)
    }
    if ["echo", "printf"].contains(provider.loginCommand.words.first) {
        call.console.tell("if the login command holds the password, so does the account's file")
    }
    if let own = try profile.unlockedVault()?.addressBook.ownContact(),
        !own.addresses.contains(provider.address.lowercased())
    {
        call.console.tell(
            "your key does not name \(provider.address), so contacts would see letters from it as a mismatch; 'mayfly contact edit \(own.fingerprint) --email \(provider.address)' adds it"
        )
    }
    try Output.print([
        "", "Both servers took the login. Mail that you delete or move on one side will go from the other too.", "",
        "Next:",
        "    mayfly view", "    systemctl --user enable --now mayfly-sync.service   # to take mail as it comes",
    ])
}

/// Returns nil if the login command has one already.
private func passwordForKeyring(_ setup: AccountSetup, _ questions: AccountQuestions) throws -> Secret? {
    guard setup.provider.loginCommand == questions.keyringCommand else { return nil }
    guard Subprocess.locate("secret-tool") != nil else {
        throw Failure(
            .programMissing, "secret-tool is missing, which keeps the password in the system's keyring",
            hint: "install the package libsecret-tools, or give --password-command")
    }
    guard questions.terminal != nil, !setup.isNew || !setup.hasLogin() else { return nil }
    let typed = try Passphrases.ask(
        "Password (most providers want an app password)\(setup.isNew ? "" : "; Enter keeps it"): ")
    return typed?.count == 0 ? nil : typed
}

private func keep(_ password: Secret, of address: String, _ call: Invocation) throws {
    let other = "give --password-command, with a command that prints the password"
    guard try call.console.agrees("Keep the password in the system's keyring?") else {
        throw Failure(.usage, "nothing was written", hint: other)
    }
    let command = ["secret-tool", "store", "--label=mayfly: \(address)", "mail", address]
    guard
        try Subprocess.feed(command, environment: Environment.all, input: Blob(password.reveal(0..<password.count)))
            == 0
    else {
        throw Failure(
            .notSetUp, "the keyring did not take the password; nothing was written", hint: "unlock it, or \(other)")
    }
}

private func listAccounts(_ call: Invocation) throws {
    let providers = try call.profile().providers
    guard call.wantsJSON else {
        return try Output.print(
            providers.map { "\($0.name)  \($0.address)  \($0.imap.spelling)  \($0.smtp.spelling)".safeLine })
    }
    try Output.print(
        json: providers.map {
            JSON([
                "name": $0.name, "address": $0.address, "imap": $0.imap.spelling, "smtp": $0.smtp.spelling,
                "maildir": $0.maildir,
            ])
        })
}
