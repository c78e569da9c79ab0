import Envelope
import KeyBlock
import Mail
import Model
import OpenPGP
import Platform
import Vault

/// Makes contacts of keys, and updates the keys of contacts.
public final class KeyImport {
    public struct Outcome {
        public enum Kind: String { case added, updated, unchanged, refused }

        public let kind: Kind
        public let fingerprint: String?
        public let label: String?
        /// Why it was refused, or what is worth knowing about it.
        public let detail: String?
        public let hint: String?

        public var description: String {
            let subject = [label, fingerprint].compactMap { $0 }.joined(separator: " ")
            return "\(kind.rawValue): \([subject, detail ?? ""].filter { !$0.isEmpty }.joined(separator: ": "))"
                .safeLine
        }
    }

    private let session: Session
    private let name: String?
    private let addresses: [String]
    private var home: GnuPG?

    /// - Parameters:
    ///   - name: in place of the key's own.
    ///   - addresses: besides the key's own.
    public init(_ session: Session, name: String? = nil, addresses: [String] = []) throws {
        self.session = session
        self.name = try name.map(checkedName)
        self.addresses = try addresses.map(checkedAddress)
    }

    /// One outcome for each key in the file. One bad key does not stop the rest.
    public func run(on file: MailFile) throws -> [Outcome] {
        let search = try KeySearch(file.bytes, session: session)
        guard !search.keys.isEmpty else {
            throw Failure(
                .badInput, "it holds no OpenPGP key",
                hint: "give a key block, a mail that holds one, or a picture of a QR code")
        }
        let primaries = Set(search.keys.compactMap { try? $0.get().primary })
        guard primaries.count <= 1 || (name == nil && addresses.isEmpty) else {
            throw Failure(
                .usage, "--name and --email are for one key, and it holds \(primaries.count)",
                hint: "import them, then use 'mayfly contact edit'")
        }
        let outcomes = try search.keys.map { found in
            do {
                return try take(try found.get())
            } catch let failure as Failure where failure.code == .badInput {
                let fingerprint = try? found.get().primary?.fingerprint()
                return Outcome(
                    kind: .refused, fingerprint: fingerprint, label: nil, detail: failure.what, hint: failure.hint)
            }
        }
        for letter in search.letters where try session.contact(id: letter.sender)?.isBlocked == false {
            try session.tickets.consider(letter)
        }
        return outcomes
    }

    private func take(_ block: KeyBlock) throws -> Outcome {
        let stored = try storedContact(for: block)
        guard let fingerprint = try stored?.fingerprint ?? block.primary?.fingerprint() else {
            throw Failure(.badInput, "it revokes a key that is no contact's", hint: "nothing needs doing")
        }
        let gnupg = try home ?? GnuPG()
        home = gnupg
        let key = try gnupg.merge(block, into: stored?.key, fingerprint: fingerprint)
        var contact = stored ?? Contact(key: key, name: key.name, addresses: [])
        func outcome(_ kind: Outcome.Kind, _ detail: String?, hint: String? = nil) -> Outcome {
            Outcome(kind: kind, fingerprint: fingerprint, label: contact.label, detail: detail, hint: hint)
        }
        // Of a known key, only what has changed in it: the user may have edited the rest.
        let (before, now) = (Self.addresses(in: stored?.key), Self.addresses(in: key))
        let gained = (now.filter { !before.contains($0) } + addresses).filter { !contact.addresses.contains($0) }
        contact.addresses = (contact.addresses.filter { now.contains($0) || !before.contains($0) } + gained).distinct
        (contact.key, contact.name) = (key, name ?? contact.name)

        let obstacle = key.obstacle(at: Clock.now).map { "the key \($0)" }
        if stored == nil, let obstacle { return outcome(.refused, obstacle, hint: "ask its owner for a current key") }
        if stored == nil, let twin = try contact.id.flatMap(session.contact(id:)) {
            return outcome(.refused, "it signs with the same key as \(twin.label)", hint: "remove that contact first")
        }
        guard contact != stored else { return outcome(.unchanged, obstacle) }
        let rivals = try gained.flatMap { try session.addressBook.contacts(by: .address($0)) }.distinct(
            by: \.fingerprint)
        for rival in rivals where try !session.person.agrees(question(contact, takingFrom: rival)) {
            return outcome(
                .refused, "its address already belongs to \(rival.label) \(rival.fingerprint)",
                hint: "check the new fingerprint with its owner, then import it again with --yes to replace the old key"
            )
        }
        contact = try save(contact, over: stored, rivals: rivals)
        let replaced = rivals.first { !session.isOwn($0) }.map { "replaces \($0.fingerprint) for that address" }
        let kind = contact.readsEnvelopes ? nil : "through PGP/MIME, which cannot burn"
        let unreachable = contact.addresses.isEmpty ? "no address; --email gives it one" : nil
        let remarks = [obstacle ?? kind, replaced, unreachable].compactMap { $0 }
        return outcome(stored == nil ? .added : .updated, remarks.isEmpty ? nil : remarks.joined(separator: "; "))
    }

    private func question(_ contact: Contact, takingFrom rival: Contact) -> String {
        session.isOwn(rival)
            ? "The key \(contact.fingerprint) has your own address. Add it without that address?"
            : "\(rival.label) has the key \(rival.fingerprint). Use \(contact.fingerprint) for that address from now on?"
    }

    /// An address has one owner. The old key stays a contact, so that its letters still show who wrote them.
    private func save(_ contact: Contact, over stored: Contact?, rivals: [Contact]) throws -> Contact {
        try session.addressBook.transaction {
            guard try session.addressBook.contact(fingerprint: contact.fingerprint) == stored else {
                throw Failure(.tryAgain, "\(contact.label) changed during the import", hint: "try again")
            }
            var contact = contact
            for rival in rivals {
                guard !session.isOwn(rival) else {
                    contact.addresses.removeAll(where: rival.addresses.contains)
                    continue
                }
                try session.addressBook.update(rival) {
                    $0.addresses.removeAll(where: contact.addresses.contains)
                    if $0.name.lowercased() == contact.name.lowercased() { $0.name += " (old key)" }
                }
            }
            try session.addressBook.save(contact)
            return contact
        }
    }

    private func storedContact(for block: KeyBlock) throws -> Contact? {
        if let primary = block.primary {
            return try session.addressBook.contact(fingerprint: try primary.fingerprint())
        }
        guard let issuer = block.packets.first?.issuer else { return nil }
        return try session.addressBook.contacts(by: .keyID(issuer)).first { $0.fingerprint.hasSuffix(issuer) }
    }

    static func addresses(in key: CheckedKey?) -> [String] { key?.addresses.compactMap(Address.normalized) ?? [] }
}

extension GnuPG {
    /// The stored key with the block merged in. Merging never takes anything away, so a revocation stays.
    func merge(_ block: KeyBlock, into stored: CheckedKey?, fingerprint: String) throws -> CheckedKey {
        if let stored { try add(stored.block) }
        try add(block.bytes)
        if let key = try examine(fingerprint) { return key }
        let created = block.primary?.body.dropFirst().prefix(4).reduce(0) { $0 << 8 | Int($1) } ?? 0
        guard created <= Clock.now else {
            throw Failure(.badInput, "the key is dated in the future", hint: "check your clock, and its owner's")
        }
        throw Failure(
            .badInput, "the key has no user id with a valid self-signature",
            hint: "ask its owner for it; some key servers strip user ids")
    }
}
