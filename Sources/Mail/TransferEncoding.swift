internal import CGMime
import Octets

/// A Content-Transfer-Encoding.
public enum TransferEncoding: Sendable {
    case identity, base64, quotedPrintable, uuencode

    init(_ encoding: GMimeContentEncoding) {
        switch encoding {
        case GMIME_CONTENT_ENCODING_BASE64: self = .base64
        case GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE: self = .quotedPrintable
        case GMIME_CONTENT_ENCODING_UUENCODE: self = .uuencode
        default: self = .identity
        }
    }

    func decoding(_ source: any ByteSource) -> any ByteSource {
        switch self {
        case .identity: return source
        case .base64:
            var decoder = Base64Decoder()
            return Producer { try source.next().map { decoder.decode($0)[...] } }
        case .quotedPrintable: return FilteredSource(source, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE)
        case .uuencode: return FilteredSource(Self.withoutLongLines(source), GMIME_CONTENT_ENCODING_UUENCODE)
        }
    }

    /// GMime reads an unfinished "begin" line again with every piece of it. No line of uuencode is a tenth so long.
    private static func withoutLongLines(_ source: any ByteSource) -> any ByteSource {
        let pieces = source.inWholeLines()
        return Producer { try pieces.next().map { Chunk($0.lines.filter { $0.count <= 1024 }.joined()) } }
    }
}

/// A source decoded by one of GMime's filters.
private final class FilteredSource: ByteSource {
    private let source: any ByteSource
    private let filter: UnsafeMutablePointer<GMimeFilter>?

    init(_ source: any ByteSource, _ encoding: GMimeContentEncoding) {
        GMime.start()
        self.source = source
        filter = g_mime_filter_basic_new(encoding, 0)
    }

    deinit { g_object_unref(filter) }

    func next() throws -> Chunk? {
        while let chunk = try source.next() {
            var input = chunk.map { CChar(truncatingIfNeeded: $0) }
            let decoded = try input.withUnsafeMutableBufferPointer { input in
                var (output, count, spare): (UnsafeMutablePointer<CChar>?, Int, Int) = (nil, 0, 0)
                g_mime_filter_filter(
                    try GMime.require(filter), input.baseAddress, input.count, 0, &output, &count, &spare)
                return Bytes(UnsafeRawBufferPointer(start: output, count: output == nil ? 0 : count))
            }
            if !decoded.isEmpty { return decoded[...] }
        }
        return nil
    }
}
