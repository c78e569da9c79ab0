import Model
import Policy
import Support

@Suite struct RecipientsTests {
    static let bob = Contact.madeUp("Bob")
    static let pat = Contact.madeUp(
        "Pat",
        subkeys: [
            .madeUp("OLD", created: 100, readsEnvelopes: false), .madeUp("NEW", created: 200, readsEnvelopes: false),
            .madeUp("REVOKED", created: 300, isRevoked: true), .madeUp("SIGNS", created: 400, canEncrypt: false),
            .madeUp("FUTURE", created: 9000),
        ])
    static let selfNamed = Contact.madeUp("root", addresses: ["mal@example.org"])
    static let revoked = Contact.madeUp("Eve", primary: .madeUp("EVE", isRevoked: true, canEncrypt: false))
    static let homeless = Contact.madeUp("Anon", addresses: [])
    static let renamed = {
        var contact = bob
        contact.name = "root"
        return contact
    }()

    static func typed(
        _ text: String, _ contacts: Contact..., clear: Recipients.Typed.ClearRule = .none,
        change: (inout Recipients.Typed) -> Void = { _ in }
    ) -> Recipients.Typed {
        var typed = Recipients.Typed(text.contains("@") ? .mailbox(Address(address: text)) : .name(text))
        typed.contacts = contacts
        typed.clearRule = clear
        change(&typed)
        return typed
    }

    func plan(_ typed: [Recipients.Typed], _ purpose: Recipients.Purpose) throws -> [String] {
        try Recipients.plan(typed, for: purpose, own: "ME", at: 1000).map {
            "\($0.mailbox?.address ?? "-") \($0.route) \($0.key?.subkey.fingerprint ?? "-")\($0.isBlind ? " blind" : "")"
        }
    }

    @Test(
        arguments: [
            (
                [typed("Bob", bob), typed("pat@example.org", pat)], .writing,
                ["bob@example.org letter BOB1", "pat@example.org pgp NEW"]
            ),
            ([typed("bob@example.org", bob, clear: .exactly)], .relaying, ["bob@example.org letter BOB1"]),
            (
                [typed("x@example.org", clear: .byDomain) { $0.isBlind = true }], .relaying,
                ["x@example.org clear - blind"]
            ),
            (
                [typed("Bob", bob) { $0.isBlind = true }, typed("BOB@example.org", bob)], .writing,
                ["BOB@example.org letter BOB1"]
            ),
            (
                [typed("team") { $0.group = [bob, pat] }], .sealing,
                ["bob@example.org letter BOB1", "pat@example.org pgp NEW"]
            ),
            (
                [typed("Lee") { $0.mayBeSurname = true }, typed("Bob", bob) { $0.mayBeSurname = true }], .writing,
                ["bob@example.org letter BOB1"]
            ),
            ([typed("Anon", homeless)], .sealing, ["- letter ANON1"]),
            ([typed("root", selfNamed, clear: .exactly)], .relaying, ["root clear -"]),
            ([typed("root", selfNamed) { $0.isLocalAccount = true }], .writing, ["mal@example.org letter ROOT1"]),
            ([typed("root", renamed, selfNamed, clear: .exactly)], .relaying, ["bob@example.org letter BOB1"]),
            (
                [typed("bob+x@example.org", clear: .exactly) { $0.untaggedOwner = bob }], .writing,
                ["bob+x@example.org clear -"]
            ),
        ] as [([Recipients.Typed], Recipients.Purpose, [String])])
    func plans(typed: [Recipients.Typed], purpose: Recipients.Purpose, expected: [String]) throws {
        #expect(try plan(typed, purpose) == expected)
    }

    @Test(
        arguments: [
            (Recipients.Typed(.unreadable("a@@b")), .writing, .unreadable("a@@b")),
            (typed("x@example.org"), .writing, .noKey(["x@example.org"])),
            (typed("x@example.org", clear: .exactly), .sealing, .noKey(["x@example.org"])),
            (typed("Bob", bob, pat), .writing, .severalContacts("Bob", [bob, pat])),
            (typed("Bob", bob) { $0.group = [pat] }, .writing, .groupAndContact("Bob")),
            (typed("root", selfNamed) { $0.isLocalAccount = true }, .relaying, .localNameInKey("root", selfNamed)),
            (typed("root", selfNamed, clear: .exactly), .writing, .localNameInKey("root", selfNamed)),
            (
                typed("bob+x@example.org", clear: .byDomain) { $0.untaggedOwner = bob }, .relaying,
                .taggedAddress("bob+x@example.org", bob)
            ),
            (
                typed("eve@example.org", revoked, clear: .exactly), .relaying,
                .unusableKey(revoked, obstacle: .revoked)
            ),
            (typed("Anon", homeless), .writing, .noAddress(homeless)),
        ] as [(Recipients.Typed, Recipients.Purpose, Recipients.Refusal)])
    func oneBadEntryRefusesAll(entry: Recipients.Typed, purpose: Recipients.Purpose, refusal: Recipients.Refusal) {
        #expect(throws: refusal) { try plan([Self.typed("Bob", Self.bob), entry], purpose) }
    }
}
