import Support

@Suite struct RenderingTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    @Test func noControlCharacterReachesTheOutput() throws {
        let word = "=?utf-8?Q?a=1B[31mb=C2=9Dc=0Dd=0Ae=E2=80=AEf?="
        let parts = [
            "Content-Type: text/html\n\nx&#27;[31my&#x202e;z", "Content-Type: a/\u{1B}b; name=\"\(word)\"\n\nbytes",
            "\n\u{1B}]0;title\u{7}\u{9B}\r!",
        ]
        let path = try bob.receive(
            "Subject: \(word)\nTo: \(word) <a@b>\n".bytes + multipart(parts, from: "\(word) <a@example.net>"))
        for command in [
            ["view", path], ["list"], ["list", "--json"], ["view", path, "--with", "ls {}/attachments"],
            ["view", "no\u{1B}such"],
        ] {
            let outcome = try bob.attempt(command)
            #expect(
                !(outcome.text + outcome.errors).unicodeScalars.contains {
                    ($0.properties.generalCategory == .control || $0.properties.isBidiControl) && $0 != "\n"
                },
                "\(command)")
        }
        #expect(try bob.run("list").text.lines.count == 2)
    }

    @Test func aMessageCannotImitateTheStatus() throws {
        let banner = try bob.run("view", input: bob.letter(to: bob)).text.lines.prefix(2).joined(separator: "\n")
        let shown = try bob.run("view", bob.receive(ordinary(banner, subject: banner.lines[0]))).text.lines
        #expect(shown.filter { $0.contains("┃") } == [shown[0]])
        #expect(shown[0].hasPrefix("┃ archived"))
    }

    @Test func htmlIsShownWithOrWithoutW3MAndLongLinesStayWhole() throws {
        let long = String(repeating: "word ", count: 60) + "end"
        let mail = ordinary(
            "<img src=\"http://127.0.0.1:9/x\"><p>Caf&eacute; <b>open</b></p><p>\(long)</p>",
            fields: "Content-Type: text/html\n")
        let traced = try bob.shell("strace -f -qq -e trace=connect,execve mayfly view", input: mail)
        #expect(traced.errors.contains("w3m"))
        #expect(!traced.errors.contains("AF_INET"))
        for text in [traced.text, try bob.shell("PATH=$HOME/bin mayfly view", input: mail).text] {
            #expect(text.contains("Café open"))
            #expect(text.contains(long))
        }
    }

    @Test func searchLooksInsideDecodedMail() throws {
        try bob.receive(
            ordinary(
                Base64.encode("Die STRASSE nach Köln".bytes), subject: "=?utf-8?b?w4lUw4k=?=",
                fields: "Content-Transfer-Encoding: base64\n"))
        try bob.receive(ordinary("<p>lan<b>tern</b></p>", subject: "html", fields: "Content-Type: text/html\n"))
        try bob.receive(bob.letter(to: bob, "a secret lantern"))
        let found = { (words: [String]) in
            try bob.run(["search", "--json"] + words).json.items.compactMap(\.subject.string)
        }
        #expect(try found(["KÖLN", "été", "straße"]) == ["ÉTÉ"])
        #expect(try found(["Lantern"]) == ["Plans", "html"])
        #expect(try found(["lantern", "köln"]) == [])
        #expect(try bob.run("search", "example").text == bob.run("list").text)
        #expect(try !bob.run("search", "secret").text.contains("secret"))
        #expect(try bob.listing("--limit", "2").count == 2)
        #expect(try bob.listing("--from", "bob").count == 1)
    }

    @Test(needsCorpus) func everyCorpusMessageComesBackAndIsShownAndLeavesNoText() throws {
        let expected = try Parsed(file: "\(corpus ?? "")/mail/expected.json")
        let squeezed = { (text: String) in text.safeText.split(whereSeparator: \.isWhitespace).joined(separator: " ") }
        try #require(expected.keys.count > 100)
        for name in expected.keys {
            let (mail, facts) = (try contents("\(corpus ?? "")/mail/\(name)"), expected[name])
            let path = try bob.receive(mail)
            #expect(try bob.run("open", "--stdout", path).bytes == mail, "\(name)")
            let shown = squeezed(try bob.run("view", path).text)
            let attachments = facts.attachments.strings.map {
                String($0.map { "/\\".contains($0) ? "_" : $0 }.drop { $0 == "." }.prefix(60))
            }
            for wanted in [facts.subject.string, facts.from.string, facts.phrase.string].compactMap({ $0 })
                + attachments
            {
                #expect(shown.lowercased().contains(squeezed(wanted).lowercased()), "\(name) lacks '\(wanted)'")
            }
        }
        let stored = try (files(under: bob.home) + files(under: bob.viewRoot)).flatMap(contents)[...]
        for name in expected.keys where expected[name].phrase_is_weak.bool == false {
            #expect(stored.find((expected[name].phrase.string ?? "").bytes) == nil, "\(name)")
        }
    }
}
