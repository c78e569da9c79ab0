import Model
import Octets

/// The answer to a request that only succeeds or fails.
package struct Done: Wire {
    package init() {}
    package init(from reader: inout ByteReader) {}
    package func write(to message: inout Bytes) {}
}

package struct Fingerprints: Wire {
    package let all: [String]

    package init(_ all: [String]) { self.all = all }
    package init(from reader: inout ByteReader) throws { all = try reader.list { try $0.fingerprint() } }
    package func write(to message: inout Bytes) { message.append(list: all) { $0.append(string: $1) } }
}

/// GnuPG's verdict on each signature of a message.
package struct Signatures: Wire {
    private enum Tag: UInt8 { case bad, unknownKey, withdrawn, good }

    /// A signature that GnuPG could not check names its maker by a key ID, by any version's fingerprint, or not at all.
    private static let nameLengths = [0, 16, 32, 40, 64]

    package let all: [PGPContent.Signature]

    package init(_ all: [PGPContent.Signature]) { self.all = all }

    package init(from reader: inout ByteReader) throws {
        all = try reader.list { reader in
            var signature: PGPContent.Signature =
                switch try reader.choice() as Tag {
                case .bad: .init(signer: try reader.digits(Self.nameLengths), verdict: .bad)
                case .unknownKey: .init(signer: try reader.digits(Self.nameLengths), verdict: .unknownKey)
                case .withdrawn: .init(signer: try reader.digits(Self.nameLengths), verdict: .withdrawn)
                case .good: .init(signer: try reader.fingerprint(), verdict: .good)
                }
            signature.expires = try reader.flag()
            return signature
        }
    }

    package func write(to message: inout Bytes) {
        message.append(list: all) { message, signature in
            message.append(Self.tag(of: signature.verdict).rawValue)
            message.append(string: signature.signer)
            message.append(flag: signature.expires)
        }
    }

    private static func tag(of verdict: PGPContent.Signature.Verdict) -> Tag {
        switch verdict {
        case .bad: .bad
        case .unknownKey: .unknownKey
        case .withdrawn: .withdrawn
        case .good: .good
        }
    }
}

extension ByteReader {
    /// Hexadecimal digits in upper case, as many as one of `lengths`.
    mutating func digits(_ lengths: [Int]) throws -> String {
        let digits = try field()
        guard lengths.contains(digits.count) else { throw MalformedWire() }
        guard digits.allSatisfy("0123456789ABCDEF".utf8.contains) else { throw MalformedWire() }
        return digits.text
    }

    /// The fingerprint of a key of version 4, or of a later one.
    mutating func fingerprint() throws -> String { try digits([40, 64]) }
}
