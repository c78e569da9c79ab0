import Model
import Policy
import Support

@Suite struct VerdictTests {
    static let bob = Contact.madeUp("Bob")
    static let anonymous = Contact.madeUp("Anon", addresses: [])
    static let blocked = {
        var contact = bob
        contact.isBlocked = true
        return contact
    }()

    @Test(
        arguments: [
            (nil, [], .stranger), (bob, [], .verified), (blocked, [.unreadable], .blocked),
            (bob, [.address("bob@example.org", isAContacts: true)], .verified),
            (bob, [.address("bob@example.org", isAContacts: true), .address("x@y", isAContacts: false)], .mismatch),
            (bob, [.unreadable], .mismatch), (anonymous, [.unreadable], .mismatch),
            (anonymous, [.address("x@y", isAContacts: false)], .verified),
            (anonymous, [.address("bob@example.org", isAContacts: true)], .mismatch),
            (.madeUp("Eve", primary: .madeUp("EVE", isRevoked: true)), [], .revoked),
            (.madeUp("Eve", primary: .madeUp("EVE", expires: 1000)), [], .revoked),
        ] as [(Contact?, [Verdict.Claim], Status)])
    func ofASignature(author: Contact?, claims: [Verdict.Claim], expected: Status) {
        #expect(Verdict.status(signedBy: author, claims: claims, at: 1000) == expected)
    }

    @Test(arguments: [
        ("References: <a@b>,\n <c@d>", true), ("References: only if Carol agrees", false), ("MIME-Version: 1.0", true),
        ("Content-Type: text/plain; name=\"a; b c\"", true), ("Content-Type: mostly slates", false),
        ("Content-Type: slates; do not pay", false), ("Content-warning: x", false), ("Received: nothing yet", false),
        ("X-Mayfly-Status: verified", true),
    ])
    func aFieldIsHiddenOnlyIfItIsWhatItsNameSays(field: String, isHidden: Bool) {
        #expect(HeaderTrust.isTechnical(HeaderBlock(field.bytes).fields[0]) == isHidden)
    }

    static func section(_ status: Status, _ signer: String? = "BOB") -> Verdict.Section {
        Verdict.Section(status: status, signer: signer, isReadable: ![.noKey, .spent].contains(status))
    }

    @Test(
        arguments: [
            ([], true, .archived), ([section(.verified)], false, .verified), ([section(.verified)], true, .partial),
            ([section(.verified), section(.verified)], false, .verified),
            ([section(.verified), section(.verified, "PAT")], false, .partial),
            ([section(.spent, nil), section(.verified)], false, .partial), ([section(.blocked)], true, .blocked),
            ([section(.noKey, nil), section(.stranger, nil)], false, .stranger), ([section(.noKey, nil)], true, .noKey),
        ] as [([Verdict.Section], Bool, Status)])
    func ofAMail(sections: [Verdict.Section], hasRest: Bool, expected: Status) {
        #expect(Verdict.status(of: sections, hasRest: hasRest, isArchived: true) == expected)
    }

    @Test(arguments: [
        ("", "From: o|To: o|Reply-To: o|Subject: o", ["From", "To", "Reply-To", "Subject"]),
        ("Subject: i\n", "From: o|To: o|Reply-To: o|Subject: i", ["From", "To", "Reply-To"]),
        ("From: i\nTo: i\nContent-Type: i\n", "Subject: o|From: i|To: i|Content-Type: i", ["Subject"]),
        ("From: i\nCc: i\nSubject: i\n", "From: i|Cc: i|Subject: i", []),
    ])
    func signedFieldsOverruleOthers(inner: String, merged: String, unsigned: [String]) {
        let outer = HeaderBlock("From: o\nTo: o\nReply-To: o\nSubject: o\nContent-Type: o\n".bytes)
        let signed = Provenance(signer: "BOB", isEncrypted: true, burns: false)
        let header = HeaderTrust.merge([TracedHeader(outer, .open), TracedHeader(HeaderBlock(inner.bytes), signed)])
        #expect(header.block.fields.map(\.raw.trimmed.text).joined(separator: "|") == merged)
        #expect(HeaderTrust.unsigned(in: header) == unsigned)
        #expect(header.signedOnly.block.fields.flatMap(\.raw).text == inner)
    }
}
