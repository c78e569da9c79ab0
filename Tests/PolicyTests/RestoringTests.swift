import Model
import Policy
import Support

@Suite struct RestoringTests {
    static let own = Contact.madeUp("Ann")
    static let bob = Contact.madeUp("Bob")
    static let revokedBob = Contact.madeUp("Bob", primary: .madeUp("BOB", isRevoked: true))
    static let rotatedBob = Contact.madeUp("Bob", subkeys: [.madeUp("BOB1", isRevoked: true), .madeUp("BOB2")])
    static let revokedOwn = Contact.madeUp("Ann", primary: .madeUp("ANN", isRevoked: true))
    static let rotatedOwn = Contact.madeUp("Ann", subkeys: [.madeUp("ANN1", isRevoked: true), .madeUp("ANN2")])
    static let newBob = Contact.madeUp("Rob", addresses: ["bob@example.org"])
    static let blockedBob: Contact = {
        var contact = bob
        contact.isBlocked = true
        return contact
    }()

    @Test(
        arguments: [
            (bob, [], []),
            (revokedBob, [revokedBob], []),
            (rotatedBob, [rotatedBob], []),
            (blockedBob, [blockedBob], []),
            (revokedOwn, [revokedOwn], []),
            (rotatedOwn, [], [.subkeyUnrevoked(fingerprint: "ANN1")]),
            (newBob, [], [.addressReturns("bob@example.org", to: bob), .contactLost(newBob)]),
        ] as [(Contact, [Contact], [RestorePlan.Setback])])
    func whatTheVaultKnowsIsKeptOrTold(live: Contact, amended: [Contact], setbacks: [RestorePlan.Setback]) {
        let plan = Restoring.plan(saved: [Self.own, Self.bob], live: [live], ownFingerprint: "ANN") { $1 }
        #expect(plan.amended == amended)
        #expect(plan.setbacks == setbacks)
    }
}
