import Support

/// Each search runs with the index and without.
@Suite struct SearchTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    func found(_ arguments: String..., key: String = "subject") throws -> [String] {
        let command = ["search", "--json"] + arguments
        try bob.run("index")
        let indexed = try bob.run(command)
        #expect(try bob.withoutIndex(command).text == indexed.text)
        return try indexed.json.items.compactMap { $0[key].string }
    }

    func file(_ mail: Bytes, as name: String) throws {
        try Files.makeFolder("\(bob.maildir)/\(Files.parent(of: Files.parent(of: name)))/cur")
        try put(mail, at: "\(bob.maildir)/\(name)")
    }

    @Test func wrappingCellsAndTypographyHideNoWord() throws {
        try file(ordinary("去北\n京 don’t re\u{2011}enter"), as: "cur/1")
        try file(
            ordinary("<table><th>first</th><th>second</th></table> cr&#232me", fields: "Content-Type: text/html\n"),
            as: "cur/2")
        for word in ["北京", "don't", "re-enter", "first second", "crème"] {
            #expect(try bob.run("search", word, "--json").json.items.count == 1, "\(word)")
        }
        #expect(try bob.attempt("list", "--query", "folder:nowhere").status == 66)
    }

    @Test func aWordIsFoundHoweverItIsSpelled() throws {
        let html = "Content-Type: text/html; charset=utf-8\n"
        let page =
            "<p>s&oelig;ur Dach&shy;rech\u{AD}nung &Zcaron;ena &copy 1 &#138;koda <a href='https://x.example/pick?a=1&amp;b'>go"
        try file(ordinary(page, subject: "page", fields: html), as: "cur/1")
        let text = "Gartenstraße Ku\u{308}ndigung ΟΔΟΣ ısparta ﬁnal\r\nwords 明日の朝九時に東京駅の改札でお会いしましょう"
        try file(ordinary(text, subject: "text"), as: "cur/2")
        let stub = ["\nThis mail needs HTML.", html + "\n<p>Your pick-up code is 481516, for one week."]
        try file(multipart(stub, type: "alternative"), as: "cur/3")
        let wanted = [
            "page": ["SŒUR", "dachrechnung", "žena", "© 1", "škoda", "x.example/pick?a=1&b"],
            "text": ["STRASSE", "kündigung", "οδος", "ISPARTA", "final words", "東京", "駅", "ar"], "Parts": ["8151"],
        ]
        for (subject, words) in wanted {
            #expect(try found("--query", words.map { "\"\($0)\"" }.joined(separator: " ")) == [subject])
        }
        #expect(try found("京都") == [])
        #expect(try bob.run("view", "\(bob.maildir)/cur/3").text.contains("481516"))
    }

    @Test(arguments: ["<title-bar>zebra</title-bar>", "<img src=x alt=zebra>", "<input value=zebra>"])
    func whatAPageShowsIsFound(html: String) throws {
        try file(ordinary(html, fields: "Content-Type: text/html\n"), as: "cur/1")
        #expect(try bob.run("view", "\(bob.maildir)/cur/1").text.contains("zebra"))
        #expect(try found("zebra") == ["Your order"])
    }

    /// A page that takes the parser too long is searched as its source, which lacks this word.
    @Test func theEndOfALongPageIsFound() throws {
        let report = String(repeating: "<p>Some words of a long report, one to a line</p>\n", count: 30_000)
        try file(ordinary(report + "<p>zeb<b>ra</b>", fields: "Content-Type: text/html\n"), as: "cur/1")
        #expect(try found("zebra") == ["Your order"])
    }

    @Test func eachPrefixLooksInItsOwnPlace() throws {
        try file(
            ordinary("Candles", subject: "a", fields: "Date: 31 Dec 2024 23:59:59 +0000\nMessage-ID: <a@x>\n"),
            as: "cur/1700000001:2,FS")
        try file(
            ordinary(subject: "b candles", fields: "Date: 1 Jan 2023 00:00:00 +0000\nIn-Reply-To: <a@x>\n"),
            as: ".Old.Shop/new/1700000002")
        try file(
            multipart(["Content-Type: application/pdf; name=Candles.pdf\n\n%"], from: "candles@x.example"),
            as: "Work/2025/cur/1700000003:2,S")
        try bob.receive(bob.letter(to: bob, "Candles", options: "--keep"))
        let thread = try #require(try found("--query", "subject:b", key: "thread").first)
        let expected = [
            "candles": ["Plans", "Parts", "b candles", "a"], "subject:candles": ["b candles"],
            "from:candles": ["Parts"],
            "attachment:pdf": ["Parts"], "body:candles not status:verified": ["a"],
            "to:bob date:2023..2024": ["b candles", "a"],
            "is:flagged or (is:unread folder:Old/Shop)": ["b candles", "a"], "folder:inbox": ["Plans", "a"],
            "thread:\(thread)": ["b candles", "a"], "\"' OR 1; --\" or \"NEAR(a*\"": [],
        ]
        for (query, subjects) in expected { #expect(try found("--query", query) == subjects, "\(query)") }
        #expect(
            try found("candles", "--sort", "date", "--limit", "3", key: "folder") == ["INBOX", "INBOX", "Work/2025"])
        #expect(try found("candles", "--from", "Shop@example.net", "--folder", ".Old.Shop") == ["b candles"])
        #expect(try bob.listing().map(\.flagged.bool) == [false, false, false, true])

        try bob.run("export", "--plaintext", "--yes", "--query", "attachment:*", "\(bob.scratch.memory)/out")
        #expect(files(under: "\(bob.scratch.memory)/out").count == 1)
    }

    @Test func aMistakeIsPointedAt() throws {
        let outcome = try bob.attempt("list", "--query", "from:é and (x")
        #expect(outcome.status == 64)
        #expect(outcome.errors.hasPrefix("mayfly:   from:é and (x\nmayfly:              ^\n"))

        #expect(try bob.run("list", "--query", "form:alice").errors.contains("did you mean 'from:'?"))
        #expect(try bob.attempt("search").status == 64)
        #expect(try bob.attempt("list", "--sort", "size").status == 64)
        #expect(try bob.attempt("list", "--folder", "Nowhere").status == 66)
        #expect(try bob.attempt("list", "--from", "nobody").status == 67)
    }

    @Test func mailThatCameInOneSecondIsListedByDate() throws {
        for day in 1...12 {
            try file(
                ordinary(subject: "\(day)", fields: "Date: \(day) Jan 2025 10:00:00 +0000\n"),
                as: "cur/1700000000.R\(day * 7919 % 13).host,U=\(day):2,S")
        }
        try bob.run("bridge", bob.maildir)
        let terminal = try Tmux(bob, "mayfly view", rows: 8)
        let days = try terminal.wait(for: "12 messages").lines.filter { $0.contains("ordinary") }.map { $0.words.last }
        #expect(days == ["12", "11", "10", "9", "8"])
        #expect(try found("lantern", "--limit", "4") == ["12", "11", "10", "9"])
    }
}

extension User {
    /// Runs a command with a cache folder that cannot be made, which leaves the real index alone.
    func withoutIndex(_ arguments: [String]) throws -> Outcome {
        let variables = environment.merging(["XDG_CACHE_HOME": "/dev/null/cache"]) { $1 }
        return try execute([binary] + arguments, environment: variables, folder: home)
    }
}
