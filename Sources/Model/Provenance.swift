/// How a header field or a part reached us. Everything that shows or answers mail goes by this.
public struct Provenance: Equatable, Sendable {
    /// The fingerprint of the contact whose signature covers it.
    public let signer: String?
    /// Whether it came encrypted, which mail that was only archived here did not.
    public let isEncrypted: Bool
    public let burns: Bool

    /// Anyone on its way could read it, and may have written it.
    public static let open = Provenance(signer: nil, isEncrypted: false, burns: false)

    public init(signer: String?, isEncrypted: Bool, burns: Bool) {
        self.signer = signer
        self.isEncrypted = isEncrypted
        self.burns = burns
    }
}

/// A header whose every field has a provenance. All fields of one name have the same.
public struct TracedHeader: Sendable {
    public let block: HeaderBlock
    private let usual: Provenance
    private let exceptions: [String: Provenance]

    public init(_ block: HeaderBlock, _ usual: Provenance, except exceptions: [String: Provenance] = [:]) {
        self.block = block
        self.usual = usual
        self.exceptions = exceptions
    }

    /// `name` is in lower case.
    public func provenance(of name: String) -> Provenance { exceptions[name] ?? usual }

    public func isSigned(_ name: String) -> Bool { block.has(name) && provenance(of: name).signer != nil }

    public var signedOnly: TracedHeader {
        let fields = block.fields.filter { provenance(of: $0.name).signer != nil }
        return TracedHeader(HeaderBlock(fields: fields), usual, except: exceptions)
    }
}
