import Support

/// mayfly with a stand-in for its parser, which is confined like the real one and so can keep no count of its runs.
@Suite struct ParserTests {
    enum StandIn: String, CaseIterable {
        case crashing = "read(); os.abort()"
        case hanging = "read(); time.sleep(3600)"
        case answeringJunk = "while read(): send(b'\\x07junk')"
        case answeringTooMuch = "read(); os.write(0, b'\\xff' * 64); read()"
        case notStarting

        var script: String {
            guard self != .notStarting else { return "#!/bin/false\n" }
            return """
                #!/usr/bin/python3 -IS
                import os, time
                def read(): return os.read(0, 1 << 20)
                def send(message): os.write(0, len(message).to_bytes(4, 'big') + message)
                send(b'mayfly worker 2')
                \(rawValue)

                """
        }
    }

    static let parts = multipart(["\nOne lantern.", "Content-Type: text/html\n\n<p>Two candles."])

    let bob: User
    var folder: String { "\(bob.home)/bin" }

    init() throws { bob = try User("Bob") }

    /// From now on, `mayfly` in Bob's shell has this parser.
    func install(_ script: String) throws {
        try bob.copyInstallation()
        try Files.remove("\(folder)/\(HelperProgram.parser.rawValue)")
        try Files.setPermissions(try put(script, at: "\(folder)/\(HelperProgram.parser.rawValue)"), 0o700)
    }

    /// Waiting for the time limit takes a while.
    @Test(arguments: [.crashing, .answeringJunk, .answeringTooMuch] + (isLongRun ? [StandIn.hanging] : []))
    func mailIsStillStoredListedAndShown(standIn: StandIn) throws {
        try install(standIn.script)
        let mail = Self.parts
        try bob.shell("mayfly deliver", input: mail).checked()
        #expect(try bob.shell("mayfly list").checked().text.contains("Parts"))
        let shown = try bob.shell("mayfly view Maildir/new/*").checked().text
        #expect(shown.contains("could not be parsed"))
        #expect(shown.contains("Two candles."))
        #expect(try bob.opened(try contents(bob.mailFiles[0])) == mail)
    }

    @Test func aLetterThatCouldNotBeParsedIsNotBurned() throws {
        let draft = multipart(["\nNoon."], from: bob.address)
        let path = try bob.receive(try bob.run("seal", "--burn", "--to", bob.address, input: draft).bytes)
        try install(StandIn.crashing.script)
        _ = try bob.shell("mayfly view --yes \"$1\"", path)
        try #require(bob.mailFiles.count == 1)
        #expect(try bob.run("view", "--yes", bob.mailFiles[0]).text.contains("Noon."))
        #expect(bob.mailFiles.isEmpty)
    }

    @Test func aCopyThatCouldNotBeParsedKeepsItsLetterFromBeingShredded() throws {
        let letter = try bob.letter(to: bob)
        let path = try bob.receive(letter)
        let copy = try put(letter + "A list's footer.\n".bytes, at: "\(bob.maildir)/new/copy")
        try install(StandIn.crashing.script)
        let outcome = try bob.shell("mayfly shred --yes \"$1\"", path)
        #expect(outcome.errors.contains("\(copy) could not be parsed"))
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func aBurnLetterWhoseSubjectCouldNotBeDecodedIsKept() throws {
        let draft = "To: \(bob.address)\nSubject: =?koi8-r?q?=F0=CC=C1=CE?=\n\nNoon.\n".bytes
        let letter = try bob.run("seal", "--burn", input: draft).bytes
        let path = try bob.receive(letter)
        try install(StandIn.crashing.script)
        #expect(try bob.shell("mayfly view --yes \"$1\"", path).errors.contains("the letter is kept"))
        #expect(try bob.status(of: letter) == "verified")
    }

    @Test func noAddressHidesInAFromThatCouldNotBeDecoded() throws {
        let letter = try bob.letter(to: bob)
        let forged = letter.replacing("From: Bob", "From: =?koi8-r?q?boss=40example.org?=")
        #expect(try bob.status(of: forged) == "mismatch")
        try install(StandIn.crashing.script)
        #expect(try bob.shell("mayfly verify", input: forged).text.words.first == "mismatch")
    }

    @Test func textInAnotherCharsetIsShownUndecoded() throws {
        // It answers with one part, in KOI8-R, and dies of any other request.
        let serving = """
            def number(n): return n.to_bytes(8, 'big')
            def text(t): return number(len(t)) + t
            row = number(0) + text(b'text/plain') + b'\\0\\1' + text(b'koi8-r') + bytes(9)
            while read()[4] == 0: send(number(1) + row)
            """
        try install(StandIn.crashing.script.replacing(StandIn.crashing.rawValue, with: serving))
        let path = try put(ordinary(fields: "Content-Type: text/plain; charset=koi8-r\n"), at: "\(bob.home)/mail")
        let shown = try bob.shell("mayfly view \"$1\"", path).checked().text
        #expect(shown.contains("so this text is shown undecoded"))
        #expect(shown.contains("One lantern"))
    }

    @Test func deliveryNeedsNoParserAndReadingSaysThatItIsBroken() throws {
        let draft = "From: =?UTF-8?Q?B=C3=B6b?= <\(bob.address)>\nTo: \(bob.address)\n\nNoon.\n".bytes
        let letter = try bob.run("seal", input: draft).bytes
        try install(StandIn.notStarting.script)
        let mails = [
            (letter, "verified"), (letter + "footer\n".bytes, "archived"), (Self.parts, "archived"),
            (ordinary(letter.text, subject: "=?koi8-r?q?=F0?="), "archived"),
        ]
        for (mail, status) in mails {
            let filtered = try bob.shell("mayfly filter", input: mail).checked()
            #expect(filtered.text.hasPrefix("X-Mayfly-Status: \(status)\n"))
            #expect(filtered.errors == "")
        }
        let reading = try bob.shell("mayfly view", input: Self.parts)
        #expect(reading.status == 69)
        #expect(reading.errors.contains("mayfly-parser, a helper of mayfly, does not start"))
    }

    @Test func theIndexRemembersMailThatOverrunsTheParserAndNotMailThatItDiedOn() throws {
        try bob.receive(
            ordinary(String(repeating: "<div>", count: 90_000) + "okapi", fields: "Content-Type: text/html\n"))
        #expect(try bob.run("index", "--json").json.live.int == 0)
        #expect(try bob.run("search", "okapi", "--json").json.items.count == 1)
        try bob.receive(Self.parts)
        try install(StandIn.crashing.script)
        #expect(try bob.shell("mayfly index --json").checked().json.live.int == 1)
    }

    @Test func noParsingLibraryIsLinkedIntoMayfly() throws {
        let needed = try bob.shell("readelf -d \"$1\"", binary).checked().text
        for library in ["gmime", "glib", "gumbo", "utf8proc", "png", "qrencode"] {
            #expect(!needed.contains("[lib\(library)"))
        }
    }

    /// Runs `script` while `view` is held up by a full pipe, early in a text that its worker has converted.
    /// - Returns: what the script and then `view` print. The script has the worker's number in `$worker`.
    func inMidMessage(_ script: String) throws -> String {
        let header = "From: a@b\nContent-Type: text/plain; charset=iso-2022-jp\n\n"
        let text =
            String(repeating: "\u{1B}$B" + String(repeating: "$\"", count: 2000) + "\u{1B}(B\n", count: 280)
            + "\u{1B}$B$$\u{1B}(B\n"
        try put(header + text, at: "\(bob.home)/mail")
        let holding = """
            sh -c 'echo $$ >viewer; exec mayfly view mail' | {
                head -c 1000 >/dev/null
                worker=$(pgrep -P "$(cat viewer)" -x mayfly-parser) || exit
                \(script)
                tail -c 7
            }
            """
        return try bob.shell(holding).checked().text
    }

    @Test func theWorkerIsConfinedAndItsDeathLosesNothing() throws {
        let report = try inMidMessage("cat /proc/$worker/status /proc/$worker/limits; kill -KILL $worker")
        let facts = report.lines.map { $0.words.joined(separator: " ") }
        #expect(facts.contains("NoNewPrivs: 1"))
        #expect(facts.contains("Seccomp: 2"))
        #expect(facts.contains("Max address space 1073741824 1073741824 bytes"))
        #expect(facts.contains("Max core file size 0 0 bytes"))
        #expect(report.hasSuffix("\nい\n"))
    }
}
