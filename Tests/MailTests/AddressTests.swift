import Model
import Support

@testable import Mail

@Suite struct AddressTests {
    /// An address as it is, a name after ~, and what is unreadable after !.
    func summary(_ entries: [AddressEntry]) -> [String] {
        entries.map {
            switch $0 {
            case .mailbox(let mailbox): mailbox.address
            case .name(let name): "~" + name
            case .unreadable(let text): "!" + text
            }
        }
    }

    @Test(arguments: [
        ("kim@a.example; lu@a.example", ["kim@a.example", "lu@a.example"]),
        ("kim@a.example, lu@@a.example", ["kim@a.example", "!lu@@a.example"]),
        ("kim@a.example lu@a.example", ["kim@a.example", "lu@a.example"]),
        ("Kim kim@a.example", ["!Kim kim@a.example"]),
        ("kim@a.example Lu <lu@a.example>", ["!kim@a.example Lu <lu@a.example>"]),
        ("kim@a.example <kim@a.example>", ["kim@a.example"]),
        ("<kim@a.example> <lu@a.example>", ["!<kim@a.example> <lu@a.example>"]),
        ("Kim <kim@a.example> lu@a.example", ["!Kim <kim@a.example> lu@a.example"]),
        ("kim@a.example: lu@a.example", ["!kim@a.example", "lu@a.example"]),
        ("kim@a.example, \"Lu <lu@a.example>", ["kim@a.example", "!\"Lu <lu@a.example>"]),
        ("kim@a.example (Kim, lu@a.example", ["!kim@a.example (Kim, lu@a.example"]),
        ("Kim <kim@a.example, lu@a.example", ["!Kim <kim@a.example, lu@a.example"]),
        ("[Helpdesk] Kim Lee <kim@a.example>", ["kim@a.example"]),
        ("Bob Smith, Kim <kim@a.example>,,", ["~Bob Smith", "kim@a.example"]),
        (
            "Team: \"Doe, J\" <j@a.example>, k@bücher.example;, (x) l@a.example",
            ["j@a.example", "k@xn--bcher-kva.example", "l@a.example"]
        ),
        ("=?utf-8?q?Lee,_Kim?= <kim@a.example>", ["kim@a.example"]),
        ("undisclosed-recipients:;", []), ("kim@[127.0.0.1]", ["kim@[127.0.0.1]"]),
        ("kim@", ["!kim@"]), ("@a.example", ["!@a.example"]), ("<>", ["!<>"]), ("kim@a..example", ["!kim@a..example"]),
        ("\"k m\"@a.example", ["\"k m\"@a.example"]), ("\"k@b\"@a.example", ["!\"k@b\"@a.example"]),
    ])
    func nothingThatWasTypedIsDropped(list: String, expected: [String]) {
        #expect(summary(AddressEntry.typed(list.bytes)) == expected)
    }

    @Test(arguments: [
        "\"b.ob\"@example.org", "\"b\".\"o\\b\"@example.org", "b . ob @ example . org", "b.ob(x)@(y)example.org",
        "<@relay.example,@other.example:b.ob@example.org>", "b.ob@example.org.", "b.ob@ｅxample。org",
    ])
    func aMailboxHasOneSpelling(written: String) {
        #expect(summary(AddressEntry.typed(written.bytes)) == ["b.ob@example.org"])
    }

    @Test func anUnquotedCommaInMailThatCameIsPartOfTheName() {
        let entries = AddressEntry.received("Lee, Kim <kim@a.example>, root, lu@a.example".bytes)
        #expect(summary(entries) == ["kim@a.example", "~root", "lu@a.example"])
        #expect(entries[0].mailbox?.name == "Lee, Kim")
    }

    @Test(arguments: [",\\", "a\"b", "a@b", "(a"]) func aBareNameNeitherSwallowsNorAddsARecipient(name: String) {
        let again = AddressEntry.typed("\(AddressEntry.name(name).encoded), kim@a.example".bytes)
        #expect(again.compactMap(\.mailbox?.address) == ["kim@a.example"])
    }

    @Test func everyAtSignOutsideANameEndsInAnEntryAndEntriesReadBack() {
        var random = Seeded(12)
        let pieces = ["a@b", "c@d", "N", " ", ",", ";", ":", "<", ">", "[", ".", "@", "é", "\\", "\"N, n\" <e@f>"]
        for _ in 0..<5000 {
            let list = (0...random.below(7)).map { _ in pieces[random.below(pieces.count)] }.joined()
            let entries = AddressEntry.typed(list.bytes)
            guard !summary(entries).contains(where: { $0.hasPrefix("!") }) else { continue }
            let mailboxes = entries.compactMap(\.mailbox)
            let accounted = mailboxes.map { $0.name + $0.address }.joined()
            #expect(accounted.count { $0 == "@" } == list.count { $0 == "@" } || list.contains("<@"), "\(list)")
            let again = AddressEntry.typed(entries.map(\.encoded).joined(separator: ", ").bytes)
            #expect(again.compactMap(\.mailbox?.address) == mailboxes.map(\.address), "\(list)")
        }
    }

    @Test(
        arguments: [
            ("A@Example.org", "a@example.org"), ("\"a\"@b", "a@b"), ("a", nil), ("a b@c", nil), ("-f@c", nil),
            ("a@b, c@d", nil), ("N <a@b>", nil), ("a\u{202E}@b", nil),
        ] as [(String, String?)])
    func normalized(text: String, expected: String?) { #expect(Address.normalized(text) == expected) }
}
