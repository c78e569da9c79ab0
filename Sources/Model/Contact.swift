import Octets

/// Someone whose key the user has imported. The name and addresses are the user's to change, never a letter's.
public struct Contact: Equatable, Sendable {
    public var key: CheckedKey
    public var name: String
    /// The addresses are in lower case.
    public var addresses: [String]
    /// The addresses that the user typed with capitals, which a server may tell apart (RFC 5321 2.4).
    public var spellings: [String] = []
    public var isBlocked = false
    /// When the user compared fingerprints with them.
    public var verifiedAt: Seconds?
    /// Whether letters to them burn unless told otherwise.
    public var burnsByDefault = true
    public var requiresTicket = false
    /// At most one for each subkey, each signed by `id`.
    public var cards: [KeyCard] = []

    public init(key: CheckedKey, name: String, addresses: [String]) {
        self.key = key
        self.name = name
        self.addresses = addresses
    }

    public var fingerprint: String { key.fingerprint }

    /// The point that signs their letters, if their key is of that kind.
    public var id: Bytes? { key.primary.point }

    /// Where mail to them goes, unless another of their addresses is named.
    public var mailbox: Address? { addresses.first.map { mailbox(at: $0) } }

    public func mailbox(at address: String) -> Address {
        let spelled = spellings.last { $0.lowercased() == address } ?? address
        return Address(name: name.lowercased() == address.lowercased() ? "" : name, address: spelled)
    }

    public func card(for subkey: CheckedKey.Part) -> KeyCard? { cards.first { $0.subkey == subkey.point } }

    /// The name and the first address.
    public var label: String {
        guard let address = addresses.first, address != name.lowercased() else { return name }
        return "\(name) <\(address)>"
    }

    /// This label is for where two contacts must be told apart.
    public var labelWithKey: String { "\(label) \(fingerprint)" }
}

/// A name for several contacts.
public struct Group: Equatable, Sendable {
    public let name: String
    public var fingerprints: [String]

    public init(name: String, fingerprints: [String]) {
        self.name = name
        self.fingerprints = fingerprints
    }
}
