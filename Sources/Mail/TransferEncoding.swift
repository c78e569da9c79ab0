import Octets
import ParserProtocol

/// A Content-Transfer-Encoding.
public enum TransferEncoding: Sendable {
    case identity, base64, quotedPrintable, uuencode

    init(_ encoding: PartRow.Encoding) {
        switch encoding {
        case .identity: self = .identity
        case .base64: self = .base64
        case .quotedPrintable: self = .quotedPrintable
        case .uuencode: self = .uuencode
        }
    }

    /// From the field's value, if there is a field. Nil unless it is plainly one of RFC 2045's.
    init?(named name: Bytes?) {
        switch name?[...].lowercasedASCII {
        case nil, "7bit", "8bit", "binary": self = .identity
        case "base64": self = .base64
        case "quoted-printable": self = .quotedPrintable
        default: return nil
        }
    }

    func decoding(_ source: any ByteSource) -> any ByteSource {
        switch self {
        case .identity: return source
        case .base64:
            var decoder = Base64Decoder()
            return Producer { try source.next().map { decoder.decode($0)[...] } }
        case .quotedPrintable:
            var decoder = QuotedPrintableDecoder()
            return Producer { try source.next().map { decoder.decode($0)[...] } }
        case .uuencode:
            var decoder = UUDecoder()
            let lines = source.inWholeLines()
            return Producer { try lines.next().map { decoder.decode(lines: $0)[...] } }
        }
    }
}
