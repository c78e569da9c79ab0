import Octets

/// A mailbox in a header.
public struct Address: Hashable, Sendable {
    public let name: String
    /// The address, with its domain in ASCII, where look-alike letters cannot pass for others.
    public let address: String

    public init(name: String = "", address: String) {
        self.name = name
        self.address = address
    }
}

/// One entry of an address list. Whatever stands in the list is one of these.
public enum AddressEntry: Hashable, Sendable {
    case mailbox(Address)
    /// Words with no domain: a contact, a group or a local account.
    case name(String)
    case unreadable(String)

    public var mailbox: Address? {
        if case .mailbox(let mailbox) = self { mailbox } else { nil }
    }

    /// The address, or else the words.
    public var text: String {
        switch self {
        case .mailbox(let mailbox): mailbox.address
        case .name(let text), .unreadable(let text): text
        }
    }
}

extension Address {
    /// name@domain for name+tag@domain, which most servers deliver to the same mailbox (RFC 5233).
    public var untagged: String? {
        let bytes = address.chunk
        guard let plus = bytes.find(UInt8(ascii: "+")), let at = bytes.find(UInt8(ascii: "@")), plus < at else {
            return nil
        }
        return (bytes[..<plus] + bytes[at...]).text
    }
}
