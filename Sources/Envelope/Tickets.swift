import Crypto
import Model
import Octets
import Platform

/// The ticket rules of mayfly-envelope(5), for one identity. Contacts go by the points of their identities.
public struct Tickets: Sendable {
    private let store: any RecordStore
    let ownID: Bytes
    /// `isEnabled` is false for an identity that is used on several machines.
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
    /// If `approve` throws, nothing has changed. The keys are all of one kind, which chooses the format.
    public func use(
        for recipients: [(id: Bytes, key: any KEMPublicKey)], burns: Bool,
        approve: ([Addressee]) throws -> Void = { _ in }
    ) throws -> [Addressee] {
        try store.transaction {
            // A second stanza for the same person would survive their burning the first.
            let addressees = try recipients.distinct(by: \.id).map { try addressee($0.id, $0.key, burns: burns) }
            try approve(addressees)
            return addressees
        }
    }

    private func addressee(_ id: Bytes, _ key: any KEMPublicKey, burns: Bool) throws -> Addressee {
        let peer = try Peer(id, in: store)
        let isStranded = !isEnabled || (id != ownID && peer.owesReset)
        let held = burns && !isStranded ? peer.held.last { $0.kem == .p256 || key.kem == .hybrid } : nil
        let taken = try held.map { try takeSlot(in: peer.tree(of: $0)) }
        let enc = held?.enc ?? []

        // A second machine must not answer a reset that the machine with the tickets may never have seen.
        let named = isEnabled ? peer.lastConsideredTicketID : Bytes(zeros: Format.ticketIDSize)
        let reply = try PrivateKey()
        try issue(reply, as: reply.publicKey, to: peer)
        var recipientInfo = RecipientInfo(
            sender: ownID, replyTicket: reply.publicKey.point, reset: isStranded ? 1 : 0,
            ticketID: held?.id ?? named,
            ticketEnc: held == nil ? Bytes(zeros: PublicKey.size) : enc.suffix(PublicKey.size), slot: taken?.slot ?? 0)
        if key.kem == .hybrid {
            let hybridReply = try HybridPrivateKey()
            let offered = try hybridReply.publicKey()
            try issue(hybridReply, as: offered, to: peer)
            let ciphertext =
                held?.kem == .hybrid ? enc.dropLast(PublicKey.size) : Bytes(zeros: RecipientInfo.ticketCiphertextSize)
            recipientInfo.hybrid = RecipientInfo.Hybrid(replyTicket: offered.encoded, ticketCiphertext: ciphertext)
        }
        return Addressee(id: id, key: key, recipientInfo: recipientInfo, leaf: taken?.leaf)
    }

    private func issue(_ secret: any KEMPrivateKey, as ticket: any KEMPublicKey, to peer: Peer) throws {
        guard isEnabled, peer.id != ownID else { return }
        try peer.save(Peer.Issued(epoch: peer.epoch, half: .unused(secret)), as: try Self.ticketID(ticket.encoded))
    }

    /// A random slot, so that a holder restored from a copy does not repeat one. Nearly all are free.
    private func takeSlot(in tree: PuncturableTree) throws -> (slot: UInt32, leaf: Secret) {
        for _ in 0..<64 {
            let slot = UInt32.random(in: .min ... .max)
            if let leaf = try tree.puncture(slot) { return (slot, leaf) }
        }
        throw Failure.damagedRecord
    }

    /// Whether the next burn letter to this contact will use a ticket.
    public func canUseTicket(to id: Bytes) throws -> Bool {
        let peer = try Peer(id, in: store)
        return isEnabled && !peer.held.isEmpty && !peer.owesReset
    }

    // MARK: Reading

    public func sender(ofSpent id: Bytes) throws -> Bytes? {
        try store.read(Self.spentKey(id)) { try $0.bytes(PublicKey.size) }
    }

    /// The leaf that a recipient info's key is hidden under; nil if it uses no ticket.
    func leaf(for recipientInfo: RecipientInfo) throws -> Secret? {
        guard let ticket = recipientInfo.ticket else { return nil }
        let peer = try Peer(recipientInfo.sender, in: store)
        let leaf: Secret? =
            switch try peer.issued(recipientInfo.ticketID)?.half {
            case .unused(let key) where key.kem == ticket.kem:
                try PuncturableTree.leaf(ticket.slot, under: try root(key, ticket, holder: peer.id))
            case .bound(try ticket.binding()): try peer.tree(ofIssued: recipientInfo.ticketID).leaf(ticket.slot)
            case .unused, .bound, nil: nil
            }
        guard let leaf else { throw Unopenable.ticketLost(sender: recipientInfo.sender) }
        return leaf
    }

    /// Returns false for one's own letters too.
    public func isToBeConsidered(_ letter: Letter) throws -> Bool {
        try letter.sender != ownID && !store.contains(Self.consideredKey(letter))
    }

    /// Takes note of a contact's letter, once, and adopts its reply tickets where the rules allow.
    public func consider(_ letter: Letter) throws {
        let recipientInfo = letter.recipientInfo
        // Asked first without the lock, since most letters are read long after they were considered.
        guard try isToBeConsidered(letter) else { return }
        try store.transaction {
            guard try isToBeConsidered(letter) else { return }
            try store.write(Bytes(), at: Self.consideredKey(letter))
            var peer = try Peer(recipientInfo.sender, in: store)
            _ = try boundTree(of: recipientInfo, peer)
            peer.lastConsideredTicketID = try Self.ticketID(recipientInfo.replyTicket)
            let named = try peer.issued(recipientInfo.ticketID)
            if let named, named.epoch >= peer.epochOfLastRestart { peer.owesReset = false }
            if recipientInfo.reset == 1 {
                try peer.startNewEpoch()
            } else if !peer.isWary || named?.epoch == peer.epoch {
                try peer.dropHeld()
                for ticket in try recipientInfo.replyTickets() { try adopt(ticket, from: &peer) }
            }
            try peer.save()
        }
    }

    private func adopt(_ ticket: any KEMPublicKey, from peer: inout Peer) throws {
        let context = try HPKE(to: ticket, info: try Suite(ticket.kem).ticketInfo(holder: ownID, issuer: peer.id))
        let held = Peer.Held(kem: ticket.kem, id: try Self.ticketID(ticket.encoded), enc: context.enc)
        try peer.hold(held, root: try context.export(Self.rootLabel))
    }

    /// Destroys a letter's key and records it as spent. Doing so twice is harmless.
    public func burn(_ letter: Letter) throws {
        try store.transaction {
            if let ticket = letter.recipientInfo.ticket {
                try boundTree(of: letter.recipientInfo, try Peer(letter.sender, in: store))?.puncture(ticket.slot)
            }
            try store.write(letter.sender, at: Self.spentKey(letter.id))
        }
    }

    /// The tree of a verified recipient info's ticket. The first time, it takes the place of the ticket's private half.
    private func boundTree(of recipientInfo: RecipientInfo, _ peer: Peer) throws -> PuncturableTree? {
        guard let ticket = recipientInfo.ticket, let issued = try peer.issued(recipientInfo.ticketID) else {
            return nil
        }
        let tree = peer.tree(ofIssued: recipientInfo.ticketID)
        switch issued.half {
        case .bound(let binding): return try binding == ticket.binding() ? tree : nil
        case .unused(let key):
            guard key.kem == ticket.kem else { return nil }
            try tree.buildTrees(root: try root(key, ticket, holder: peer.id))
            try peer.save(
                Peer.Issued(epoch: issued.epoch, half: .bound(to: try ticket.binding())), as: recipientInfo.ticketID)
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

    private func root(_ key: any KEMPrivateKey, _ ticket: RecipientInfo.Ticket, holder: Bytes) throws -> Secret {
        let info = try Suite(key.kem).ticketInfo(holder: holder, issuer: ownID)
        guard let context = try HPKE(from: ticket.enc, to: key, info: info)
        else { throw Unopenable.damaged }
        return try context.export(Self.rootLabel)
    }

    private static func consideredKey(_ letter: Letter) -> RecordKey {
        RecordKey(group: Peer.group(letter.sender), name: "considered".bytes + letter.id)
    }

    private static func ticketID(_ key: Bytes) throws -> Bytes {
        Bytes(try SHA256.hash(key).prefix(Format.ticketIDSize))
    }
    private static func spentKey(_ id: Bytes) -> RecordKey { RecordKey(group: "spent".bytes, name: id) }
}
