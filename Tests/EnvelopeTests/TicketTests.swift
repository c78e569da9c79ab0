import Model
import Support

@testable import Envelope

@Suite struct TicketTests {
    let alice: Party
    let bob: Party

    init() throws { (alice, bob) = (try Party(), try Party()) }

    @Test func onlyBurnLettersAfterAnAnswerUseTickets() throws {
        #expect(try !bob.receive(alice.seal(to: bob)).usesTicket)
        #expect(try alice.receive(bob.seal(to: alice)).terms.isFullyTicketed)
        #expect(try !alice.receive(bob.seal(to: alice, burns: false)).usesTicket)
        try bob.receive(bob.seal(to: bob))
        let mixed = try alice.receive(bob.seal(to: alice, bob))
        #expect(mixed.usesTicket)
        #expect(!mixed.terms.isFullyTicketed)
    }

    @Test func aLetterIsConsideredOnce() throws {
        let first = try alice.seal(to: bob)
        try bob.receive(first)
        try bob.receive(alice.seal(to: bob))
        let before = bob.store.records
        try bob.receive(first)
        #expect(bob.store.records == before)
    }

    @Test func afterLostStateOldTicketsAreNotAdoptedAndNewOnesAre() throws {
        try alice.receive(bob.seal(to: alice))
        let delayed = try bob.seal(to: alice, burns: false)
        bob.store.records = [:]
        #expect(try bob.outcome(alice.seal(to: bob)) == "no-key")
        let reset = try alice.receive(bob.seal(to: alice))
        #expect(reset.recipientInfo.reset == 1)
        // Its reply ticket died with Bob's state.
        try alice.receive(delayed)
        #expect(try !bob.receive(alice.seal(to: bob)).usesTicket)
        // That letter named the dead ticket, so Bob asks once more.
        #expect(try alice.receive(bob.seal(to: alice)).recipientInfo.reset == 1)
        try bob.receive(alice.seal(to: bob))
        #expect(try alice.receive(bob.seal(to: alice)).usesTicket)
        #expect(try bob.receive(alice.seal(to: bob)).usesTicket)
    }

    @Test func withTicketsOffEveryRecipientInfoResetsAndNothingIsStored() throws {
        try bob.receive(alice.seal(to: bob))
        bob.usesTickets = false
        let before = bob.store.records
        let letter = try alice.receive(bob.seal(to: alice))
        #expect(letter.recipientInfo.reset == 1)
        #expect(!letter.usesTicket)
        #expect(bob.store.records == before)
        #expect(try !bob.receive(alice.seal(to: bob)).usesTicket)
    }

    /// The model found this one.
    @Test func aResetThatOnlyASecondMachineHasSeenIsStillOwed() throws {
        let laptop = try Party(bob.key, subkey: bob.subkey)
        laptop.usesTickets = false
        try bob.tickets.restart(alice.id)
        try alice.receive(bob.seal(to: alice))
        try bob.receive(alice.seal(to: bob))
        alice.store.records = [:]
        try laptop.receive(alice.seal(to: bob))
        try alice.receive(laptop.seal(to: alice))
        #expect(try bob.receive(alice.seal(to: bob)).recipientInfo.reset == 1)
        #expect(try alice.outcome(bob.seal(to: alice)) == "ok")
    }

    @Test func aForgottenContactStartsRestarted() throws {
        try alice.receive(bob.seal(to: alice))
        let unread = try alice.seal(to: bob)
        try bob.tickets.forget(alice.id)
        #expect(try bob.outcome(unread) == "no-key")
        #expect(try alice.receive(bob.seal(to: alice)).recipientInfo.reset == 1)
    }

    @Test(arguments: 0..<(isLongRun ? 400 : 16))
    func simulation(seed: Int) throws {
        struct Sent {
            let (to, envelope): (Int, Bytes)
            var isBurned = false
            /// Whether its ticket may have died with lost state.
            var isExcused = false
        }
        var random = Seeded(seed)
        let parties = [alice, bob]
        var sent: [Sent] = []
        // How often each has lost state, and how many of those losses the other had heard of in each letter.
        var (losses, heardOf, lossesAtSending) = ([0, 0], [0, 0], [Int]())
        func deliver(_ index: Int, burning: Bool) throws {
            let (mail, reader) = (sent[index], parties[sent[index].to])
            let outcome = try reader.outcome(mail.envelope)
            if !mail.isExcused { #expect(outcome == (mail.isBurned ? "spent" : "ok")) }
            guard outcome == "ok" else { return }
            let letter = try reader.receive(mail.envelope)
            if letter.recipientInfo.reset == 1 {
                heardOf[1 - mail.to] = max(heardOf[1 - mail.to], lossesAtSending[index])
            }
            guard burning else { return }
            try reader.tickets.burn(letter)
            sent[index].isBurned = true
            #expect(try reader.outcome(mail.envelope, pastSpentList: true) == (letter.usesTicket ? "no-key" : "ok"))
        }
        for _ in 0..<120 {
            let (who, roll) = (random.below(2), random.below(100))
            if roll < 40 || sent.isEmpty {
                let envelope = try parties[who].seal(to: parties[1 - who], burns: roll % 5 != 0, suite: random.suite())
                sent.append(Sent(to: 1 - who, envelope: envelope, isExcused: heardOf[1 - who] < losses[1 - who]))
                lossesAtSending.append(losses[who])
            } else if roll < 95 {
                // Mostly recent letters, some twice; many never arrive.
                try deliver(
                    sent.count - 1 - random.below(roll < 80 ? min(sent.count, 3) : sent.count), burning: roll % 2 == 0)
            } else if roll < 97 {
                try parties[who].tickets.restart(parties[1 - who].id)
            } else if seed % 2 == 1 {
                parties[who].store.records = [:]
                losses[who] += 1
                for index in sent.indices where sent[index].to == who { sent[index].isExcused = true }
            }
        }
        for index in sent.indices.shuffled(using: &random) { try deliver(index, burning: false) }
        for _ in 0..<4 {
            for (from, to) in [(alice, bob), (bob, alice)] {
                let envelope = try from.seal(to: to, suite: random.suite())
                if try to.outcome(envelope) == "ok" { try to.receive(envelope) }
            }
        }
        #expect(try bob.receive(alice.seal(to: bob)).usesTicket)
        #expect(try alice.receive(bob.seal(to: alice)).usesTicket)
    }

    /// Bob's two machines share one mailbox, and only the first keeps tickets.
    @Test(arguments: 0..<(isLongRun ? 400 : 8))
    func simulationWithASecondMachine(seed: Int) throws {
        var random = Seeded(seed)
        let laptop = try Party(bob.key, subkey: bob.subkey)
        laptop.hybridKey = bob.hybridKey
        laptop.usesTickets = false
        laptop.store.records = [:]
        var unread: [(envelope: Bytes, isForAlice: Bool)] = []
        for _ in 0..<200 {
            let roll = random.below(100)
            guard roll >= 45, !unread.isEmpty else {
                let writer = roll < 22 ? alice : roll < 40 ? bob : laptop
                unread.append(
                    (try writer.seal(to: writer === alice ? bob : alice, suite: random.suite()), writer !== alice))
                continue
            }
            let index = random.below(unread.count)
            let reader = unread[index].isForAlice ? alice : roll % 2 == 0 ? bob : laptop
            guard try reader !== laptop || reader.outcome(unread[index].envelope) == "ok" else { continue }
            let letter = try reader.receive(unread[index].envelope)
            if roll < 85 {
                try reader.tickets.burn(letter)
                unread.remove(at: index)
            }
        }
        for (envelope, isForAlice) in unread { try (isForAlice ? alice : bob).receive(envelope) }
        for _ in 0..<2 {
            try bob.receive(alice.seal(to: bob))
            try alice.receive(bob.seal(to: alice))
        }
        let ticketed = try alice.seal(to: bob)
        #expect(try laptop.outcome(ticketed) == "no-key")
        #expect(try bob.receive(ticketed).usesTicket)
    }
}
