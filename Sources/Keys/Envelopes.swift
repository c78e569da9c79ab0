internal import Envelope
import Model
import Octets

/// Opens letters and archives. It changes nothing, and throws `Unopenable` for what does not open.
public struct Envelopes: Sendable {
    public struct Opened {
        /// Nil for an archive, which proves nothing about its sender.
        public let letter: Letter?
        public let mail: Blob
    }

    private let reader: EnvelopeReader

    init(_ identity: Identity, state: any RecordStore) throws {
        let tickets = Tickets(store: state, ownID: identity.id)
        reader = try EnvelopeReader(subkeys: identity.subkeys, archiveKey: identity.archiveKey, tickets: tickets)
    }

    /// - Parameter limit: how much of the mail to keep. Memory for that much is reserved.
    public func open(_ envelope: any ByteSource, keeping limit: Int) throws -> Opened {
        let opened = try reader.open(envelope, keeping: limit)
        return Opened(letter: opened.letter, mail: opened.mail)
    }

    /// In constant memory.
    public func openIntoSpool(_ envelope: any ByteSource) throws -> Opened {
        let opened = try reader.open(envelope, into: Spool())
        return Opened(letter: opened.letter, mail: opened.mail)
    }
}
