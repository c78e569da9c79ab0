import Keys
import Maildir
import Octets
import Platform
import Recipes
import Workflows

let setupCommands: [Command] = [
    Command(
        name: "setup account", operands: "ADDRESS",
        summary: "connect a mailbox at a provider, through mbsync and msmtp",
        options: [.imap, .smtp, .user, .passwordCommand, .tokenCommand, .authorityFile],
        example: "setup account alice@example.org", needsPieces: false, run: setUpAccount),
    Command(
        name: "setup", operands: "[PROGRAM]", summary: "print settings for procmail, fetchmail and the rest",
        example: "setup procmail > ~/.procmailrc", inReader: .runsInside, needsPieces: false, run: printRecipe),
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
    let site = try call.account().site
    try File.standardOutput.write(recipe.filled(for: site))
    if site.needsQuotes {
        call.console.tell("a path needed quoting, which not every program understands; check the result")
    }
}

private func setUpAccount(_ call: Invocation) throws {
    let account = try call.account()
    let mailbox = try AccountQuestions(call).answers()
    let setup = try AccountSetup(account, mailbox)
    for file in setup.files {
        let heading =
            switch file.state {
            case .missing: "\(file.path) will hold:"
            case .asWanted: "\(file.path) needs no change"
            case .taken(let path): "\(path) exists, and stays as it is; it needs these:"
            }
        let lines = file.state == .asWanted ? [] : file.text.lines.filter { !$0.isEmpty && !$0.hasPrefix("#") }
        try Output.print([Output.styled(heading.safeLine, .header)] + lines.map { "    \($0.safeLine)" })
    }
    try Output.print(["", "Mail that you delete or move on one side will go from the other too."])
    if ["echo", "printf"].contains(mailbox.login.command.words.first) {
        call.console.tell("if the login command holds the password, so will these files")
    }
    let count = setup.files.count { $0.state == .missing }
    if count > 0 { try call.console.mustAgree("Write \(count.counting("new file"))?") }
    try setup.write()
    try Output.print(["", "Next:"] + (try nextSteps(after: setup, call, mailbox)).map { "    \($0.safeLine)" })

    let taken = setup.files.compactMap { if case .taken(let path) = $0.state { path } else { nil } }
    guard taken.isEmpty else {
        throw Failure(
            .notSetUp, "not changed: \(taken.joined(separator: ", "))",
            hint: "add the lines above by hand, or move the file away and run this again")
    }
}

private func nextSteps(after setup: AccountSetup, _ call: Invocation, _ mailbox: ProviderAccount) throws -> [String] {
    let address = call.operands[0].shellQuoted
    let packages = setup.missingPackages + (mailbox.login.isToken ? ["libsasl2-modules-kdexoauth2"] : [])
    var steps: [String] = []
    if !packages.isEmpty { steps.append("sudo apt install \(packages.joined(separator: " "))") }
    if !call.locations.hasVaultFile { steps.append("mayfly init --email \(address)") }
    if mailbox.login.command == AccountQuestions.usualCommand(for: call.operands[0]) {
        steps.append("secret-tool store --label=mail mail \(address)")
    }
    if setup.leavesMbsyncAlone {
        let maildir = try call.account().maildir.path.shellQuoted
        steps.append(
            "# have mbsync use \(maildir), or set 'maildir' to its folder: mail anywhere else stays in plaintext")
        steps.append("mayfly bridge --for-sync \(maildir)")
    }
    return steps + ["mayfly sync --with 'mbsync -a'", "systemctl --user enable --now mayfly-sync.timer", "mayfly view"]
}
