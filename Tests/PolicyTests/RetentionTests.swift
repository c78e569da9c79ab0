import Model
import Policy
import Testing

@Suite struct RetentionTests {
    static let burning = Lifetime(burns: true)
    static let soon = Lifetime(expires: 10)
    static let later = Lifetime(expires: 20)

    static func sent(_ recipients: Lifetime..., keepsBurnLetters: Bool = false) -> Retention.Copy {
        .sentCopy(recipients: recipients, keepsBurnLetters: keepsBurnLetters)
    }

    static let table: [(Retention.Copy, Lifetime, Retention?)] = [
        (.draft, .lasting, Retention()),
        (.draft, burning, Retention(quotation: .sealedApart)),
        (.draft, soon, Retention(quotation: .sealedApart)),
        (.mail, .lasting, Retention()),
        (.mail, burning, Retention(burning)),
        (.mail, soon, Retention(soon)),
        (.index(Indexing.Facts()), .lasting, Retention()),
        (.index(Indexing.Facts()), burning, nil),
        (.index(Indexing.Facts()), soon, nil),
        (sent(.lasting), .lasting, Retention()),
        (sent(burning, burning), .lasting, nil),
        (sent(burning, .lasting), .lasting, Retention()),
        (sent(burning, keepsBurnLetters: true), burning, Retention()),
        (sent(soon), .lasting, Retention(soon)),
        (sent(soon, .lasting), .lasting, Retention()),
        (sent(soon), soon, Retention(soon)),
        (sent(later), soon, Retention(later, quotation: .leftOut)),
        (sent(.lasting), soon, Retention(quotation: .leftOut)),
        (sent(.lasting), burning, Retention(quotation: .leftOut)),
        (sent(soon), burning, Retention(soon, quotation: .leftOut)),
    ]

    @Test(arguments: table) func noCopyOutlastsWhatItQuotes(
        copy: Retention.Copy, quoted: Lifetime, expected: Retention?
    ) {
        #expect(Retention.decide(copy, quoting: quoted) == expected)
    }

    @Test(arguments: [
        ("Thanks.\n> The PIN is 4711 today.\n>\n> Привет, как твои дела\nBye.\n", "Thanks.\n[…]\nBye.\n"),
        ("You wrote the pin is\n4711 today, so fine.", "You wrote […], so fine."),
        ("-> I bring the contract\n", "-> I bring the contract\n"),
        ("> PIN is 4711 noted, thanks\n", "> […] noted, thanks\n"), ("is 4711\nFine.", "[…]\nFine."),
        ("Прекрасно, твоя идея.\n", "Прекрасно, твоя идея.\n"),
    ])
    func redactingLeavesThePersonsOwnWords(reply: String, rest: String) {
        var quotation = Quotation()
        quotation.text = "The PIN is 4711 today.\n\nПривет, как твои дела\n"
        #expect(Disclosure.redacted(text: reply, of: quotation) == rest)
        #expect(!Disclosure.held(of: quotation, subject: "", text: rest).text)
    }
}
