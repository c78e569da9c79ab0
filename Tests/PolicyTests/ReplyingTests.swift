import Model
import Support

@testable import Policy

@Suite struct ReplyingTests {
    let pat = Contact.madeUp("Pat", addresses: ["pat@example.org", "pat@work.example"])

    @Test(arguments: [
        ("Yes.\n> The door code is 4711 until Friday.\n", true), ("Yes.\n> 4711\n", true), ("Pat> 4711\n", true),
        ("| Pat\nYes.\n", true),
        ("You wrote: the door code\nis 4711. Fine.\n", true), ("The door code is 4711 until Friday.\n", true),
        ("Yes, Friday.\n", false), ("> something else\n", false), ("", false),
    ])
    func aQuotationIsKnownHoweverItWasEdited(reply: String, isHeld: Bool) {
        var quotation = Quotation()
        quotation.text = "The door code is 4711 until Friday.\n\nPat\n"
        #expect(Disclosure.held(of: quotation, subject: "", text: reply).text == isHeld)
    }

    @Test(arguments: [
        ("Door code 4711", "Re: Door code 4711", true), ("Door code 4711", "about 4711", true),
        ("Re: Door code", "Re: hello", false), ("暗証番号", "Re: 番号", true), ("?!", "Re: ?!", true), ("", "Re:", false),
    ])
    func soIsASubject(original: String, subject: String, isHeld: Bool) {
        var quotation = Quotation()
        quotation.subject = original
        #expect(Disclosure.held(of: quotation, subject: subject, text: "").subject == isHeld)
    }

    @Test func onlyTheClearAndTheUnvouchedAreInDoubt() {
        func recipient(_ name: String) -> Recipient {
            let contact = Contact.madeUp(name)
            let key = Recipient.Key(contact: contact, subkey: contact.key.subkeys[0], readsLetters: true)
            return Recipient(mailbox: Address(address: "\(name)@example.org"), key: key, isBlind: false)
        }
        var quotation = Quotation()
        quotation.signer = "PAT"
        quotation.unvouched = ["pat@example.org", "mal@example.org", "me@example.org"]
        let list = Recipient(mailbox: Address(address: "all@lists.example"), key: nil, isBlind: true)
        let plan = ["Pat", "Mal", "Me", "Kim"].map(recipient) + [list]
        let expected = Disclosure.Doubts(inClear: ["all@lists.example"], unvouched: ["Mal@example.org"])
        #expect(Disclosure.doubts(about: plan, getting: quotation, own: "ME") == expected)
    }

    /// A * marks what is signed.
    func named(_ list: String) -> [Answering.Named] {
        list.words.map { word in
            let text = String(word.drop { $0 == "*" })
            let words: AddressEntry = text.hasPrefix("<") ? .unreadable(text) : .name(text)
            return Answering.Named(
                text.contains("@") ? .mailbox(Address(address: text)) : words, isSigned: word != text)
        }
    }

    @Test(arguments: [
        (
            true, ["pat@work.example", "x@y", "*me@z *kim@z", "mal@z"],
            "pat@example.org / kim@z mal@z / pat@work.example x@y mal@z / "
        ),
        (true, ["*pat@work.example", "", "*me@z", ""], "pat@work.example /  /  / "),
        (false, ["a@z", "x@y", "me@z", "family root X@y"], "x@y / root / a@z x@y me@z family root / family"),
        (false, ["a@z", "<>", "me@z", "<x"], "a@z /  / a@z <> me@z <x / <> <x"),
        (false, ["me@z", "", "kim@z", ""], "kim@z /  / me@z kim@z / "),
    ])
    func toCcUnvouchedAndLeftOut(isSigned: Bool, fields: [String], expected: String) {
        var header = Answering.Header()
        (header.from, header.replyTo) = (named(fields[0]), named(fields[1]))
        (header.to, header.cc) = (named(fields[2]), named(fields[3]))
        let reply = Answering.reply(to: header, author: isSigned ? pat : nil, audience: .all, own: ["me@z"]) {
            $0 == "root"
        }
        let lists = [reply.to.map(\.text), reply.cc.map(\.text), reply.unvouched, reply.leftOut]
        #expect(lists.map { $0.joined(separator: " ") }.joined(separator: " / ") == expected)
    }
}
