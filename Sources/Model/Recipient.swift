/// One line of a sending plan: who gets the mail, and how.
public struct Recipient: Equatable, Sendable {
    /// A contact, and the very subkey that their copy is encrypted to.
    public struct Key: Equatable, Sendable {
        public let contact: Contact
        public let subkey: CheckedKey.Part
        /// `readsLetters` is false for those who are reached through PGP/MIME.
        public let readsLetters: Bool

        /// Whether it is the user's own.
        public let isOwn: Bool

        public init(contact: Contact, subkey: CheckedKey.Part, readsLetters: Bool, isOwn: Bool = false) {
            self.isOwn = isOwn
            self.contact = contact
            self.subkey = subkey
            self.readsLetters = readsLetters
        }
    }

    public enum Route: CaseIterable, Sendable { case letter, pgp, clear }

    /// `mailbox` is nil for a contact with no address, who can only be handed what `seal` prints.
    public let mailbox: Address?
    /// `key` is nil for mail in the clear.
    public let key: Key?
    /// Whether the other recipients must not learn of them.
    public let isBlind: Bool
    /// What was typed to name them, which may be a group.
    public var entry: AddressEntry?

    public init(mailbox: Address?, key: Key?, isBlind: Bool) {
        self.mailbox = mailbox
        self.key = key
        self.isBlind = isBlind
    }

    public var route: Route { key.map { $0.readsLetters ? .letter : .pgp } ?? .clear }

    public var label: String { key?.contact.label ?? mailbox?.address ?? "" }
}
