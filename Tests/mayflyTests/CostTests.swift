import Support

/// Work is counted in instructions and memory in resident pages, so a busy machine changes neither.
@Suite struct CostTests {
    /// A mail in which `unit` is repeated between `before` and `after`.
    struct Shape: CustomTestStringConvertible {
        let before: String
        let unit: String
        let after: String

        var testDescription: String { (before.suffix(50) + "|" + unit).debugDescription }

        func mail(size: Int) -> Bytes {
            (before + String(repeating: unit, count: size / unit.utf8.count) + after).bytes
        }
    }

    static let shapes: [Shape] = {
        let inFields = [
            "a,", "a@b,", "N <a@b>,", "a:", "(", "(a)", "\"", "<", "a.", "@", " ", "=?", "=?a?q?x ",
            "=?utf-8?b?YQ==?= ",
            "\u{301}\u{323}", "🇩🇪", "é@é.é,", "\n x", "<a@b> ",
        ]
        let fields = [
            "From: (c) ", "From: a@b\nTo: ", "From: a@b\nSubject: ", "From: a@b\nReferences: ", "From: a@b\nDate: ",
        ]
        let headers = ["To: a@b\n", "From: a@b\n", "a: b\n", "junk\n", "Content-Type: a/b\n", "Subject: =?a?q?x?=\n"]
        let types = ["text/plain", "text/html", "text/plain; format=flowed", "text/plain; charset=euc-jp"]
        let inBodies = [
            "\n", " ", "a", "> ", "a \n", "\u{301}\u{323}", "🇩🇪", "\t", "<p>a <b>b</b></p>\n", "<", "<!--", "<style>",
            "&a",
            "-----BEGIN ", "-----BEGIN MAYFLY MESSAGE-----\n", "-----BEGIN PGP SIGNED MESSAGE-----\n",
            "-----BEGIN PGP MESSAGE-----\n\nAAAA\n", "┃",
        ]
        let parts = [
            "--b\n\na\n", "--b\nContent-Type: a/b; name=x\n\n\n",
            "--b\nContent-Type: message/rfc822; name=x\n\nTo: a@b\n\na\n",
            "--c\n", "To: a@b\n", "a: b\n", "--b\nContent-Type: text/plain; charset=koi8-r\n\n\u{E9}\n",
        ]
        var shapes = fields.flatMap { field in inFields.map { Shape(before: field, unit: $0, after: "\n\nb\n") } }
        shapes += headers.map { Shape(before: "From: a@b\n", unit: $0, after: "\nb\n") }
        shapes += ["Content-Type: ", "Content-Transfer-Encoding: ", "Cc: "].map {
            Shape(before: "From: a@b\n" + $0, unit: "\u{301}\u{323}", after: "\n\nb\n")
        }
        for type in types {
            shapes += inBodies.map { Shape(before: "From: a@b\nContent-Type: \(type)\n\n", unit: $0, after: "b\n") }
        }
        for encoding in ["x-uuencode", "quoted-printable", "base64"] {
            let header = "From: a@b\nContent-Transfer-Encoding: \(encoding)\n\n"
            shapes += ["begin ", "=", " ", "\n"].map { Shape(before: header, unit: $0, after: "b\n") }
        }
        for type in ["mixed", "alternative"] {
            let header = "From: a@b\nContent-Type: multipart/\(type); boundary=b\n\n--b\n\n"
            shapes += parts.map { Shape(before: header, unit: $0, after: "--b--\n") }
        }
        return shapes
    }()

    /// These run all that looks at a stranger's mail.
    static let commands = [
        "filter <$1", "list", "reply --all --clear --cc kim@example.org $1 <answer", "search zzz", "view $1",
    ]

    @Test(slow, arguments: shapes) func tenTimesTheInputIsAtMostTenTimesTheWork(shape: Shape) throws {
        let bob = try User("Bob")
        bob.environment["MAYFLY_TRANSPORT"] = "/bin/cat >/dev/null #"
        try bob.configure("sent = no")
        try put("Yes.\n", at: "\(bob.home)/answer")
        let valgrind = try #require(Subprocess.locate("valgrind.bin") ?? Subprocess.locate("valgrind"))
        // valgrind cannot read Swift's debugging information.
        let stripped = "\(bob.home)/bin/mayfly"
        try bob.copyInstallation()
        try bob.shell("strip \"$1\"", stripped).checked()
        func instructions(size: Int) throws -> [Int] {
            let path = try put(shape.mail(size: size), at: "\(bob.maildir)/cur/1:2,RS")
            return try Self.commands.map { command in
                // Only mayfly is counted. Its workers have a time limit.
                let counter =
                    "PATH=$HOME/bin \(valgrind) --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null"
                let outcome = try bob.shell("\(counter) \"$2\" \(command) >/dev/null", path, stripped)
                let report = outcome.errors
                // A command that fails at once would cost little.
                #expect(
                    outcome.status == 0,
                    "\(command): \(report.lines.filter { $0.hasPrefix("mayfly") })")
                let count = try #require(report.lines.first { $0.contains("refs:") }, "\(report)")
                return try #require(Int(count.drop { $0 != ":" }.filter(\.isNumber)))
            }
        }
        // Large enough for anything quadratic to dwarf the start-up, which both counts hold.
        // GMime is quadratic in broken encoded words, and at the full size would come near its worker's time limit.
        let size = shape.unit == "=?a?q?x " ? 4_000 : 10_000
        let (small, large) = (try instructions(size: size), try instructions(size: 10 * size))
        for (index, command) in Self.commands.enumerated() { #expect(large[index] <= 11 * small[index], "\(command)") }
    }

    static let size = isLongRun ? 250 << 20 : 64 << 20

    func residentBytes(_ user: User, _ command: String) throws -> Int {
        let report = try user.shell("/usr/bin/time -f %M mayfly \(command) >/dev/null").checked(command).errors
        return try #require(Int(report.trimmed.lines.last ?? "")) << 10
    }

    @Test(
        arguments: [("text/plain", "7bit", "Noon at the bridge.")]
            + (isLongRun ? [("text/html", "quoted-printable", "<p>Caf=C3=A9</p>")] : []))
    func aLargeMailIsHeldOnlyOnce(type: String, encoding: String, line: String) throws {
        let bob = try User("Bob")
        let header = "From: a@example.net\nContent-Type: \(type)\nContent-Transfer-Encoding: \(encoding)\n"
        try bob.shell("{ echo \"$1\"; yes \"$2\" | head -c \(Self.size); } | mayfly deliver", header, line).checked()
        for command in ["search zzz", "view Maildir/*/*", "mount --with 'true {}'"] {
            #expect(try residentBytes(bob, command) < Self.size * 7 / 4, "\(command)")
        }
        #expect(try residentBytes(bob, "open --stdout Maildir/*/*") < 32_000_000)
    }

    @Test(slow, arguments: ["alice", "carol"]) func anAttachmentStreams(recipient: String) throws {
        let bob = try Circle().bob
        bob.environment["MAYFLY_TRANSPORT"] = "cat >/dev/null; :"
        try bob.shell("head -c \(70 << 20) /dev/zero >large").checked()
        #expect(try residentBytes(bob, "write \(recipient) --attach large") < 64_000_000)
    }
}
