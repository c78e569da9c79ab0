import Octets
import WorkerProtocol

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
            // If the parser fails, or past the limit, the text stays as it was sent.
            let input = BufferedSource(source)
            var isWhole = true
            return Producer {
                let text = try input.read(MailLimit.structureSize)
                isWhole = try isWhole && input.isAtEnd()
                guard !text.isEmpty else { return nil }
                return (isWhole ? try? Parser.shared.ask(Requests.uudecoded, Bytes(text)) : nil)?[...] ?? text
            }
        }
    }
}
