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
    private let settings: Settings
    private let archiveKey: ArchiveKey
    private let leavesPlain: Bool
    /// `locked` is nil when sealing to a key from a file.
    private let locked: LockedVault?
    /// Opened when the first letter needs it, and only then.
    private let vault = Mutex<Vault??>(nil)

    /// - Parameter archiveKeyFile: seal to this key, and leave the vault alone.
    public init(_ profile: UserProfile, archiveKeyFile: String? = nil, leavesPlain: Bool = false) throws {
        settings = profile.settings
        self.leavesPlain = leavesPlain
        if let archiveKeyFile {
            locked = nil
            archiveKey = try ArchiveKey(path: archiveKeyFile)
        } else {
            let vault = try profile.lockedVault()
            locked = vault
            archiveKey = try vault.archiveKey()
        }
    }

    /// This initializer is for a command that keeps its own vault current.
    public init(_ settings: Settings, archiveKey: ArchiveKey, vault: Vault?) {
        self.settings = settings
        self.archiveKey = archiveKey
        leavesPlain = false
        locked = nil
        self.vault.withLock { $0 = .some(vault) }
    }

    public func filter(_ input: File, to output: File) throws {
        let writer = BufferedWriter(output)
        try admit(try EnvelopeSearch(unparsed: try Spool.take(input)), to: writer, keepingMboxLine: true)
        try writer.flush()
        if try output.reachesDisk() { try output.sync() }
    }

    public func deliver(_ input: File, to maildir: Maildir) throws {
        let delivery = try Delivery(to: maildir)
        let status = try admit(
            try EnvelopeSearch(unparsed: try Spool.take(input, near: "\(maildir.path)/tmp")), to: delivery)
        try delivery.commit()
        notify(status)
    }

    /// Writes the mail with one status field, sealed unless it is an intact carrier that can do without its header.
    @discardableResult
    public func admit(_ search: EnvelopeSearch, to output: any ByteSink, keepingMboxLine: Bool = false) throws -> Status
    {
        let (mail, header) = (search.message.bytes, search.message.header)
        let found = search.envelopes.isEmpty ? nil : try status(ofSealed: search, opened: collectKeys(search))
        if keepingMboxLine { try output.write(OuterHeader.mboxLine(for: header, keeping: readableFields)) }
        let staysPlain = leavesPlain && found == nil && !header.isCutShort
        let status = found ?? (staysPlain ? .plain : .archived)
        let field = "\(Carrier.statusField): \(status.rawValue)".bytes
        if staysPlain {
            try output.write(field + header.lineEnd)
            try header.stripping([Carrier.statusField.lowercased()], from: mail).copy(to: output)
        } else if try isFitForDisk(search) || holdsOwnHeader(search) {
            // The field ends with LF: procmail takes all of a CRLF message for header, and would match a status in a
            // part's.
            try output.write(field + [ASCII.lineFeed])
            try writeHidingFields(search.message, to: output) { !$0.isForgeable }
        } else {
            try Archiver(key: archiveKey, settings: settings).write(search.message, as: status, to: output)
        }
        return status
    }

    /// Whether it is sealed, and shows no more than the settings allow.
    public func isFitForDisk(_ search: EnvelopeSearch) throws -> Bool {
        try search.isIntact() && !OuterHeader.reveals(search.message.header, beyond: readableFields)
    }

    /// Whether it is an archive, whose readable fields are copies of those inside and so can go.
    /// A letter's may be the only ones that it has, and its status rests on its From.
    func holdsOwnHeader(_ search: EnvelopeSearch) throws -> Bool {
        try search.isIntact() && search.envelopes[0].isArchive() && opensWhole(search)
    }

    /// Writes a carrier without the fields that must not stay readable. The others keep their order.
    func writeHidingFields(
        _ carrier: Message, to output: any ByteSink, keeping isWanted: (HeaderBlock.Field) -> Bool = { _ in true }
    ) throws {
        let kept = carrier.header.fields.filter { isWanted($0) && OuterHeader.mayShow($0, keeping: readableFields) }
        let subject =
            carrier.header.has("subject") && !kept.contains { $0.name == "subject" }
            ? "Subject: \(Carrier.subject)\n" : ""
        try output.write(kept.flatMap(\.normalized) + subject.utf8 + [ASCII.lineFeed])
        try carrier.body.copy(to: output)
    }

    /// Where ordinary mail stays as it came, hiding the fields of letters would gain nothing.
    private var readableFields: [String] { leavesPlain ? ["*"] : settings.outerHeaders }

    /// What is to be exchanged with a file that is not fit for a disk, under its name and with its time.
    public func stageInPlace(of entry: Entry, _ search: EnvelopeSearch) throws -> Delivery {
        var placement = Delivery.Placement(fileName: entry.fileName, isNew: entry.isNew, clash: .exchange)
        placement.modifiedNanoseconds = entry.stamp?.modifiedNanoseconds
        let delivery = try Delivery(to: entry.folder, placement)
        if try holdsOwnHeader(search) {
            try writeHidingFields(search.message, to: delivery)
        } else {
            try admit(search, to: delivery)
        }
        try delivery.finishWriting()
        return delivery
    }

    /// Seals a mail that the provider has, a carrier too, so that a damaged file can be told from a damaged letter.
    public func admitFromProvider(_ search: EnvelopeSearch, to output: any ByteSink) throws -> Status {
        let status = search.envelopes.isEmpty ? .archived : try status(ofSealed: search, opened: collectKeys(search))
        try Archiver(key: archiveKey, settings: settings).write(
            search.message, as: status, marks: .seenByProvider, to: output)
        return status
    }

    /// Takes up the tickets and keys that contacts' letters bring. Nil if the mail cannot be opened now.
    @discardableResult
    public func collectKeys(_ search: EnvelopeSearch) -> OpenedMail? {
        guard let vault = vaultIfUnlocked(), let mail = try? Opener(vault, .status).open(search) else { return nil }
        KeyCollector(vault, telling: SilentInterface()).collectKeys(mail)
        return mail
    }

    /// What a reading will say of a mail that holds envelopes.
    private func status(ofSealed search: EnvelopeSearch, opened: OpenedMail?) throws -> Status {
        if let opened { return opened.status }
        return try search.envelopes.allSatisfy { try $0.isArchive() } ? .archived : .locked
    }

    /// The same for a letter that stays as it is, which may have come while the vault was locked.
    public func collectKeysIfLetter(_ stored: EnvelopeSearch) throws {
        let cameLocked = stored.message.header.value(Carrier.statusField.lowercased()) == Status.locked.rawValue.bytes
        if try cameLocked || !stored.envelopes[0].isArchive() { collectKeys(stored) }
    }

    /// Whether the envelope of an archive passes its checks. True while the vault is locked, when nobody can tell.
    public func opensWhole(_ archive: EnvelopeSearch) throws -> Bool {
        guard let vault = vaultIfUnlocked() else { return true }
        do {
            _ = try vault.envelopes.open(try archive.envelopes[0].part.source(), keeping: 0)
            return true
        } catch is Unopenable {
            return false
        }
    }

    /// If it does not open, a letter is stored all the same, as locked.
    public func vaultIfUnlocked() -> Vault? {
        vault.withLock { vault in
            if let tried = vault { return tried }
            let opened = try? locked?.openUnattended()
            vault = .some(opened)
            return opened
        }
    }

    /// Starts the `notify` command and leaves it to itself.
    public func notify(_ status: Status) {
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

extension Carrier {
    /// Tells a provider's mail by its readable fields, which needs no key.
    public static func isFromProvider(at path: String, as status: Status? = nil) -> Bool {
        guard let start = try? File(withoutWaiting: path).next() else { return false }
        let header = HeaderBlock(parsing: start.prefix(256), isWhole: true)
        return header.has(syncedField.lowercased())
            && (status == nil || header.value(statusField.lowercased()) == status?.rawValue.bytes)
    }
}
