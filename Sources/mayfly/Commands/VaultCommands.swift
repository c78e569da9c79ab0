import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read
import Settings
import Setup
import View

extension Option {
    static let name = Option("name", .one("NAME"), "the name to go by")
    static let email = Option("email", .many("ADDRESS"), "a mail address; may be repeated")
    static let noPassphrase = Option("no-passphrase", "leave the vault open to anyone who gets its files")
    static let newPassphraseFile = Option("new-passphrase-file", .one("FILE"), "read the new passphrase from FILE")
    fileprivate static let fromKey = Option("from-key", .one("FILE"), "adopt your own GnuPG P-256 secret key")
    fileprivate static let duration = Option("for", .one("TIME"), "stay unlocked this long, such as 30m or 8h")
}

let vaultCommands: [Command] = [
    Command(
        name: "init", summary: "make an identity and its vault", options: [.name, .email, .noPassphrase, .fromKey],
        example: "init --name 'Alice' --email alice@example.org", run: initialize),
    Command(
        name: "unlock", summary: "open the vault for other commands", options: [.duration], example: "unlock --for 2h",
        needsHelpers: false,
        run: unlock),
    Command(
        name: "lock", summary: "close the vault and wipe every view", example: "lock", inReader: .runsOutside,
        needsHelpers: false, run: lock),
    Command(
        name: "passwd", summary: "change the vault's passphrase", options: [.newPassphraseFile, .noPassphrase],
        example: "passwd", needsHelpers: false, run: changePassphrase),
    Command(
        name: "status", summary: "show what is set up", options: [.json], example: "status --json",
        inReader: .runsOutside, needsHelpers: false, run: showStatus),
]

private func initialize(_ call: Invocation) throws {
    let (profile, arguments) = (try call.profile(), call.arguments)
    guard try LockedVault(at: call.locations) == nil else { throw Failure.vaultExists(call.locations) }
    let newVault = try NewVault(name: arguments[.name], addresses: arguments.all(.email), keyFile: arguments[.fromKey])
    {
        try call.passphrase(for: "the GnuPG key")
    }
    let passphrase =
        arguments.has(.noPassphrase)
        ? nil : try call.newPassphrase(for: "the vault", otherwise: "give --passphrase-file FILE, or --no-passphrase")
    let own = try newVault.makeVault(in: profile, passphrase: passphrase).addressBook.ownContact()
    try Output.print("You are \(own.label.safeLine), with the key \(own.fingerprint).")
    if passphrase == nil { call.console.tell("with no passphrase, whoever gets the vault's files can read your mail") }
    if arguments.has(.fromKey) {
        call.console.tell("mail to the subkey that reads envelopes opens in mayfly; GnuPG may not have its secret")
    }
    if !arguments.has(.fromKey) { try profile.offerGnuPGKey(for: own.addresses) }
    if profile.settings.confinesReaders, (try? SandboxSupport.probe())?.canConfineReaders == false {
        Console.report(.cannotConfine)
    }
    call.console.tell(
        "make a backup now, with 'mayfly backup FILE': without one, losing this machine loses all sealed mail")
    call.console.tell("'mayfly key export' prints the key to give to your contacts")
}

private func unlock(_ call: Invocation) throws {
    let seconds = try call.arguments.span(.duration) ?? call.profile().settings.unlockSeconds
    if !call.arguments.has(.passphraseFile), !call.console.isPresent,
        let cached = try call.profile().lockedVault().cache().load()
    {
        return try Output.print("unlocked until \(Clock.minute(cached.expires)); changing that needs the passphrase")
    }
    let vault = try call.vaultByPassphrase()
    guard try vault.locked.hasPassphrase() else {
        return call.console.tell("the vault has no passphrase, so it is always open")
    }
    try Output.print("unlocked until \(Clock.minute(try vault.remember(seconds: seconds).expires))")
}

private func lock(_ call: Invocation) throws {
    // The vault is locked with the default settings, so that a mistake in the file cannot keep the vault open.
    let profile = call.profile(with: Settings())
    let views = try profile.lock()
    if views > 0 { call.console.tell("wiped \(views.counting("view"))") }
    if try !profile.lockedVault().hasPassphrase() {
        call.console.tell("the vault has no passphrase, so it stays open; 'mayfly passwd' gives it one")
    }
}

private func changePassphrase(_ call: Invocation) throws {
    _ = try call.arguments.choice(.newPassphraseFile, or: .noPassphrase)
    let vault = try call.vaultByPassphrase()
    // A vault with no passphrase has no old one for --passphrase-file to hold.
    let path =
        try call.arguments[.newPassphraseFile] ?? (vault.locked.hasPassphrase() ? nil : call.arguments[.passphraseFile])
    let hint = "give --new-passphrase-file FILE, or --no-passphrase"
    try vault.setPassphrase(
        call.arguments.has(.noPassphrase) ? nil : try Passphrases.choose(from: path, for: "the vault", otherwise: hint))
    call.console.tell("the passphrase is changed; backups keep the ones that they were made with")
    if !call.locations.setAsideFiles.isEmpty {
        call.console.tell("so do the files that a restore set aside; see 'mayfly doctor'")
    }
    call.console.tell("if someone may have had the vault or a backup with its passphrase, run 'mayfly key rotate' too")
}
