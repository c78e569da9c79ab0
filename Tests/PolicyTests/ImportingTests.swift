import Model
import Policy
import Support

@Suite struct ImportingTests {
    static let own = Contact.madeUp("Ann")
    static let bob = Contact.madeUp("Bob", addresses: ["bob@example.org", "desk@example.org"])
    static let team = Group(name: "team", fingerprints: ["BOB", "CY"])

    /// Someone with the key "NEW".
    static func newcomer(_ name: String, _ addresses: [String] = ["new@example.org"], subkey: String = "NEW1")
        -> Contact
    {
        .madeUp(name, addresses: addresses, primary: .madeUp("NEW"), subkeys: [.madeUp(subkey)])
    }

    func plan(_ incoming: Contact, among contacts: [Contact] = [bob], name: String? = nil) -> ImportPlan {
        let contactList = ContactList(contacts: contacts + [Self.own], groups: [Self.team], ownFingerprint: "ANN")
        let former = contactList[incoming.fingerprint]?.key.addresses ?? []
        var offer = Importing.Offer(key: incoming.key, addresses: incoming.addresses, formerAddresses: former)
        offer.chosenName = name
        return Importing.plan(offer, in: contactList)
    }

    @Test(
        arguments: [
            (newcomer("Dee"), []),
            (newcomer("new@example.org"), []),
            (newcomer("B0B"), [.sameName(as: bob)]),
            (newcomer("ann"), [.sameName(as: own)]),
            (newcomer("Team"), [.sameNameAsGroup("team")]),
            (newcomer("bob@example.org"), [.nameHolds(address: "bob@example.org", of: bob)]),
            (newcomer("Dee (DESK＠example.org)"), [.nameHolds(address: "desk@example.org", of: bob)]),
            (newcomer("Dee", ["bob@examp1e.org"]), [.similarAddress(to: "bob@example.org", of: bob)]),
        ] as [(Contact, [NameClash])])
    func clashes(incoming: Contact, expected: [NameClash]) {
        #expect(plan(incoming).clashes == expected)
    }

    @Test func aNameThatHoldsAnAddressIsFoundWhenItsOwnerComesLater() {
        let poser = Self.newcomer("desk@example.org")
        #expect(plan(Self.bob, among: [poser]).clashes == [.addressInName(address: "desk@example.org", of: poser)])
    }

    @Test func anUpdateShowsItsNewAddressesAndItsNewName() {
        let plan = plan(
            Self.newcomer("Bob", ["new@example.org", "more@example.org"]), among: [Self.bob, Self.newcomer("Dee")])
        #expect(plan.newAddresses == ["more@example.org"])
        #expect(plan.clashes == [.sameName(as: Self.bob)])
        #expect(plan.contact.name == "Dee")
    }

    @Test(
        arguments: [
            (newcomer("Dee"), []),
            (newcomer("Dee", subkey: "BOB"), [.sharesKey(with: bob)]),
            (newcomer("Dee", subkey: "BOB1"), [.sharesKey(with: bob)]),
            (newcomer("Dee", subkey: "ANN1"), [.sharesKey(with: own)]),
            (newcomer("Dee", ["ann@example.org"]), [.claimsOwnAddress(own)]),
            (newcomer("Dee", ["bob@example.org"]), [.replaces(bob)]),
            (newcomer("Bob", ["desk@example.org"]), [.replaces(bob)]),
            (newcomer("Dee", ["desk@example.org"]), [.takes(addresses: ["desk@example.org"], from: bob)]),
        ] as [(Contact, [ImportPlan.Conflict])])
    func conflicts(incoming: Contact, expected: [ImportPlan.Conflict]) {
        #expect(plan(incoming).conflicts == expected)
    }

    @Test func aSharedKeyIsAskedAboutInEitherOrderAndOnlyOnce() {
        let thief = Self.newcomer("Dee", subkey: "BOB")
        #expect(plan(Self.bob, among: [thief]).conflicts == [.sharesKey(with: thief)])
        #expect(plan(thief, among: [Self.bob, thief]).conflicts == [])
    }

    @Test func theSamePointUnderAnotherFingerprintIsShared() {
        let redated = CheckedKey.Part(
            fingerprint: "OTHER", created: 7, expires: nil, isRevoked: false, canEncrypt: true, point: "BOB1".bytes,
            readsEnvelopes: true)
        let thief = Contact.madeUp("Dee", subkeys: [redated])
        #expect(KeySharing.holders(of: thief.key, among: [Self.own, Self.bob, thief]) == [Self.bob])
    }

    @Test func aReplacedKeyHandsOverAllButItsComparison() {
        var old = Self.bob
        old.name = "Bobby"
        old.addresses.append("typed@example.org")
        old.isBlocked = true
        old.requiresTicket = true
        old.burnsByDefault = false
        old.verifiedAt = 5
        let plan = plan(Self.newcomer("Bob Mill", ["bob@example.org"]), among: [old])
        #expect(plan.contact.name == "Bobby")
        #expect(plan.newAddresses == ["bob@example.org", "typed@example.org"])
        #expect(plan.contact.isBlocked)
        #expect(plan.contact.requiresTicket)
        #expect(!plan.contact.burnsByDefault)
        #expect(plan.contact.verifiedAt == nil)
        #expect(plan.groups.map(\.fingerprints) == [["NEW", "CY"]])
        #expect(plan.others.map(\.label) == ["Bobby (old key) <desk@example.org>"])
        #expect(plan.clashes == [])
    }

    @Test(arguments: [("Bob", nil, "Bob Mill"), ("Bobby", nil, "Bobby"), ("Bobby", "Rob", "Rob")])
    func theNameAfterAReplacement(before: String, typed: String?, after: String) {
        var old = Self.bob
        old.name = before
        #expect(plan(Self.newcomer("Bob Mill", ["bob@example.org"]), among: [old], name: typed).contact.name == after)
    }

    @Test func takingALesserAddressTakesNothingElse() {
        let plan = plan(Self.newcomer("Dee", ["desk@example.org"]))
        #expect(plan.groups == [])
        #expect(plan.others.map(\.name) == ["Bob"])
        #expect(plan.others.map(\.addresses) == [["bob@example.org"]])
    }
}
