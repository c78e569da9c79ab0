import Octets

/// A value that crosses the channel between mayfly and the worker that runs GnuPG. Reading one checks it, since mail
/// may have taken the worker over.
package protocol Transferable {
    init(reading reader: inout ByteReader) throws
    func append(to message: inout Bytes)
}

/// The other side sent what it never would while sound.
package struct ProtocolViolation: Error {
    package init() {}
}

extension Transferable {
    /// The message must hold this value and nothing more.
    package init(decoding message: Chunk) throws {
        var reader = ByteReader(message, shortfall: ProtocolViolation())
        try self.init(reading: &reader)
        guard reader.isAtEnd else { throw ProtocolViolation() }
    }

    package var encoded: Bytes {
        var message = Bytes()
        append(to: &message)
        return message
    }
}

extension ByteReader {
    mutating func choice<Choice: RawRepresentable<UInt8>>(of type: Choice.Type) throws -> Choice {
        guard let choice = Choice(rawValue: try number()) else { throw ProtocolViolation() }
        return choice
    }

    /// Hexadecimal digits in upper case, as many as one of `lengths`.
    mutating func digits(_ lengths: [Int]) throws -> String {
        let digits = try field()
        guard lengths.contains(digits.count) else { throw ProtocolViolation() }
        guard digits.allSatisfy("0123456789ABCDEF".utf8.contains) else { throw ProtocolViolation() }
        return digits.text
    }

    /// Of a key of version 4, or of a later one.
    mutating func fingerprint() throws -> String { try digits([40, 64]) }
}
