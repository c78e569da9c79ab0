import Octets

/// One response of an IMAP server, as words, strings and lists.
public struct Response {
    public enum Value {
        case word(Bytes)
        case string(Blob)
        case list([Value])
    }

    /// "*", "+", or that of a command.
    public let tag: String
    /// The values. Of a status response there is only its first word.
    public let values: [Value]
    /// The words in brackets after OK or NO.
    public var code: [String] = []
    public var text = ""

    /// The kind is in upper case, as "OK", "LIST", or the "EXISTS" after a number.
    public var kind: String { values.dropFirst(number == nil ? 0 : 1).first?.keyword ?? "" }
    public var number: Int? { values.first?.number }

    /// The items of a FETCH response, by their names in upper case.
    public var items: [String: Value] {
        guard kind == "FETCH", let list = values.last?.list else { return [:] }
        var items: [String: Value] = [:]
        for index in stride(from: 1, to: list.count, by: 2) { items[list[index - 1].keyword] = list[index] }
        return items
    }
}

extension Response.Value {
    /// Longer strings are mail, and are not read as names.
    private static let longestName = 64 << 10

    /// A word in upper case; empty for anything else.
    public var keyword: String {
        guard case .word(let bytes) = self else { return "" }
        return bytes.map { (0x61...0x7A).contains($0) ? $0 - 0x20 : $0 }.text
    }

    /// The number is never negative, and small enough to add to.
    public var number: Int? {
        guard case .word(let bytes) = self, (1...18).contains(bytes.count),
            bytes.allSatisfy({ (0x30...0x39).contains($0) })
        else { return nil }
        return bytes.reduce(0) { $0 * 10 + Int($1 - 0x30) }
    }

    public var list: [Response.Value]? { if case .list(let values) = self { values } else { nil } }

    /// `blob` is nil for NIL.
    public var blob: Blob? { if case .string(let blob) = self { blob } else { nil } }

    /// The bytes of a word or a string.
    public var bytes: Bytes? {
        if case .word(let bytes) = self { return bytes }
        return blob.flatMap { $0.count <= Self.longestName ? try? Bytes($0.read()) : nil }
    }
}
