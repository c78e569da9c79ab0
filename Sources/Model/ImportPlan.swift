/// All that importing one key would change, and what the user must hear or agree to first.
public struct ImportPlan: Equatable, Sendable {
    /// What needs the user's agreement.
    public enum Conflict: Equatable, Sendable {
        /// The two keys have a primary key or a subkey in common.
        case sharesKey(with: Contact)
        /// The key has an address of the user's, and is stored without it.
        case claimsOwnAddress(Contact)
        /// The key takes the place of theirs: their address, their groups and their settings.
        case replaces(Contact)
        /// The key takes a lesser address of theirs, and they keep the rest.
        case takes(addresses: [String], from: Contact)
    }

    /// The contact as it will be stored.
    public var contact: Contact
    /// The addresses that did not reach this key before.
    public var newAddresses: [String] = []
    public var conflicts: [Conflict] = []
    public var clashes: [NameClash] = []
    /// The other contacts that change, as they will be stored.
    public var others: [Contact] = []
    /// The groups that change, likewise.
    public var groups: [Group] = []

    public init(contact: Contact) { self.contact = contact }
}
