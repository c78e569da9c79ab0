import KeyBlock
import Keys
import Mail
import Mailstore
import Model
import Octets
import Platform
import Policy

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

    private let opener: Opener
    private let book: AddressBook
    private let merger: KeyMerger
    private let carriedCards: CarriedCards
    private let ui: any UserInterface
    private let name: String?
    private let addresses: [String]

    private var contactList: ContactList

    /// - Parameters:
    ///   - name: in place of the key's own.
    ///   - addresses: besides the key's own.
    public init(_ profile: UserProfile, _ vault: Vault, name: String? = nil, addresses: [String] = []) throws {
        opener = Opener(vault)
        book = vault.addressBook
        merger = vault.merger
        carriedCards = CarriedCards(vault)
        ui = profile.ui
        self.name = try name.map(checkedName)
        self.addresses = try addresses.map(checkedAddress)
        contactList = try book.contactList()
    }

    /// One outcome for each key in the file. One bad key does not stop the rest.
    public func run(on file: MailFile) throws -> [Outcome] {
        let search = try KeySearch(file.bytes, opener: opener)
        guard !search.keys.isEmpty || search.cards.isEmpty else {
            throw Failure(
                .badInput, "it holds a card, but not the key that the card belongs to",
                hint: "give all that 'mayfly key export' printed")
        }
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
            } catch let failure as Failure where failure.liesInInput {
                let fingerprint = try? found.get().primary?.fingerprint()
                return Outcome(
                    kind: .refused, fingerprint: fingerprint, label: nil, detail: failure.what, hint: failure.hint)
            }
        }
        for letter in search.letters {
            guard let sender = try book.contact(id: letter.sender), !sender.isBlocked else { continue }
            try carriedCards.consider(letter, from: sender)
        }
        let cards = Dictionary(grouping: search.cards.distinct(by: \.bytes), by: \.subkey)
        let withCards = try outcomes.map { try take(cards, after: $0) }
        if !search.letters.isEmpty || !cards.isEmpty { contactList = try book.contactList() }
        return withCards
    }

    /// - Parameter cards: by their subkeys, any of which several keys may have.
    private func take(_ cards: [Bytes: [KeyCard]], after outcome: Outcome) throws -> Outcome {
        guard !cards.isEmpty, outcome.kind != .refused,
            let contact = try outcome.fingerprint.flatMap(book.contact(fingerprint:))
        else { return outcome }
        let offered = contact.key.subkeys.compactMap(\.point).flatMap { cards[$0] ?? [] }
        if try offered.contains(where: { try !CardKeeping.isSound($0, from: contact) }) {
            ui.tell("a card for \(contact.label) is damaged or not theirs, and was left out")
        }
        guard try carriedCards.take(offered, for: contact), outcome.kind == .unchanged else { return outcome }
        return Outcome(.updated, contact, "it has a card for post-quantum letters now")
    }

    func take(_ block: KeyBlock) throws -> Outcome {
        let stored = try storedContact(for: block)
        let offer = try offer(of: block, to: stored)
        if contactList[offer.key.fingerprint] != stored { contactList = try book.contactList() }
        let plan = Importing.plan(offer, in: contactList)
        let contact = plan.contact
        if stored == nil, let refusal = try refusal(ofNew: contact) { return refusal }
        guard contact != stored else {
            return Outcome(.unchanged, contact, contact.key.obstacle(at: Clock.now).map { "the key \($0)" })
        }
        for conflict in plan.conflicts where try !ui.agrees(conflict.question(about: contact)) {
            // Under its own name, not one that it would have inherited.
            let claimant = stored ?? Contact(key: offer.key, name: name ?? offer.key.name, addresses: offer.addresses)
            return Outcome(.refused, claimant, conflict.refusal.reason, hint: conflict.refusal.hint)
        }
        try save(plan)
        let remarks = plan.remarks(isNewContact: stored == nil)
        return Outcome(
            stored == nil ? .added : .updated, contact, remarks.isEmpty ? nil : remarks.joined(separator: "; "))
    }

    private func offer(of block: KeyBlock, to stored: Contact?) throws -> Importing.Offer {
        guard let fingerprint = try stored?.fingerprint ?? block.primary?.fingerprint() else {
            throw Failure(.badInput, "it revokes a key that is no contact's", hint: "nothing needs doing")
        }
        let key = try merger.merge(block, into: stored?.key, fingerprint: fingerprint)
        var offer = Importing.Offer(
            key: key, addresses: Self.addresses(in: key), formerAddresses: Self.addresses(in: stored?.key))
        offer.chosenName = name
        offer.chosenAddresses = addresses
        return offer
    }

    /// What no confirmation makes up for.
    private func refusal(ofNew contact: Contact) throws -> Outcome? {
        if let obstacle = contact.key.obstacle(at: Clock.now) {
            return Outcome(.refused, contact, "the key \(obstacle)", hint: "ask its owner for a current key")
        }
        guard let twin = try contact.id.flatMap(book.contact(id:)) else { return nil }
        return Outcome(
            .refused, contact, "it signs with the same key as \(twin.label)", hint: "remove that contact first")
    }

    private func save(_ plan: ImportPlan) throws {
        try book.transaction {
            guard try isStillTrue(plan) else {
                throw Failure(.tryAgain, "your contacts changed during the import", hint: "try again")
            }
            for contact in plan.others + [plan.contact] { try book.save(contact) }
            for group in plan.groups { try book.save(group) }
        }
        contactList.apply(plan)
    }

    /// Whether what the plan was made from is still in the vault, and nobody else has taken its addresses.
    private func isStillTrue(_ plan: ImportPlan) throws -> Bool {
        let owners = try plan.newAddresses.flatMap { try book.contacts(by: .address($0)) }
        for fingerprint in (owners + plan.others + [plan.contact]).map(\.fingerprint) {
            guard try book.contact(fingerprint: fingerprint) == contactList[fingerprint] else { return false }
        }
        return try plan.others.isEmpty || book.allGroups() == contactList.groups
    }

    private func storedContact(for block: KeyBlock) throws -> Contact? {
        if let primary = block.primary {
            return try book.contact(fingerprint: try primary.fingerprint())
        }
        guard let issuer = block.packets.first?.issuer else { return nil }
        return try book.contacts(by: .keyID(issuer)).first { $0.fingerprint.hasSuffix(issuer) }
    }

    public static func addresses(in key: CheckedKey?) -> [String] {
        key?.addresses.compactMap(Address.normalized) ?? []
    }
}

extension KeyImport.Outcome {
    fileprivate init(_ kind: Kind, _ contact: Contact, _ detail: String?, hint: String? = nil) {
        self.init(kind: kind, fingerprint: contact.fingerprint, label: contact.label, detail: detail, hint: hint)
    }
}

extension AddressBook {
    func contactList() throws -> ContactList {
        ContactList(contacts: try allContacts(), groups: try allGroups(), ownFingerprint: ownFingerprint)
    }
}
