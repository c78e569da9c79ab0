import Octets

/// Turns mail's bytes into text, whatever they are labelled.
public enum Charset {
    /// Text up to this size is judged and decoded whole.
    private static let pieceSize = 1 << 20

    /// If the parser fails, the label is done without.
    public static func decode(_ bytes: Chunk, label: String?) -> String {
        (try? decodeUnlessParserFails(bytes, label: label)) ?? guess(bytes)
    }

    static func decodeUnlessParserFails(_ bytes: Chunk, label: String?) throws -> String {
        let meant = CharsetLabel(label)
        if let text = meant.decodedWithoutConverter(bytes) { return text }
        let whole = Blob(Bytes(bytes))
        let input = BufferedSource(whole.source(chunkSize: pieceSize))
        let conversion = Conversion(from: meant.name) { whole.source(chunkSize: pieceSize) }
        var text = ""
        while let piece = try input.next() {
            guard let more = try conversion?.convert(piece, isLast: try input.isAtEnd()) else { return guess(bytes) }
            text += more
        }
        return text.withAccentRunsBroken
    }

    private static func guess(_ bytes: Chunk) -> String { CharsetLabel.guess(bytes) }

    /// Text of any length as UTF-8, in pieces that split no character. From where the parser fails, the label is done
    /// without.
    /// - Parameter open: gives the text from its start, each time that it is called.
    static func decoding(label: String?, _ open: @escaping () throws -> any ByteSource) throws -> any ByteSource {
        func pieces() throws -> any ByteSource {
            let input = BufferedSource(try open())
            return Producer { try input.isAtEnd() ? nil : try input.read(pieceSize) }
        }
        let input = BufferedSource(try open())
        let meant = CharsetLabel(label)
        var conversion = meant.isDoubtful ? nil : Conversion(from: meant.name, pieces: pieces)
        var held = Bytes()
        return Producer {
            let read = try input.read(pieceSize)
            guard !read.isEmpty else { return nil }
            let isLast = try input.isAtEnd()
            if let text = try unlessUnparsable({ try conversion?.convert(read, isLast: isLast) }) { return text.chunk }
            conversion = nil
            let piece = held.isEmpty ? read : held + read
            let lead = piece.suffix(3).lastIndex { $0 >= 0xC0 }
            let cut = isLast ? piece.endIndex : lead ?? piece.endIndex
            held = Bytes(piece[cut...])
            return decode(piece[..<cut], label: meant.isDoubtful ? label : nil).chunk
        }
    }

    /// A parser that does not start is still an error.
    private static func unlessUnparsable(_ convert: () throws -> String?) throws -> String? {
        do {
            return try convert()
        } catch let failure as Failure where failure.kind == Parser.unparsable.kind {
            return nil
        }
    }
}
