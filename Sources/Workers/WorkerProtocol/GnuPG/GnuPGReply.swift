import Octets

/// What the worker sends while it serves a request. The last is `done` or `refused`.
package enum GnuPGReply: Equatable {
    /// mayfly then sends the next stretch of the input, which is empty at the end.
    case needsInput
    case output(Chunk)
    /// The request is done, with the encoded answer. A secret follows, empty if there is none.
    case done(Chunk)
    case refused(Refusal)

    /// This limit has room for the listing of a key with as many packets as `KeyBlock` lets through.
    package static let maximumSize: Int = 16 << 20
    /// The most that a secret may hold, either way. Locked memory is scarce.
    package static let maximumSecretSize: Int = 1 << 20
}

extension GnuPGReply: Wire {
    private enum Tag: UInt8 { case needsInput, output, done, refused }

    package init(from reader: inout ByteReader) throws {
        switch try reader.choice() as Tag {
        case .needsInput: self = .needsInput
        case .output: self = .output(try reader.take(reader.rest.count))
        case .done: self = .done(try reader.take(reader.rest.count))
        case .refused: self = .refused(try Refusal(from: &reader))
        }
    }

    package func write(to message: inout Bytes) {
        switch self {
        case .needsInput:
            message.append(Tag.needsInput.rawValue)
        case .output(let chunk):
            message.append(Tag.output.rawValue)
            message += chunk
        case .done(let answer):
            message.append(Tag.done.rawValue)
            message += answer
        case .refused(let refusal):
            message.append(Tag.refused.rawValue)
            refusal.write(to: &message)
        }
    }
}
