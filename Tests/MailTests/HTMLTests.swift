import Support
import WorkerProtocol

@testable import Mail

@Suite struct HTMLTests {
    func text(_ html: Bytes, charset: String? = nil) throws -> BodyText {
        var part = Part(text: html, charset: charset)
        part.mediaType = "text/html"
        return try BodyText(part)
    }

    @Test(arguments: [
        ("<style>p{}</style><!-- a --><p>Caf&eacute; <b>&amp;</b>\n t&#101;a &x; 1 < 2</P>", "Café & tea &x; 1 < 2"),
        ("&alpha;&trade;&thetasym;&nbsp;&hellip; &bogus; &amp", "α™ϑ … &bogus; &"),
        ("<title-bar>zebra</title-bar><title>no</title>", "zebra"), ("<img alt=okapi><input value=go>", "[okapi][go]"),
        ("<td>a<table><td>b<td>c</table>", "a\nb c"), ("<p>one</p><p>two", "one\n\ntwo"),
        ("<pre>a\n  b</pre>", "a\n  b"), ("<head><title/></head><p>a &lt;b&gt;", "a <b>"),
        ("<script src=x /><p>a</p>c", "a\nc"),
        ("<p>a<iframe src=x><b>b</b></iframe>", "ab"), ("<img src=x title=okapi>", "[okapi]"),
    ])
    func aPageGivesItsWords(html: String, words: String) throws {
        #expect(
            try text(html.bytes).string().lines.map(\.trimmed).filter { !$0.isEmpty }
                == words.lines.map(\.trimmed).filter { !$0.isEmpty })
    }

    @Test func onlyAMetaElementNamesTheCharset() throws {
        #expect(try text("<a href='?charset=koi8-r'>café</a>".bytes).string() == "café")
        #expect(try text("<meta charset=koi8-r>".bytes + [0xF0]).string() == "П")
        #expect(
            try text("<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>".bytes + [0xF0]).string()
                == "П")
        #expect(try text("<meta charset=koi8-r>é".bytes, charset: "utf-8").string() == "é")
        #expect(try text("<meta charset=utf-16>é".bytes).string() == "é")
    }

    @Test func linksAreThoseOfElements() throws {
        let page = try text(
            "href=no <a href='https://a/?b=1&amp;c&copy=2'>x</a><img src=cid:1><img src=https://p>".bytes)
        #expect(page.links() == ["https://a/?b=1&c&copy=2", "https://p"])
        #expect(page.links(withPictures: false) == ["https://a/?b=1&c&copy=2"])
    }

    @Test func aPageThatOverrunsTheParserIsLeftAsItWasSent() throws {
        let html = String(repeating: "<div>", count: 90_000) + "word"
        let (page, fault) = try Parser.noticingFault { try text(html.bytes) }
        #expect(fault == .overran)
        #expect(page.failure?.what.contains("time for parsing") == true)
        #expect(try page.string().hasSuffix("<div>word"))
    }

    @Test func w3mShowsTheWordsThatASearchHasAndNoOthers() throws {
        let tags = """
            p b td tr table title style script textarea xmp plaintext svg select option frameset noscript template iframe
            title-bar pre li a h1 math noembed button
            """
        let pieces =
            tags.words.flatMap { ["<\($0)>", "</\($0)>"] } + ["<!--", "-->", "<a x='", "'>", "<", "<img alt="]
        var random = Seeded(13)
        for _ in cases(150) {
            let html = (0..<12).map { "\(random.pick(pieces)) w\($0)w " }.joined()
            let page = try #require(try text(html.bytes).page)
            let shown = try execute(
                ["w3m", "-dump", "-T", "text/html"], input: page.markup.bytes,
                environment: ["PATH": "/usr/bin", "HOME": "/nonexistent"]
            ).text
            let words = { (text: String) in Set(text.matches(of: /w\d+w/).map { String($0.0) }) }
            #expect(words(shown) == words(page.text), "\(html)")
        }
    }
}
