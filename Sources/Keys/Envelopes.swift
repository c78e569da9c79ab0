internal import Envelope
import Model
import Octets

/// Opens letters and archives. It changes nothing, and throws `Unopenable` for what does not open.
public struct Envelopes: Sendable {
    public struct Opened {
        /// `letter` is nil for an archive, which proves nothing about its sender.
        public let letter: Letter?
        public let mail: Blob
        public let marks: ArchiveMarks

        init(_ opened: EnvelopeReader.Opened) {
            letter = opened.letter
            mail = opened.mail
            marks = opened.marks
        }
    }

    private let reader: EnvelopeReader

    init(_ identity: Identity, state: any RecordStore) throws {
        let tickets = Tickets(store: state, ownID: identity.id)
        reader = try EnvelopeReader(
            letterKeys: identity.letterKeys, archiveKeys: identity.archiveKeys, tickets: tickets)
    }

    /// - Parameter limit: how much of the mail to keep. Memory for that much is reserved.
    public func open(_ envelope: any ByteSource, keeping limit: Int) throws -> Opened {
        Opened(try reader.open(envelope, keeping: limit))
    }

    /// Opens an envelope in constant memory.
    public func openIntoSpool(_ envelope: any ByteSource) throws -> Opened {
        Opened(try reader.open(envelope, into: Spool()))
    }
}
