import Crypto
import Octets
import Platform

/// Our ticket state with one contact, and the records that hold it.
struct Peer {
    /// A ticket that we issued.
    struct Issued {
        enum Half {
            case unused(any KEMPrivateKey)
            /// A letter has verified under it: the private half is gone, and the tree is stored.
            case bound(to: Bytes)
        }

        let epoch: UInt64
        let half: Half
    }

    /// A ticket that they issued, and our setup to it.
    struct Held {
        let kem: KEM
        let id: Bytes
        let enc: Bytes
    }

    private let store: any RecordStore
    let id: Bytes

    /// Tickets issued in an earlier epoch are old.
    var epoch: UInt64 = 0
    var epochOfLastRestart: UInt64 = 0
    var isWary = false
    var owesReset = false
    var lastConsideredTicketID = Bytes(zeros: Format.ticketIDSize)
    /// What one recipient info offered: none, a P-256 ticket, or that and a hybrid one.
    private(set) var held: [Held] = []

    /// Present in state that is as old as its identity. Without it, state has been lost.
    static let unbrokenKey = RecordKey(group: "state", name: "unbroken")

    init(_ id: Bytes, in store: any RecordStore) throws {
        self.store = store
        self.id = id
        let found: Void? = try store.read(key("peer")) { reader in
            (epoch, epochOfLastRestart) = (try reader.number(), try reader.number())
            (isWary, owesReset) = (try reader.flag(), try reader.flag())
            lastConsideredTicketID = try reader.bytes(Format.ticketIDSize)
            for kem in [KEM.p256, .hybrid] where !reader.isAtEnd {
                held.append(
                    Held(kem: kem, id: try reader.bytes(Format.ticketIDSize), enc: try reader.bytes(kem.encSize)))
            }
        }
        if found == nil, try !store.contains(Self.unbrokenKey) { (isWary, owesReset) = (true, true) }
    }

    func save() throws {
        var record = epoch.bigEndianBytes + epochOfLastRestart.bigEndianBytes
        record.append(flag: isWary)
        record.append(flag: owesReset)
        record += lastConsideredTicketID
        for ticket in held { record += ticket.id + ticket.enc }
        try store.write(record, at: key("peer"))
    }

    /// The group of everything about a contact but the held trees.
    static func group(_ id: Bytes) -> Bytes { "peer".bytes + id }

    func key(_ kind: String, _ name: Bytes = []) -> RecordKey {
        RecordKey(group: Self.group(id), name: kind.bytes + name)
    }

    private var heldGroup: Bytes { "held".bytes + id }

    func tree(of ticket: Held) -> PuncturableTree {
        PuncturableTree(store: store, group: heldGroup, name: ticket.kem == .hybrid ? "hybrid".bytes : [])
    }

    mutating func hold(_ ticket: Held, root: Secret) throws {
        if ticket.kem == .hybrid { try store.setVersion(.postQuantum) }
        try tree(of: ticket).buildTrees(root: root)
        held.append(ticket)
    }

    mutating func dropHeld() throws {
        try store.removeGroup(heldGroup)
        held = []
    }

    /// What a reset from them and a restart of ours have in common.
    mutating func startNewEpoch() throws {
        try dropHeld()
        epoch += 1
        isWary = true
    }

    func tree(ofIssued ticketID: Bytes) -> PuncturableTree {
        PuncturableTree(store: store, group: Self.group(id), name: ticketID)
    }

    func issued(_ ticketID: Bytes) throws -> Issued? {
        guard let record = try store.read(key("ticket", ticketID)) else { return nil }
        var reader = SecretReader(record)
        let epoch: UInt64 = try reader.number()
        let half: Issued.Half =
            switch try reader.number(UInt8.self) {
            case 0: .unused(try PrivateKey(stored: try reader.rest()))
            case 1: .bound(to: try reader.rest().decoded { Bytes($0.rest) })
            case 2: .unused(try HybridPrivateKey(seed: try reader.rest()))
            default: throw Failure.damagedRecord
            }
        return Issued(epoch: epoch, half: half)
    }

    func save(_ ticket: Issued, as ticketID: Bytes) throws {
        let epoch = ticket.epoch.bigEndianBytes
        let record: Secret
        switch ticket.half {
        case .bound(let binding): record = try Secret(epoch + [1], binding)
        case .unused(let key):
            if key.kem == .hybrid { try store.setVersion(.postQuantum) }
            record = try Secret(epoch + [key.kem == .hybrid ? 2 : 0], try key.stored())
        }
        try store.write(record, at: key("ticket", ticketID))
    }
}
