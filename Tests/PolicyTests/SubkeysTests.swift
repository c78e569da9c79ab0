import Model
import Policy
import Support

@Suite struct SubkeysTests {
    static let revoked = CheckedKey.Part.madeUp("REVOKED", created: 100, isRevoked: true)
    static let early = CheckedKey.Part.madeUp("EARLY", created: 200)
    static let late = CheckedKey.Part.madeUp("LATE", created: 300)
    static let key = Contact.madeUp("Ann", subkeys: [revoked, early, late]).key

    @Test(
        arguments: [
            (revoked, 50, .old, .allowed),
            (revoked, 400, .old, .allowed),
            (early, 150, .future, .datedInFuture),
            (early, 250, .current, .inUse),
            (early, 400, .old, .onceRevoked),
            (late, 250, .future, .datedInFuture),
            (late, 400, .current, .inUse),
        ] as [(CheckedKey.Part, Seconds, SubkeyState, Subkeys.Forgetting)])
    func byTheClock(subkey: CheckedKey.Part, now: Seconds, state: SubkeyState, forgetting: Subkeys.Forgetting) {
        #expect(Subkeys.state(of: subkey, in: Self.key, isHeld: true, now: now) == state)
        #expect(Subkeys.forgetting(subkey, in: Self.key, now: now) == forgetting)
    }

    @Test func aSubkeyWithoutItsSecretIsNeverShownAsCurrent() {
        #expect(Subkeys.state(of: Self.late, in: Self.key, isHeld: false, now: 400) == .forgotten)
    }

    @Test func theLastSubkeyStaysThoughTheClockSaysThatTheKeyHasExpired() {
        let key = Contact.madeUp("Ann", primary: .madeUp("ANN", expires: 500), subkeys: [Self.early]).key
        #expect(Subkeys.forgetting(Self.early, in: key, now: 600) == .inUse)
    }

    @Test func aRotationLeavesNoSubkeyThatAnyClockWouldChoose() {
        #expect(Subkeys.live(in: Self.key) == [Self.early, Self.late])
    }
}
