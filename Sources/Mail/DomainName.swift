import Octets
import ParserProtocol
import Synchronization

/// Domains in other scripts, in the ASCII form that contacts are found by (IDNA).
enum DomainName {
    /// A list of recipients is read many times over. Past this many domains, the rest are asked for each time.
    private static let mostRemembered = 1000
    private static let remembered = Mutex<[Bytes: String]>([:])

    /// The parser gave a form that cannot be seen to be this domain's.
    struct Unconfirmed: Error {}

    /// The domain as it is if it has no such form. Throws `Unconfirmed`, or the parser's failure.
    static func inASCII(_ domain: String) throws -> String {
        if let known = remembered.withLock({ $0[domain.bytes] }) { return known }
        guard let converted = try Parser.shared.ask(Requests.asciiDomain, domain) else { return domain }
        guard isForm(converted, of: domain) else { throw Unconfirmed() }
        remembered.withLock { if $0.count < mostRemembered { $0[domain.bytes] = converted } }
        return converted
    }

    /// The parser must not be able to turn one domain into another, so its answer has to read back. Strings compare
    /// by their canonical form. Of IDNA's other mappings only case and width are followed, and not such as ligatures.
    static func isForm(_ ascii: String, of domain: String) -> Bool {
        guard ascii.utf8.count <= 255, ascii.utf8.allSatisfy({ $0 > ASCII.space && $0 < 0x7F }) else { return false }
        let narrowed = String(String.UnicodeScalarView(domain.unicodeScalars.map(narrow)))
        let written = labels(of: narrowed.lowercased())
        let converted = labels(of: ascii.lowercased())
        return written.elementsEqual(converted) { written, converted in
            written == converted || written == unicode(ofLabel: converted)
        }
    }

    private static func labels(of domain: String) -> [String] {
        domain.utf8.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false).map { $0.text }
    }

    private static func unicode(ofLabel label: String) -> String? {
        label.hasPrefix("xn--") ? Punycode.decode(label.chunk.dropFirst(4)) : nil
    }

    private static func narrow(_ scalar: Unicode.Scalar) -> Unicode.Scalar {
        switch scalar.value {
        case 0x3002, 0xFF61: "."
        case 0xFF01...0xFF5E: Unicode.Scalar(UInt8(scalar.value - 0xFEE0))
        default: scalar
        }
    }
}
