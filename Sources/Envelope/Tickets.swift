import Crypto
import Model
import Octets
import Platform

/// The ticket rules of mayfly-envelope(5), for one identity. Contacts go by the points of their identities.
public struct Tickets: Sendable {
    private let store: any RecordStore
    let ownID: Bytes
    /// False for an identity that is used on several machines.
    private let isEnabled: Bool

    public init(store: any RecordStore, ownID: Bytes, isEnabled: Bool = true) {
        self.store = store
        self.ownID = ownID
        self.isEnabled = isEnabled
    }

    /// Marks the state of a new identity as whole. State without this mark restarts every contact.
    public func begin() throws { try store.transaction { try store.write(Bytes(), at: Peer.unbrokenKey) } }

    // MARK: Writing

    /// Issues a reply ticket to each recipient and, for a burn letter, uses up a slot of the ticket held from them.
    /// If `approve` throws, nothing has changed.
    public func use(
        for recipients: [(id: Bytes, subkey: PublicKey)], burns: Bool,
        approve: ([Addressee]) throws -> Void = { _ in }
    ) throws -> [Addressee] {
        try store.transaction {
            // A second stanza for the same person would survive their burning the first.
            let addressees = try recipients.distinct(by: \.id).map { try addressee($0.id, $0.subkey, burns: burns) }
            try approve(addressees)
            return addressees
        }
    }

    private func addressee(_ id: Bytes, _ subkey: PublicKey, burns: Bool) throws -> Addressee {
        let peer = try Peer(id, in: store)
        let reply = try PrivateKey()
        let isStranded = !isEnabled || (id != ownID && peer.owesReset)
        if isEnabled, id != ownID {
            try peer.save(
                Peer.Issued(epoch: peer.epoch, half: .unused(reply)), as: try Self.ticketID(reply.publicKey.point))
        }
        guard burns, !isStranded, let held = peer.held else {
            let slip = Slip(
                sender: ownID, replyTicket: reply.publicKey.point, reset: isStranded ? 1 : 0,
                ticketID: peer.lastConsideredTicketID, ticketEnc: Bytes(zeros: PublicKey.size), slot: 0)
            return Addressee(id: id, subkey: subkey, slip: slip, leaf: nil)
        }
        // A random slot, so that a holder restored from a copy does not repeat one. Nearly all are free.
        for _ in 0..<64 {
            let slot = UInt32.random(in: .min ... .max)
            guard let leaf = try peer.heldTree.puncture(slot) else { continue }
            let slip = Slip(
                sender: ownID, replyTicket: reply.publicKey.point, reset: 0, ticketID: held.id, ticketEnc: held.enc,
                slot: slot)
            return Addressee(id: id, subkey: subkey, slip: slip, leaf: leaf)
        }
        throw Failure.damagedRecord
    }

    /// Whether the next burn letter to this contact will use a ticket.
    public func canUseTicket(to id: Bytes) throws -> Bool {
        let peer = try Peer(id, in: store)
        return isEnabled && peer.held != nil && !peer.owesReset
    }

    // MARK: Reading

    public func sender(ofSpent id: Bytes) throws -> Bytes? {
        try store.read(Self.spentKey(id)) { try $0.bytes(PublicKey.size) }
    }

    /// The leaf that a slip's key is hidden under; nil if it uses no ticket.
    func leaf(for slip: Slip) throws -> Secret? {
        guard let ticket = slip.ticket else { return nil }
        let peer = try Peer(slip.sender, in: store)
        let leaf: Secret? =
            switch try peer.issued(slip.ticketID)?.half {
            case .unused(let key): try PuncturableTree.leaf(ticket.slot, under: try root(key, ticket, holder: peer.id))
            case .bound(ticket.enc): try peer.tree(ofIssued: slip.ticketID).leaf(ticket.slot)
            case .bound, nil: nil
            }
        guard let leaf else { throw Unopenable.ticketLost(sender: slip.sender) }
        return leaf
    }

    /// Takes note of a contact's letter, once, and adopts its reply ticket where the rules allow.
    public func consider(_ letter: Letter) throws {
        let slip = letter.slip
        let consideredKey = RecordKey(group: Peer.group(slip.sender), name: "considered".bytes + letter.id)
        // Asked first without the lock, since most letters are read long after they were considered.
        guard slip.sender != ownID, try !store.contains(consideredKey) else { return }
        try store.transaction {
            guard try !store.contains(consideredKey) else { return }
            try store.write(Bytes(), at: consideredKey)
            var peer = try Peer(slip.sender, in: store)
            _ = try boundTree(of: slip, peer)
            peer.lastConsideredTicketID = try Self.ticketID(slip.replyTicket)
            let named = try peer.issued(slip.ticketID)
            if let named, named.epoch >= peer.epochOfLastRestart { peer.owesReset = false }
            if slip.reset == 1 {
                try peer.startNewEpoch()
            } else if !peer.isWary || named?.epoch == peer.epoch, let ticket = try PublicKey(point: slip.replyTicket) {
                let context = try HPKE(to: ticket, info: try Self.info(holder: ownID, issuer: peer.id))
                try peer.hold(
                    id: peer.lastConsideredTicketID, enc: context.enc, root: try context.export(Self.rootLabel))
            }
            try peer.save()
        }
    }

    /// Destroys a letter's key and records it as spent. Doing so twice is harmless.
    public func burn(_ letter: Letter) throws {
        try store.transaction {
            if let ticket = letter.slip.ticket {
                try boundTree(of: letter.slip, try Peer(letter.sender, in: store))?.puncture(ticket.slot)
            }
            try store.write(letter.sender, at: Self.spentKey(letter.id))
        }
    }

    /// The tree of a verified slip's ticket. The first time, it takes the place of the ticket's private half.
    private func boundTree(of slip: Slip, _ peer: Peer) throws -> PuncturableTree? {
        guard let ticket = slip.ticket, let issued = try peer.issued(slip.ticketID) else { return nil }
        let tree = peer.tree(ofIssued: slip.ticketID)
        switch issued.half {
        case .bound(let enc): return enc == ticket.enc ? tree : nil
        case .unused(let key):
            try tree.plant(root: try root(key, ticket, holder: peer.id))
            try peer.save(Peer.Issued(epoch: issued.epoch, half: .bound(enc: ticket.enc)), as: slip.ticketID)
            return tree
        }
    }

    // MARK: Starting again

    /// Makes our letters ask this contact to drop the ticket that they hold.
    public func restart(_ id: Bytes) throws {
        try store.transaction {
            var peer = try Peer(id, in: store)
            try peer.startNewEpoch()
            peer.epochOfLastRestart = peer.epoch
            peer.owesReset = true
            try peer.save()
        }
    }

    /// Destroys every ticket and text key shared with a contact. If they are added again, they start restarted.
    public func forget(_ id: Bytes) throws {
        try store.transaction {
            try store.removeGroup(Peer.group(id))
            try restart(id)
        }
    }

    private static let rootLabel = "mayfly/1 tree".bytes

    private func root(_ key: PrivateKey, _ ticket: Slip.Ticket, holder: Bytes) throws -> Secret {
        guard let context = try HPKE(from: ticket.enc, to: key, info: try Self.info(holder: holder, issuer: ownID))
        else { throw Unopenable.damaged }
        return try context.export(Self.rootLabel)
    }

    private static func info(holder: Bytes, issuer: Bytes) throws -> HPKE.Info {
        try HPKE.Info("mayfly/1 ticket".bytes + holder + issuer)
    }

    private static func ticketID(_ point: Bytes) throws -> Bytes {
        Bytes(try SHA256.hash(point).prefix(Format.ticketIDSize))
    }
    private static func spentKey(_ id: Bytes) -> RecordKey { RecordKey(group: "spent".bytes, name: id) }
}
