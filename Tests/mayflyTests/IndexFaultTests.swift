import Support

/// The index is only a cache: whatever becomes of it or of the maildir, a listing is what it would be without.
@Suite struct IndexFaultTests {
    static let words = "lantern Lanterns candle Straße STRASSE é 東京駅の改札でお会いしましょう a1 inv20250117x bob@example.org x-ray"
        .words
    static let folders = ["", "/.Old", "/Work/2025"]

    let bob: User
    var cache: String { "\(bob.home)/.cache/mayfly" }

    init() throws { bob = try User("Bob") }

    func requireSame(_ arguments: [String], _ note: String = "") throws {
        let command = arguments + ["--json"]
        let (indexed, scanned) = (try bob.attempt(command), try bob.withoutIndex(command))
        try #require(indexed.text == scanned.text, "\(arguments) \(note)")
        try #require(indexed.status == scanned.status, "\(arguments) \(note)")
    }

    func mail(_ random: inout Seeded) -> Bytes {
        func say(_ count: Int) -> String {
            (0..<count).map { _ in Self.words.randomElement(using: &random)! }.joined(
                separator: random.below(4) == 0 ? "" : " ")
        }
        let (text, subject) = (say(6), say(2))
        var fields =
            "Date: \(1 + random.below(3)) Jan \(2023 + random.below(3)) 10:00:00 +0000\nMessage-ID: <\(random.below(12))@x>\n"
        if random.below(2) == 0 { fields += "In-Reply-To: <\(random.below(14))@x>\n" }
        let ancestors = (0..<random.below(5)).map { _ in "<\(random.below(14))@x>" }
        if !ancestors.isEmpty { fields += "References: \(ancestors.joined(separator: " "))\n" }
        guard random.below(3) == 0 else { return ordinary(text, subject: subject, fields: fields) }
        return fields.bytes
            + multipart(["\n" + say(2), "Content-Type: text/html; name=\"\(say(1))\"\n\n<b>\(text)</b>"])
    }

    func query(_ random: inout Seeded, depth: Int = 0) throws -> String {
        let word = Array(Self.words.randomElement(using: &random)! + " " + Self.words.randomElement(using: &random)!)
        let part = String(word.dropFirst(random.below(4)).prefix(1 + random.below(random.below(2) == 0 ? 6 : 16)))
        switch random.below(depth < 2 ? 9 : 6) {
        case 0, 1, 2: return "\"\(part)\""
        case 3: return "\(["subject", "body", "attachment", "to"][random.below(4)]):\"\(part)\""
        case 4:
            return "is:unread is:flagged folder:Old folder:INBOX date:2024.. date:2023-01-02 status:archived".words[
                random.below(7)]
        case 5:
            return "thread:" + (try bob.listing().randomElement(using: &random)?.thread.string ?? "0000000000000000")
        case 6: return "not \(try query(&random, depth: depth + 1))"
        default:
            return
                "(\(try query(&random, depth: depth + 1)) \(["and", "or"][random.below(2)]) \(try query(&random, depth: depth + 1)))"
        }
    }

    func change(_ random: inout Seeded) throws {
        let folder = bob.maildir + Self.folders[random.below(3)]
        for part in ["new", "cur"] { try Files.makeFolder("\(folder)/\(part)") }
        let flags = [":2,", ":2,S", ":2,FS", ",U=7:2,S"][random.below(4)]
        let fresh = "\(folder)/cur/\(1_700_000_000 + random.below(6)).\(random.bytes(4).hex)\(flags)"
        guard let old = bob.mailFiles.randomElement(using: &random), random.below(2) == 0 else {
            let command = [["filter"], ["filter"], ["seal", "--keep", "--to", "bob"], ["seal", "--to", "bob"], []][
                random.below(5)]
            let plain = mail(&random)
            try put(command.isEmpty ? plain : try bob.run(command, input: plain).bytes, at: fresh)
            return
        }
        switch random.below(6) {
        case 0: try Files.remove(old)
        case 1: try put(mail(&random), at: old)
        case 2: try bob.shell("ln \"$1\" \"$2\"", old, fresh).checked()
        case 3: try bob.shell("cat >\"$1\"; mayfly index", old, input: mail(&random)).checked()
        default:
            try Files.replace("\(folder)/cur/\(Files.name(of: old).prefix { !":,".contains($0) })\(flags)", with: old)
        }
    }

    @Test(arguments: 0..<(isLongRun ? 60 : 1)) func itAgreesWithThePlainScan(seed: Int) throws {
        var random = Seeded(seed)
        for _ in 0..<10 { try change(&random) }
        for step in 0..<25 {
            try change(&random)
            if random.below(2) == 0 { Clock.sleep(milliseconds: 25) }
            let options = [[], ["--sort", "date"], ["--limit", "3"], ["--sort", "date", "--limit", "2"]][
                random.below(4)]
            try requireSame(["list", "--query", try query(&random)] + options, "step \(step)")
        }
        #expect(files(under: cache).count == 1)
    }

    @Test func referencesThatEndWhereTheyBeganKeepTheirMiddle() throws {
        try bob.receive(ordinary(fields: "Message-ID: <a@x>\n"))
        try bob.receive(ordinary(fields: "Message-ID: <b@x>\nReferences: <gone@x> <a@x> <gone@x>\n"))
        try bob.run("index")
        #expect(Set(try bob.listing().map(\.thread.string)).count == 1)
        try requireSame(["list"])
    }

    @Test(arguments: [false, true]) func aWordThatAFileHasLostIsFoundNoMore(wasLiveBetween: Bool) throws {
        let path = try bob.receive(ordinary("A lantern."))
        try bob.run("index")
        let live = wasLiveBetween ? [ordinary("A lamp.", fields: "X-Mayfly: must-burn\n")] : []
        for mail in live + [ordinary("A candle.")] {
            try bob.shell("cat >\"$1\"; mayfly index", path, input: mail).checked()
        }
        #expect(try bob.run("search", "candle", "--json").json.items.count == 1)
        #expect(try bob.attempt(["search", "lantern"]).text == "")
    }

    @Test func anAddressThatTheFieldSpellsOtherwiseIsNoWordOfTheMail() throws {
        try bob.receive("From: \"lan\\tern\"@example.net\n\nA candle.\n".bytes)
        try bob.run("index")
        #expect(try bob.listing("--from", "lantern@example.net").count == 1)
        #expect(try bob.attempt(["search", "lantern"]).text == "")
    }

    @Test(slow) func aListingTooLongToFetchAtOnceAgreesToo() throws {
        var random = Seeded(3)
        for number in 0..<4500 {
            let fields = "Date: \(1 + random.below(28)) Jan 2025 10:00:00 +0000\n"
            try put(ordinary(fields: fields), at: "\(bob.maildir)/cur/\(1_700_000_000 + number / 7).\(number):2,")
        }
        for order in ["arrival", "date"] { try requireSame(["search", "lantern", "--sort", order, "--limit", "700"]) }
        try requireSame(["list", "--sort", "date", "--unread"])
    }

    @Test(arguments: [
        "rm $f", "truncate -s 0 $f", "truncate -s -100 $f", "truncate -s 20000 $f", "echo junk >>$f",
        "echo junk >$f-journal",
        "rm $f; mkdir $f", "echo x | dd of=$f conv=notrunc", "cp old $f",
        "for n in $(seq 1 2 30); do echo x | dd of=$f bs=4124 seek=$n conv=notrunc; done",
    ])
    func damageChangesNoResult(script: String) throws {
        try bob.receive(ordinary())
        try bob.shell("mayfly index; cp .cache/mayfly/*.db old").checked()
        try bob.receive(ordinary(subject: "Another"))
        try bob.shell("mayfly index; f=$(echo .cache/mayfly/*.db); \(script)").checked()
        #expect(try bob.run("search", "lantern").errors == "")
        try requireSame(["search", "lantern"])
        guard !script.contains("mkdir") else { return }
        #expect(try bob.run("index", "--json").json.live.int == 0)
    }

    @Test(arguments: ["signal=KILL", "error=ENOSPC", "error=EIO"]) func aFaultAtAnyWriteChangesNoResult(fault: String)
        throws
    {
        let first = try bob.receive(ordinary())
        try bob.receive(bob.letter(to: bob, "A lantern.", options: "--keep"))
        try bob.shell("mayfly index; cp -r .cache built; mv \"$1\" Maildir/cur", first).checked()
        try bob.receive(ordinary(subject: "Another"))
        let expected = try bob.withoutIndex(["search", "lantern"]).text
        for start in ["rm -rf .cache", "rm -rf .cache; cp -r built .cache"] {
            let strace = "\(start); strace -f -qq --seccomp-bpf -o trace -e trace=pwrite64"
            let count =
                Int(try bob.shell("\(strace) mayfly search lantern >/dev/null; grep -c pwrite64 trace").text.trimmed)
                ?? 0
            try #require(count > 20)
            for write in stride(from: 1, through: count, by: isLongRun ? 1 : 41) {
                let struck = try bob.shell(
                    "\(strace.replacing("--seccomp-bpf", with: "")) -e inject=pwrite64:\(fault):when=\(write) mayfly search lantern"
                )
                if fault != "signal=KILL" { #expect(struck.text == expected, "write \(write)") }
                #expect(try bob.run("search", "lantern").text == expected, "write \(write)")
            }
        }
    }

    @Test func deliveryNeverTouchesIt() throws {
        try bob.receive(ordinary())
        try bob.run("index")
        let trace = try bob.shell("strace -f -qq -e trace=file mayfly deliver", input: bob.letter(to: bob)).checked()
        #expect(!trace.errors.contains(cache))
    }
}
