/// A mailbox in a header.
public struct Address: Hashable, Sendable {
    public let name: String
    /// With its domain in ASCII, where look-alike letters cannot pass for others.
    public let address: String

    public init(name: String = "", address: String) {
        self.name = name
        self.address = address
    }
}
