import Keys
import Mail
import Maildir
import Model
import Octets
import Platform
import Settings
import Synchronization

/// Makes incoming mail fit for a disk. It never prompts, and needs no secret. Threads may share it.
public final class Receiver: Sendable {
    /// How much of a mail is held while looking for letters. Armor in a larger part is found when it is read.
    private static let memory = 1 << 20

    private let settings: Settings
    private let archiveKey: ArchiveKey
    private let leavesPlain: Bool
    /// Nil when sealing to a key from a file.
    private let locked: LockedVault?
    /// Opened when the first letter needs it, and only then.
    private let vault = Mutex<Vault??>(nil)

    /// - Parameter archiveKeyFile: seal to this key, and leave the vault alone.
    public init(_ account: Account, archiveKeyFile: String? = nil, leavesPlain: Bool = false) throws {
        settings = account.settings
        self.leavesPlain = leavesPlain
        if let archiveKeyFile {
            locked = nil
            archiveKey = try ArchiveKey(path: archiveKeyFile)
        } else {
            let vault = try account.lockedVault()
            locked = vault
            archiveKey = try vault.archiveKey()
        }
    }

    /// For a command that keeps its own vault current.
    init(_ settings: Settings, archiveKey: ArchiveKey, vault: Vault?) {
        self.settings = settings
        self.archiveKey = archiveKey
        leavesPlain = false
        locked = nil
        self.vault.withLock { $0 = .some(vault) }
    }

    public func filter(_ input: File, to output: File) throws {
        let writer = BufferedWriter(output)
        try admit(try Self.search(try Spool.take(input)), to: writer, keepingMboxLine: true)
        try writer.flush()
        if try output.reachesDisk() { try output.sync() }
    }

    public func deliver(_ input: File, to maildir: Maildir) throws {
        let delivery = try Delivery(to: maildir)
        let status = try admit(try Self.search(try Spool.take(input, near: "\(maildir.path)/tmp")), to: delivery)
        try delivery.commit()
        notify(status)
    }

    /// Looks for envelopes in constant memory.
    static func search(_ mail: Blob) throws -> EnvelopeSearch { try EnvelopeSearch(try Message(mail), memory: memory) }

    /// Writes the mail with one status field, sealed unless it is an intact carrier already.
    @discardableResult
    func admit(_ search: EnvelopeSearch, to output: any ByteSink, keepingMboxLine: Bool = false) throws -> Status {
        let (mail, header) = (search.message.bytes, search.message.header)
        let found = search.envelopes.isEmpty ? nil : try status(ofSealed: search, opened: takeUp(search))
        if keepingMboxLine { try output.write(MboxLine.outer(for: header.mboxLine)) }
        let staysPlain = leavesPlain && found == nil && !header.isCutShort
        let status = found ?? (staysPlain ? .plain : .archived)
        guard try staysPlain || search.isIntact() else {
            try Archiver(key: archiveKey, settings: settings).write(search.message, as: status, to: output)
            return status
        }
        let (field, name) = ("\(Carrier.statusField): \(status.rawValue)".bytes, Carrier.statusField.lowercased())
        if staysPlain {
            try output.write(field + header.lineEnd)
            try header.stripping([name], from: mail).copy(to: output)
        } else {
            // With LF: procmail takes all of a CRLF message for header, and would match a status in a part's.
            let kept = header.fields.filter { !$0.isForgeable }.flatMap(\.normalized)
            try output.write(field + [ASCII.lineFeed] + kept + [ASCII.lineFeed])
            try search.message.body.copy(to: output)
        }
        return status
    }

    /// Seals a mail that the provider has, a carrier too, so that `sync` can give it back byte for byte.
    func admitFromProvider(_ search: EnvelopeSearch, to output: any ByteSink) throws -> Status {
        let status = search.envelopes.isEmpty ? .archived : try status(ofSealed: search, opened: takeUp(search))
        try Archiver(key: archiveKey, settings: settings).write(
            search.message, as: status, marks: .seenByProvider, to: output)
        return status
    }

    /// Takes up the tickets and keys that contacts' letters bring. Nil if the mail cannot be opened now.
    @discardableResult
    func takeUp(_ search: EnvelopeSearch) -> OpenedMail? {
        guard let vault = vaultIfUnlocked(), let mail = try? Opener(vault, .status).open(search) else { return nil }
        Intake(vault, telling: Nobody()).takeUp(mail)
        return mail
    }

    /// What a reading will say of a mail that holds envelopes.
    private func status(ofSealed search: EnvelopeSearch, opened: OpenedMail?) throws -> Status {
        if let opened { return opened.status }
        return try search.envelopes.allSatisfy { try $0.isArchive() } ? .archived : .locked
    }

    /// Whether the envelope of an archive passes its checks. True while the vault is locked, when nobody can tell.
    func opensWhole(_ archive: EnvelopeSearch) throws -> Bool {
        guard let vault = vaultIfUnlocked() else { return true }
        do {
            _ = try vault.envelopes.open(try archive.envelopes[0].part.source(), keeping: 0)
            return true
        } catch is Unopenable {
            return false
        }
    }

    /// If it does not open, a letter is stored all the same, as locked.
    private func vaultIfUnlocked() -> Vault? {
        vault.withLock { vault in
            if let tried = vault { return tried }
            let opened = try? locked?.openUnattended()
            vault = .some(opened)
            return opened
        }
    }

    /// Starts the `notify` command and leaves it to itself.
    func notify(_ status: Status) {
        guard let command = settings.notify, status != .blocked else { return }
        let isSimple = !command.contains { "$<>|;&`#".contains($0) }
        let script = "(\(command)\(isSimple ? " \"$1\"" : "")\n) &"
        let environment = Environment.all.merging(["MAYFLY_STATUS": status.rawValue]) { $1 }
        _ = try? Subprocess(
            Subprocess.shell(script, [status.rawValue]), environment: environment,
            descriptors: try Subprocess.silence(),
            detached: true
        ).wait()
    }
}
