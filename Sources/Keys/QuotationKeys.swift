internal import Crypto
internal import Envelope
import Model
import Octets

/// Seals the drafts that quote a letter which burns or expires. Each such letter has a key for that in the ticket
/// state, where no backup has it, and burning the letter destroys it.
public struct QuotationKeys: Sendable {
    private let state: any RecordStore
    private let tickets: Tickets

    public init(_ vault: Vault) {
        state = vault.state
        tickets = Tickets(store: vault.state, ownID: vault.identity.id)
    }

    static func record(for letterID: Bytes) -> RecordKey { RecordKey(group: "quoted".bytes, name: letterID) }

    /// Returns nil if the letter has been burned.
    public func sealingKey(for letterID: Bytes) throws -> ArchiveKey? {
        try state.transaction {
            guard try tickets.sender(ofSpent: letterID) == nil else { return nil }
            let key = try key(for: letterID) ?? PrivateKey()
            try state.write(try key.stored(), at: Self.record(for: letterID))
            let publicKey = key.publicKey
            return try ArchiveKey { publicKey }
        }
    }

    /// Returns nil if the key is gone. Throws `Unopenable` if the envelope is damaged.
    public func open(_ envelope: any ByteSource, quoting letterID: Bytes) throws -> Blob? {
        guard let key = try key(for: letterID) else { return nil }
        let reader = try EnvelopeReader(letterKeys: [], archiveKeys: [key], tickets: tickets)
        do {
            return try reader.open(envelope, into: Spool()).mail
        } catch Unopenable.notForUs {
            // The key was lost with the ticket state, and a later draft has made another.
            return nil
        }
    }

    private func key(for letterID: Bytes) throws -> PrivateKey? {
        try state.read(Self.record(for: letterID)).map(PrivateKey.init(stored:))
    }
}
