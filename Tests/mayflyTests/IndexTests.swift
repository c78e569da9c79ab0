import Crypto
import Envelope
import Support

@testable import Keys

/// What the index holds, and what becomes of it.
@Suite struct IndexTests {
    let alice: User
    let bob: User
    var cache: String { "\(bob.home)/.cache/mayfly" }
    var indexFile: String { get throws { try #require(files(under: cache).first { $0.hasSuffix(".db") }) } }

    init() throws { (alice, bob) = try User.pair(ticketed: true) }

    /// Every block of the file, opened by the words of mayfly-files(5). Nil if they do not open.
    func plaintext(of sealed: Bytes, named name: String) throws -> String? {
        try bob.shell(
            "mkdir -p links; ln -sfn ../.local/share/mayfly links/vault; ln -sfn \"$1\" links/state", bob.state
        ).checked()
        let vault = try #require(try LockedVault(at: Locations(home: "\(bob.home)/links"))?.openUnattended())
        guard let key = try vault.state.read(RecordKey(group: "state", name: "index")) else { return nil }
        let cipher = try AEAD(key: try hmac(key, "mayfly/1 index pages".bytes))
        var plain = Bytes()
        for (number, block) in sealed.batches(of: 4096 + 28).enumerated() {
            let label = name.bytes + number.bigEndianBytes
            guard let page = try cipher.open(block[12...], nonce: Bytes(block[..<12]), associated: label) else {
                return nil
            }
            plain += page
        }
        return plain.map { $0 < 0x80 ? $0.lowercased : ASCII.space }.text
    }

    func indexed() throws -> String {
        try bob.run("index")
        return try #require(try plaintext(of: try contents(try indexFile), named: Files.name(of: try indexFile)))
    }

    func subjects(_ arguments: String...) throws -> [String] {
        try bob.run(arguments + ["--json"]).json.items.compactMap(\.subject.string)
    }

    @Test func itHoldsNoTextThatIsMeantToGo() throws {
        try bob.configure("sent = ~/Maildir/.Sent\nsent-burn = yes\n")
        try bob.receive(ordinary("lastingshop"))
        try bob.receive(alice.letter(to: bob, "lastingletter", options: "--keep"))
        let burning = try bob.receive(alice.letter(to: bob, "fleetingburn", subject: "fleetingsubject"))
        let expiring = try bob.receive(alice.letter(to: bob, "fleetingexpiry", options: "--keep", "--expire", "7d"))
        try bob.run("reply", burning, input: "Yes.".bytes)
        try bob.run("reply", "--keep", expiring, input: "Yes.".bytes)
        try bob.run("sendmail", "-t", input: bob.draft(to: alice, "fleetingsent"))
        try bob.receive(alice.letter(to: bob, "> fleetingquote", options: "--keep"))
        try bob.receive(ordinary("fleetinganswer", fields: "In-Reply-To: <1@mayfly.invalid>\n"))
        _ = try bob.shell("echo fleetingdraft | MAYFLY_TRANSPORT=false mayfly write alice --keep")

        let fingerprint = try bob.makeGPGKey(userID: "old@example.org")
        try bob.receive(try bob.pgpMIME("\nfleetingkeyring\n", to: fingerprint, signed: false))
        // The marks hold wherever the copies are filed, and whatever the settings have become.
        try bob.shell(
            "cd Maildir; for f in .Drafts/cur/* .Sent/cur/*; do n=${f##*/}; mv $f cur/${n%:*}:2,S; done; rm -rf ../.cache"
        ).checked()
        try bob.configure("")

        let pages = try indexed()
        #expect(pages.contains("lastingshop"))
        #expect(pages.contains("lastingletter"))
        #expect(pages.matches(of: /ephemeral[a-z]*/).map(\.output) == [])
        #expect(try subjects("search", "fleeting").count == 9)
        #expect(files(under: cache, holding: "lasting") == [])
    }

    @Test func norWhatOtherProgramsMakeOfIt() throws {
        try bob.configure("sent = ~/Maildir/.Sent\nallow-clear = *\n")
        func send(_ fields: String, _ body: String) throws {
            try bob.run("sendmail", "-t", input: "To: kim@example.net\n\(fields)\n\(body)\n".bytes)
        }
        try bob.receive(try alice.run("seal", input: alice.draft(to: bob, fields: "Message-ID: <burns@x>\n")).bytes)
        try bob.receive(ordinary(fields: "Message-ID: <lasts@x>\n"))
        try send("In-Reply-To: <lasts@x>\n", "> lastinganswer")
        try send("In-Reply-To: <burns@x>\n", "fleetinganswer")
        try send("In-Reply-To: <burned@x>\n", "fleetinglater")
        try send("", "> fleetingquote")
        try send("Content-Type: message/rfc822\n", "Subject: fleetingattached\n\nText.")
        let expiring = try bob.receive(alice.letter(to: bob, "fleetingexpiry", options: "--keep", "--expire", "7d"))
        let own = try bob.receive(
            try bob.pgpMIME("\nfleetingkeyring\n", to: try bob.makeGPGKey(userID: "old@example.org"), signed: false))
        try bob.run("forward", expiring, "alice", "--keep")
        try bob.run("forward", own, "kim@example.net", "--yes")
        try bob.run("mount", "--with", "grep -l 'Subject: Parts' {}/new/* | xargs sed 's/Parts/& edited/' >{}/cur/a")
        try bob.run("deliver", "\(bob.maildir)/.Drafts", input: ordinary("fleetingdraft"))
        let pages = try indexed()
        #expect(pages.contains("lastinganswer"))
        #expect(pages.matches(of: /ephemeral[a-z]*/).map(\.output) == [])
    }

    @Test func turningItOffKillsOldCopiesThoughTheCacheWasEmptied() throws {
        try bob.receive(ordinary())
        try bob.run("index")
        let name = Files.name(of: try indexFile)
        try bob.shell("rm -r .cache").checked()
        try bob.configure("index = off\n")
        try bob.run("list")
        try bob.configure("")
        try bob.run("index")
        #expect(try Files.name(of: indexFile) != name)
    }

    @Test func aFileWithNoTimeInItsNameGoesByItsPresentTime() throws {
        for name in ["a", "b"] { try put(ordinary(subject: name), at: "\(bob.maildir)/cur/\(name):2,S") }
        for (name, order) in [("a", ["b", "a"]), ("b", ["a", "b"])] {
            try bob.shell("touch -d \(name == "a" ? 2002 : 2001)-09-09 Maildir/cur/\(name)*; mayfly index").checked()
            #expect(try subjects("list") == order)
        }
    }

    @Test func theUnmarkedCopiesOfRelease1AreLeftOutToo() throws {
        try bob.configure("sent = ~/Maildir/.Sent\nsent-burn = yes\n")
        try bob.run("deliver", "\(bob.maildir)/.Sent", input: ordinary("fleetingsent"))
        try bob.receive(ordinary("fleetingreply", fields: "X-Mayfly: must-burn\n"))
        try put(bob.run("filter", input: ordinary("fleetingdraft")).bytes, at: "\(bob.maildir)/cur/1:2,DS")
        #expect(try !indexed().contains("fleeting"))
    }

    @Test func aStatusIsNeverOlderThanTheContact() throws {
        let carol = try User("Carol", .none)
        try carol.makeGPGKey()
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        try bob.receive(try carol.pgpMIME("\nNoon.\n", to: bob.address))
        try bob.receive(alice.letter(to: bob, options: "--keep"))
        func statuses() throws -> [String] {
            defer { _ = try? bob.run("index") }
            return try bob.run("search", "noon", "--blocked", "--json").json.items.compactMap(\.status.string)
        }
        #expect(try statuses() == ["verified", "stranger"])
        try bob.run("contact", "import", input: carol.gpgKey())
        #expect(try statuses() == ["verified", "verified"])
        #expect(try bob.run("index", "--json").json.live.int == 0)
        try bob.run("contact", "edit", "carol", "--name", "Miller")
        #expect(try subjects("search", "miller") == ["Parts"])
        try bob.run("contact", "block", "miller")
        try bob.run("contact", "import", input: alice.run("key", "revoke", "--yes").bytes)
        #expect(try statuses() == ["revoked", "blocked"])
    }

    @Test func aKeyThatExpiresShowsWithNoChangeToTheVault() throws {
        let carol = try User("Carol", .none)
        try carol.gpg("--quick-set-expire", try carol.makeGPGKey(), "2d")
        try bob.run("contact", "import", input: carol.gpgKey())
        try bob.receive("From: \(carol.address)\n\n".bytes + carol.gpg("--clearsign", input: "Noon.\n".bytes).bytes)
        try bob.run("index")
        #expect(try bob.listing().map(\.status.string) == ["verified"])
        #expect(try bob.shell("faketime '+3 days' mayfly list").text.contains(" revoked "))
    }

    @Test func aSignerCountsOnlyForTheVeryFileThatWasChecked() throws {
        try bob.configure("outer-headers = *\n")
        let path = try bob.receive(alice.letter(to: bob, options: "--keep"))
        // The same inode, size and time of writing.
        let forge =
            "cp -p \"$1\" was; sed /^From:/s/alice@/malic@/ was | dd of=\"$1\" conv=notrunc; touch -r was \"$1\"; "
        try bob.run("index")
        try bob.shell(forge, path).checked()
        #expect(try bob.listing().map(\.status.string) == ["mismatch"])
        try bob.shell("cat was >\"$1\"; mayfly index; \(forge) mv \"$1\" Maildir/cur", path).checked()
        #expect(try bob.listing().map(\.status.string) == ["mismatch"])
    }

    @Test func aLetterThatWasBurnedByItsCopyIsFoundNoMore() throws {
        let letter = try alice.letter(to: bob, options: "--keep")
        let path = try bob.receive(letter)
        try bob.run("index")
        try bob.run("--maildir", "\(bob.home)/Empty", "shred", try put(letter, at: "\(bob.home)/copy"))
        #expect(try subjects("search", "noon") == [])
        #expect(try bob.listing().map(\.path.string) == [path])
    }

    @Test func shreddedMailIsHiddenAtOnceAndPurgedByARebuild() throws {
        let path = try bob.receive(ordinary("Xyzzy"))
        #expect(try indexed().contains("xyzzy"))
        try bob.run("shred", path)
        #expect(try subjects("search", "xyzzy") == [])
        try bob.run("index", "--rebuild")
        #expect(try !indexed().contains("xyzzy"))
    }

    @Test(arguments: [
        "mayfly index --rebuild", "mayfly contact remove alice --yes",
        "mayfly key rotate; mayfly key forget --yes $(mayfly key show | awk '/ old$/ { print $2 }')",
        "mkdir -p .config/mayfly; echo index = off >.config/mayfly/config; mayfly list",
    ])
    func anOldCopyDies(command: String) throws {
        try bob.receive(ordinary())
        _ = try indexed()
        let path = try indexFile
        let copy = try contents(path)
        try bob.shell(command).checked()
        #expect(!Files.exists(path))
        try bob.run("list")
        #expect(try plaintext(of: copy, named: Files.name(of: path)) == nil)
    }

    @Test func wipeLeavesNone() throws {
        try bob.receive(ordinary())
        try bob.run("index")
        try bob.run("wipe", "--yes")
        #expect(!Files.exists(cache))
    }

    @Test func unchangedFoldersAreNotReadAndNoMessageIsOpened() throws {
        try bob.receive(ordinary())
        try bob.run("deliver", "\(bob.maildir)/.Old", input: ordinary())
        try bob.run("index")
        try bob.receive(ordinary("A candle."))
        let trace = try bob.shell("strace -f -qq -e trace=openat mayfly search lantern").checked()
        #expect(trace.text.trimmed.lines.count == 2)
        #expect(!trace.errors.contains("/.Old/new"))
        #expect(trace.errors.lines.count { $0.contains(".mayfly\"") } <= 2)
    }

    @Test func aFileWithTheNameAndInodeOfAnOldOneIsFoundThoughTheInboxHasListedIt() throws {
        let path = try bob.receive(ordinary("A lantern."))
        try bob.run("index")
        // Below the fold, where the inbox does not look at it.
        for _ in 0..<60 { try put(ordinary(), at: "\(bob.maildir)/new/2000000000.\(try Bytes.random(8).hex)") }
        try bob.shell("mv \"$1\" aside; cat >aside; mv aside \"$1\"", path, input: ordinary("A candle.")).checked()
        Clock.sleep(milliseconds: 50)
        let terminal = try Tmux(bob, "mayfly view")
        try terminal.wait(for: "61 messages")
        try terminal.press("q")
        try terminal.wait(for: "ended with 0")
        #expect(try subjects("search", "candle").count == 1)
    }

    @Test func aShortListingOpensLittleOfAMaildirThatIsNotIndexedYet() throws {
        for number in 0..<400 {
            let fields = "Message-ID: <\(number)@x>\nIn-Reply-To: <gone@x>\n"
            try put(ordinary("word\(number).", fields: fields), at: "\(bob.maildir)/cur/\(1_700_000_000 + number)")
        }
        Clock.sleep(milliseconds: 50)
        #expect(try bob.run("list", "--limit", "5").text.trimmed.lines.count == 5)
        let pages = try #require(try plaintext(of: try contents(try indexFile), named: Files.name(of: try indexFile)))
        #expect(pages.contains("word399."))
        #expect(!pages.contains("word300."))
    }

    @Test func theWordsOfShreddedMailLeaveEveryPage() throws {
        let word = { (number: Int) in
            "zq"
                + String(number + 1000).map {
                    ["x", "y", "k", "j", "v", "w", "f", "g", "p", "b"][$0.wholeNumberValue ?? 0]
                }.joined()
        }
        let paths = try (0..<300).map { number in
            try put(
                ordinary("\(word(number)) shared.", subject: word(number)),
                at: "\(bob.maildir)/cur/\(1_700_000_000 + number)")
        }
        Clock.sleep(milliseconds: 50)
        try bob.run("index")
        let file = try indexFile
        try bob.run(["shred", "--yes"] + paths.indices.filter { $0 % 3 != 0 }.map { paths[$0] })
        let pages = try #require(try plaintext(of: try contents(file), named: Files.name(of: file)))
        #expect(paths.indices.filter { pages.contains(word($0)) } == paths.indices.filter { $0 % 3 == 0 })
        #expect(try subjects("search", "shared").count == 100)
        #expect(try subjects("search", "zqyy").count == 33)
    }
}
