import Crypto
import Octets
import Platform

/// Our ticket state with one contact, and the records that hold it.
struct Peer {
    /// A ticket that we issued.
    struct Issued {
        enum Half {
            case unused(PrivateKey)
            /// A letter has verified under it: the private half is gone, and the tree is stored.
            case bound(enc: Bytes)
        }

        let epoch: UInt64
        let half: Half
    }

    private let store: any RecordStore
    let id: Bytes

    /// Tickets issued in an earlier epoch are old.
    var epoch: UInt64 = 0
    var epochOfLastRestart: UInt64 = 0
    var isWary = false
    var owesReset = false
    var lastConsideredTicketID = Bytes(zeros: Format.ticketIDSize)
    private(set) var held: (id: Bytes, enc: Bytes)?

    /// Present in state that is as old as its identity. Without it, state has been lost.
    static let unbrokenKey = RecordKey(group: "state", name: "unbroken")

    init(_ id: Bytes, in store: any RecordStore) throws {
        self.store = store
        self.id = id
        let found: Void? = try store.read(key("peer")) { reader in
            (epoch, epochOfLastRestart) = (try reader.number(), try reader.number())
            (isWary, owesReset) = (try reader.flag(), try reader.flag())
            lastConsideredTicketID = try reader.bytes(Format.ticketIDSize)
            held = reader.isAtEnd ? nil : (try reader.bytes(Format.ticketIDSize), try reader.bytes(PublicKey.size))
        }
        if found == nil, try !store.contains(Self.unbrokenKey) { (isWary, owesReset) = (true, true) }
    }

    func save() throws {
        var record = epoch.bigEndianBytes + epochOfLastRestart.bigEndianBytes
        record.append(flag: isWary)
        record.append(flag: owesReset)
        record += lastConsideredTicketID
        if let held { record += held.id + held.enc }
        try store.write(record, at: key("peer"))
    }

    /// The group of everything about a contact but the held tree.
    static func group(_ id: Bytes) -> Bytes { "peer".bytes + id }

    func key(_ kind: String, _ name: Bytes = []) -> RecordKey {
        RecordKey(group: Self.group(id), name: kind.bytes + name)
    }

    var heldTree: PuncturableTree { PuncturableTree(store: store, group: "held".bytes + id, name: []) }

    mutating func hold(id: Bytes, enc: Bytes, root: Secret) throws {
        try dropHeld()
        try heldTree.plant(root: root)
        held = (id, enc)
    }

    mutating func dropHeld() throws {
        try store.removeGroup(heldTree.group)
        held = nil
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
        let (epoch, isBound) = (try reader.number(UInt64.self), try reader.number(UInt8.self) == 1)
        let half: Issued.Half =
            isBound ? .bound(enc: try reader.bytes(PublicKey.size)) : .unused(try PrivateKey(stored: try reader.rest()))
        return Issued(epoch: epoch, half: half)
    }

    func save(_ ticket: Issued, as ticketID: Bytes) throws {
        let record =
            switch ticket.half {
            case .unused(let key): try Secret(ticket.epoch.bigEndianBytes + [0], try key.stored())
            case .bound(let enc): try Secret(ticket.epoch.bigEndianBytes + [1], enc)
            }
        try store.write(record, at: key("ticket", ticketID))
    }
}
