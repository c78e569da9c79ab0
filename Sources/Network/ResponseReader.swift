import Octets

/// Splits what an IMAP server says into responses. It knows the meaning of none, so an unknown one does no harm.
public final class ResponseReader {
    /// This limits the text of one response, less its literals.
    static let longestText = 1 << 20
    /// This limits the size of all the literals of one response, which is far more than any provider takes as a
    /// message.
    static let mostLiteralBytes = 1 << 30
    static let deepest = 32
    private static let statusWords: Set<String> = ["OK", "NO", "BAD", "BYE", "PREAUTH"]

    private let lines: LineReader
    private let makeStore: () -> any BlobWriter

    /// - Parameter makeStore: for each literal, which may be mail and of any size.
    public init(_ source: any ByteSource, makeStore: @escaping () -> any BlobWriter) {
        lines = LineReader(source)
        self.makeStore = makeStore
    }

    var hasPending: Bool { lines.hasPending }

    /// Throws `MalformedAnswer`, or what the source throws.
    public func next() throws -> Response {
        var rest = try lines.line(limit: Self.longestText)
        let size = rest.count
        let tag = Self.word(from: &rest).text
        guard tag != "+" else { return Response(tag: tag, values: [], text: rest.trimmed.text) }
        var afterFirst = rest.trimmed
        let first = Response.Value.word(Self.word(from: &afterFirst))
        guard Self.statusWords.contains(first.keyword) else {
            guard tag == "*" else { throw MalformedAnswer("it is not IMAP") }
            return Response(tag: tag, values: try values(in: rest, size: size))
        }
        // The rest is prose, in which brackets and quotes need not match.
        var response = Response(tag: tag, values: [first], text: afterFirst.trimmed.text)
        if afterFirst.trimmed.first == UInt8(ascii: "[") {
            let code = afterFirst.trimmed.dropFirst().prefix { $0 != UInt8(ascii: "]") }
            response.code = code.split(separator: ASCII.space).map { $0.text.uppercased() }
        }
        return response
    }

    private func values(in line: Chunk, size: Int) throws -> [Response.Value] {
        var (rest, textSize, literalSize) = (line, size, 0)
        var open: [[Response.Value]] = []
        var values: [Response.Value] = []
        while let byte = rest.first {
            switch byte {
            case ASCII.space: rest = rest.dropFirst()
            case UInt8(ascii: "("):
                guard open.count < Self.deepest else { throw MalformedAnswer("its lists are nested too deeply") }
                open.append(values)
                (values, rest) = ([], rest.dropFirst())
            case UInt8(ascii: ")"):
                if let outer = open.popLast() { values = outer + [.list(values)] }
                rest = rest.dropFirst()
            case UInt8(ascii: "\""): values.append(.string(Blob(Self.quoted(from: &rest))))
            default:
                guard let count = Self.literalSize(rest) else {
                    values.append(.word(Self.word(from: &rest)))
                    continue
                }
                literalSize += count
                guard literalSize <= Self.mostLiteralBytes else {
                    throw MalformedAnswer("a string is past the limit of 1 GiB")
                }
                let store = makeStore()
                try lines.copy(count, to: store)
                values.append(.string(store.blob))
                rest = try lines.line(limit: Self.longestText - textSize)
                // Each literal has its price, or very many could fill the memory.
                textSize += rest.count + 4096
            }
        }
        // A list that is never closed is dropped, so whoever needs it finds it missing.
        return open.first ?? values
    }

    /// Returns nil unless all that is left of the line announces a literal.
    private static func literalSize(_ rest: Chunk) -> Int? {
        guard rest.first == UInt8(ascii: "{"), rest.last == UInt8(ascii: "}"), rest.count <= 20 else { return nil }
        return Response.Value.word(Bytes(rest.dropFirst().dropLast())).number
    }

    private static func word(from rest: inout Chunk) -> Bytes {
        // The name of a part of a message may hold blanks and lists.
        let start = rest.starts(caseless: "body[") ? rest.find(UInt8(ascii: "]")) ?? rest.endIndex : rest.startIndex
        let end =
            rest[start...].firstIndex { $0 == ASCII.space || $0 == UInt8(ascii: "(") || $0 == UInt8(ascii: ")") }
            ?? rest.endIndex
        defer { rest = rest[end...] }
        return Bytes(rest[..<end])
    }

    private static func quoted(from rest: inout Chunk) -> Bytes {
        var text = Bytes()
        rest = rest.dropFirst()
        while let byte = rest.popFirst(), byte != UInt8(ascii: "\"") {
            text.append(byte == UInt8(ascii: "\\") ? rest.popFirst() ?? byte : byte)
        }
        return text
    }
}
