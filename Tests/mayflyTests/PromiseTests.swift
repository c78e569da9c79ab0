import Support

/// The promises themselves, over generated and mutated mail.
@Suite struct PromiseTests {
    let circle: Circle
    var bob: User { circle.bob }
    let rounds = isLongRun ? 1500 : 40

    init() throws { circle = try Circle() }

    // MARK: What is shown as signed was signed, and every command says the same

    static let forgeries = [
        "FORGED", " FORGED", "Comment: FORGED", "Subject: FORGED", "Cc: FORGED@example.net",
        "Reply-To: FORGED@example.net",
        "Content-Type: text/html; name=FORGED", "Content-Transfer-Encoding: quoted-printable", "--s", "--s --", "--s--",
        "--=_mayfly", "--pgp", "\nFORGED", "--s\n\nFORGED", "--=_mayfly\n\nFORGED", "- FORGED", "=FORGED",
    ]

    func mutated(_ mail: Bytes, _ random: inout Seeded) -> Bytes {
        var lines = mail.text.lines
        for _ in 0...random.below(2) {
            // Most lines are base64, so the ends are aimed at.
            let edge = random.below(min(lines.count, 14))
            let index = random.below(2) == 0 ? edge : lines.count - 1 - edge / 2
            switch random.below(8) {
            case 0: lines[index] += " FORGED"
            case 1: lines.remove(at: index)
            case 2: lines = lines.map { $0 + ["\r", "\u{A0}", " "][index % 3] }
            default: lines.insert(Self.forgeries[random.below(Self.forgeries.count)], at: index)
            }
        }
        return lines.joined(separator: "\n").bytes
    }

    @Test func nothingAddedOnTheWayIsShownAsSignedAndAllCommandsAgree() throws {
        let entity = "Content-Type: text/plain\n\nNoon at the bridge.\n"
        let originals: [(signer: String, mail: Bytes)] = [
            ("alice", try circle.alice.letter(to: bob)), ("alice", try circle.pasted("Noon at the bridge.\n")),
            ("carol", try circle.signed(entity)), ("carol", try circle.clearSigned("Noon at the bridge.\n".bytes)),
            ("carol", try circle.carol.pgpMIME(entity, to: bob.address)),
        ]
        var random = Seeded(20)
        var statuses = Set<String>()
        // A small sample can miss a status, so the rounds go on until each has been met.
        let wanted = ["verified", "partial", "archived"]
        for round in 0..<10 * rounds where round < rounds || !statuses.isSuperset(of: wanted) {
            let (signer, original) = originals[round % originals.count]
            let mail = mutated(original, &random)
            let path = try bob.receive(mail)
            defer { for file in bob.mailFiles { try? Files.remove(file) } }
            let status = try bob.status(of: contents(path))
            statuses.insert(status)
            #expect(try bob.listing().map(\.status.string) == [status], "\(mail.text)")
            // Delivery leaves OpenPGP and altered carriers for the reading.
            let filed = try contents(path).text.lines[0].words.last
            #expect(filed == "archived" || filed == status, "\(mail.text)")
            guard status == "verified" || status == "partial" else { continue }
            let vouched = try bob.attempt("open", "--stdout", "--from", signer, path).text
            #expect(!vouched.contains("FORGED"), "\(mail.text)")
            #expect(
                try signedLines(of: bob.run("view", "--keep", path).text).filter { $0.contains("FORGED") } == [],
                "\(mail.text)")
            guard status == "verified" else { continue }
            let body = try bob.opened(mail).replacing("\r", "").text.components(separatedBy: "\n\n").dropFirst()
            #expect(!body.joined().contains("FORGED"), "\(mail.text)")
        }
        #expect(statuses.isSuperset(of: wanted))
    }

    /// The lines that a reading gives no warning of.
    func signedLines(of shown: String) -> [String] {
        let lines = shown.lines.prefix { !($0.hasPrefix("┃") && $0.contains("anyone may have written it")) }
        let unsigned = lines.first { $0.contains("not all of the header") }?.words ?? []
        return lines.filter { line in
            guard !line.hasPrefix("Subject:"), !line.hasPrefix("Unsigned subject:") else {
                return line.hasPrefix("Subject:")
            }
            return !unsigned.contains { line.hasPrefix("\($0): ") }
        }
    }

    // MARK: What was written stays inside the envelope, and comes out of it

    static let lines = [
        "From now on it is MARK", "From MARK Tue Mar  3 10:15:00 2026", "From: MARK says", "Date: MARK at 8pm",
        "Date: Fri, 25 Dec 2026 10:00:00 +0000 (MARK)", "To: do MARK", "Cc: x@example.net (MARK)", "Cc: MARK:;",
        "Subject: MARK", "Place: MARK", "References: MARK", "Received: MARK", "List-of-codes: MARK",
        "Content-Type: mostly MARK", "MARK", " MARK", "Subject: a\rMARK", "", "\u{FEFF}Subject: MARK",
        "MIME-Version: 1.0",
    ]

    @Test func aWordOfTheInputIsOnlyEverInTheEnvelopeAndItsReaderSeesIt() throws {
        try bob.configure("sent = ~/Sent\nsent-burn = yes\n")
        var random = Seeded(21)
        for round in 0..<rounds {
            let chosen = (0...random.below(4)).map { _ in Self.lines[random.below(Self.lines.count)] }
            let text =
                chosen.enumerated().map { $1.replacing("MARK", with: "xyzzy\($0)") }.joined(separator: "\n") + "\n"
            let (isPGP, isRelayed) = (round % 5 == 0, round % 2 == 0)
            let reader = isPGP ? circle.carol : circle.alice
            let outcome = try bob.run(
                isRelayed ? ["sendmail", reader.address] : ["seal", "--to", reader.address], input: text.bytes)
            #expect(files(under: bob.home, holding: "xyzzy") == [], "\(text)")
            let sealed = isRelayed ? try bob.takeSent()[0].mail : outcome.bytes
            #expect(!(sealed.text + outcome.errors).contains("xyzzy"), "\(text)")
            let shown = try isPGP ? reader.gpg("-d", input: sealed).text : reader.run("view", input: sealed).text
            // The first line of a mail may be an mbox's, which no reader shows.
            let words = text.lines.dropFirst(text.hasPrefix("From xyzzy0 Tue") ? 1 : 0).flatMap {
                $0.matches(of: /xyzzy\d/)
            }
            #expect(words.map(\.output).filter { !shown.contains($0) } == [], "\(text)")
        }
    }

    static let markup = [
        "<p>MARK</p>", "<svg><title/></svg>", "<!-- MARK -->", "<!--", "<style>MARK", "</style>",
        "<script>MARK</script>",
        "<title>MARK", "<a href='MARK", "<img alt=MARK>", "<p hidden>MARK", "<textarea>", "<select><option>MARK",
        "<frameset>",
        "<table><td>MARK", "<noembed>MARK", "<template>MARK</template>", "<![CDATA[MARK]]>", "<?MARK", "MARK",
    ]

    @Test func noWordOfHTMLBurnsUnshown() throws {
        var random = Seeded(23)
        for round in 0..<rounds {
            let page = (0...random.below(6)).map {
                Self.markup[random.below(Self.markup.count)].replacing("MARK", with: "xyzzy\($0)")
            }.joined()
            let html = "Content-Type: text/html\n\n\(page)"
            let related = multipart([html], type: "related", boundary: "inner").asEntity
            let parts = [[html], ["\nSee below.", html], ["\nSee below.", related]][round % 3]
            let letter = try bob.run(
                "seal", "--to", "alice", input: multipart(parts, type: "alternative", from: bob.address)
            ).bytes
            let shown = try circle.alice.run("view", "--yes", input: letter).text
            #expect(page.matches(of: /xyzzy\d/).map(\.output).filter { !shown.contains($0) } == [], "\(page)")
            #expect(try circle.alice.status(of: letter) == "spent")
        }
    }

    @Test(arguments: ["MIME-Version: 1.0\n xyzzy\n", "Content-Type: mostly words\n\nxyzzy\n"])
    func textThatLooksLikeMIMEIsShown(text: String) throws {
        let sealed = try bob.run("seal", "--to", "alice", input: text.bytes).bytes
        #expect(try circle.alice.run("view", input: sealed).text.contains("xyzzy"))
    }

    @Test func aRepeatedContentTypeReachesAnOpenPGPReader() throws {
        let text = "Content-Type: mostly xyzzy\nContent-Type: mostly plugh\n"
        let sealed = try bob.run("seal", "--to", circle.carol.address, input: text.bytes).bytes
        let shown = try circle.carol.gpg("-d", input: sealed).text
        #expect(shown.matches(of: /xyzzy|plugh/).map(\.output) == ["xyzzy", "plugh"])
    }

    @Test func whateverIsSealedOpens() throws {
        let references = String(
            repeating: "References: <\(String(repeating: "0", count: 70))@example.org>\n", count: 11_000)
        let letter = try circle.alice.letter(to: bob)
        let filler =
            "X: "
            + String(
                repeating: "x", count: (1 << 20) - letter.prefix(400).text.components(separatedBy: "\n\n")[0].count - 10
            )
        for mail in [ordinary(fields: references), "\(filler)\n".bytes + letter] {
            #expect(try bob.run("open", "--raw", "--stdout", bob.receive(mail)).bytes == mail)
        }
        let oversized = references.bytes.prefix((1 << 20) / 97 * 97) + (try bob.run("filter", input: ordinary()).bytes)
        #expect(try bob.opened(Bytes(oversized)) == ordinary())
        let sentence = try bob.run("filter", input: "From now on it is xyzzy\n".bytes).text
        #expect(!sentence.contains("xyzzy"))
    }

    // MARK: Every recipient is reached, or nobody is

    @Test func anAddressBeforeAColonIsNoField() throws {
        try bob.configure("allow-clear = @example.org\n")
        let draft = "To: kim@example.org,\nlu@example.org: hello\n\nHello.\n"
        #expect(try bob.shell("printf %s \"$1\" | mayfly sendmail -t", draft).status == 65)
        #expect(try bob.takeSent().isEmpty)
    }

    @Test func everyTypedAddressIsReachedOrNothingIsSent() throws {
        try bob.configure("allow-clear = @example.org\n")
        let spellings = [
            "WHO@example.org", "WHO@example.org", "Name <WHO@example.org>", "\"WHO\"@Example.org",
            "\"A, B\" <WHO@example.org.>",
            "[x] WHO <WHO@example.org>", "WHO(x)@example.org", "team: WHO@example.org;", "WHO@@example.org",
            "<WHO@example.org",
            "WHO+x@example.org",
        ]
        let separators = [", ", ", ", "; ", ",\n ", "\nCc: ", "\nBcc: ", " ", ",\n", ": "]
        var random = Seeded(22)
        var outcomes = Set<Bool>()
        for round in 0..<2 * rounds {
            let people = ["alice", "mallory", "kim", "lu"].shuffled(using: &random).prefix(1 + random.below(3))
            let entries = people.map { spellings[random.below(spellings.count)].replacing("WHO", with: $0) }
            let list = entries.dropFirst().reduce(entries[0]) { $0 + separators[random.below(separators.count)] + $1 }
            // That line would be a sound field, named "team".
            if list.contains("\nteam") { continue }
            let draft = try put("To: \(list)\nSubject: Plans\n\nxyzzy\n", at: "\(bob.scratch.memory)/draft")
            let script = round % 2 == 0 ? "mayfly sendmail -t <\"$1\"" : "EDITOR=\"cp $1\" mayfly write alice --edit"
            let wasSent = try bob.shell(script, draft).status == 0
            outcomes.insert(wasSent)
            var reached: [Substring] = []
            for (arguments, mail) in try bob.takeSent() {
                let names = arguments.dropFirst(3).map { $0.prefix(while: \.isLetter) }
                #expect(!mail.text.contains("xyzzy") || Set(names).isDisjoint(with: ["alice", "mallory"]), "\(list)")
                reached += names
            }
            #expect(reached.sorted().map { String($0) } == (wasSent ? people.sorted() : []), "\(list)")
        }
        #expect(outcomes == [true, false])
    }
}
