// These targets need a libcrypto with ML-KEM; see `run`.
extension Target {
    static func recipientInfoSeed() throws -> Bytes {
        let fixed = Fixed.shared
        let addressee = try fixed.tickets.use(
            for: [(fixed.key.publicKey.point, fixed.hybridKey.publicKey())], burns: true)[0]
        let encoded = try addressee.recipientInfo.encoded(key: Secret.random())
        return encoded.reveal(0..<encoded.count)
    }

    /// Inside the stanza, as a sender who has our card can get. It is then taken as if its letter had verified.
    static func readRecipientInfo(_ input: Bytes) throws {
        let size = RecipientInfo.size(in: .postQuantum)
        let recipientInfo = try RecipientInfo.decode(Secret((input + Bytes(zeros: size)).prefix(size))).recipientInfo
        _ = try recipientInfo.validatedSender()
        let tickets = Tickets(store: MemoryStore(), ownID: [1])
        let issued: any KEMPrivateKey = recipientInfo.slot % 2 == 0 ? Fixed.shared.key : Fixed.shared.hybridKey
        let store = MemoryStore()
        try Peer(recipientInfo.sender, in: store).save(
            Peer.Issued(epoch: 0, half: .unused(issued)), as: recipientInfo.ticketID)
        let letter = Letter(id: [], terms: Terms(sent: 1, burns: true), keyBlock: nil, recipientInfo: recipientInfo)
        for state in [tickets, Tickets(store: store, ownID: [1])] {
            _ = try? state.leaf(for: recipientInfo)
            try state.consider(letter)
            try state.burn(letter)
        }
    }

    static func readCards(_ input: Bytes) throws {
        let key = Fixed.shared.key
        for card in KeyCard.armor.blocks(in: input[...].asSavedText).compactMap({ KeyCard($0.bytes) }) {
            _ = try card.isSound(from: key.publicKey.point)
            _ = try HybridPublicKey(card.hybridKey)?.encapsulate()
        }
    }
}
