import Support

/// Whom replies go to, what they look like, and the threads that they make.
@Suite struct ConversationTests {
    let bob: User

    init() throws {
        bob = try User("Bob", .none)
        try bob.run("init", "--name", "Bob", "--email", bob.address, "--email", "bob@work.example", "--no-passphrase")
        try bob.configure("allow-clear = *\nsent = ~/Maildir/.Sent\n")
    }

    func reply(to fields: String, _ options: String...) throws -> (to: [String], mail: String) {
        try bob.run(
            ["reply", try bob.receive("From: zed@example.net\n\(fields)\nHello.\n".bytes)] + options,
            input: "Yes.".bytes)
        let sent = try bob.takeOneSent()
        return (Array(sent.arguments.dropFirst(3)), sent.mail.text)
    }

    @Test func aReplyComesFromTheAddressThatWasWrittenTo() throws {
        let cases = [
            ("Cc: BOB@work.example\n", "bob@work.example"), ("To: bob+shop@example.org\n", "bob+shop@example.org"),
            ("To: all@example.net\nDelivered-To: bob@work.example\n", "bob@work.example"),
            ("To: eve@example.net\n", bob.address),
        ]
        for (fields, from) in cases { #expect(try reply(to: fields).mail.hasPrefix("From: Bob <\(from)>\n")) }
    }

    @Test func listsAndFollowupsAreHonoured() throws {
        let list = "To: all@example.net\nCc: kim@example.net\nList-Post: <mailto:all%2Bpost@example.net?subject=x>\n"
        let followed = list + "Mail-Followup-To: all@example.net, bob@example.org\n"
        #expect(try reply(to: followed).to == ["zed@example.net"])
        #expect(try reply(to: followed, "--all").to == ["all@example.net"])
        #expect(try reply(to: list, "--all").to == ["zed@example.net", "all@example.net", "kim@example.net"])
        #expect(try reply(to: list, "--list").to == ["all+post@example.net"])
        #expect(try bob.attempt("reply", "--list", try bob.receive(ordinary(fields: "List-Post: NO\n"))).status == 65)
    }

    @Test func aLongThreadKeepsItsRootAndASignatureComesLast() throws {
        try put("\u{FEFF}-- \r\nBob\r\nRoofer\r\n\r\n", at: "\(bob.home)/signature")
        try bob.configure("allow-clear = *\nsignature = ~/signature\n")
        let references = (1...40).map { "<\($0)@x>" }.joined(separator: ",")
        let mail = try reply(to: "Subject: AW: Re: Roof\nMessage-ID: <a$@b@x>\nReferences: \(references)\n").mail
        #expect(mail.contains("Subject: Re: Roof\nIn-Reply-To: <a$@b@x>\nReferences: <1@x>\n <22@x>\n"))
        #expect(mail.hasSuffix("> Hello.\n\n-- \nBob\nRoofer\n"))
        try Files.remove("\(bob.home)/signature")
        #expect(try bob.attempt("write", "zed@example.net", input: "Hello.".bytes).status == 78)
    }

    @Test func attachmentsHaveTheirTypesAndCharsets() throws {
        let files: [(String, Bytes, String)] = [
            ("a.txt", Bytes(repeating: 10, count: 9000) + "für".bytes, "text/plain; charset=utf-8"),
            ("b.txt", "caf".bytes + [0xE9], "text/plain; charset=windows-1252"),
            ("c.pdf", "%PDF-1.4\n".bytes, "application/pdf"),
            ("d.html", "<html>".bytes, "text/html; charset=us-ascii"), ("e.eml", ordinary(), "message/rfc822"),
        ]
        let options = try files.flatMap { ["--attach", try put($0.1, at: "\(bob.home)/\($0.0)")] }
        try bob.run(["write", "zed@example.net"] + options)
        let types = try bob.takeOneSent().mail.text.lines.filter { $0.hasPrefix("Content-Type: ") }
        #expect(types.dropFirst(2).map { String($0.dropFirst(14)) } == files.map(\.2))
    }

    @Test func threadsWithGnuPGHoldOnBothSides() throws {
        let carol = try User("Carol", .none)
        try carol.makeGPGKey()
        try bob.run("contact", "import", input: carol.gpgKey())
        for (number, fields) in ["Message-ID: <own@x>\n", ""].enumerated() {
            try bob.run("sendmail", "-t", input: bob.draft(to: carol, subject: "Roof \(number)", fields: fields))
            let outer = try #require(bob.takeOneSent().mail.text.firstMatch(of: /Message-ID: (.*)/)).1
            let answer =
                "From: \(carol.address)\nMessage-ID: <\(number)@c>\nIn-Reply-To: \(outer)\nSubject: Slates\n\nGood.\n"
            try bob.run("reply", try bob.receive(answer.bytes), input: "Yes.".bytes)
            #expect(
                try bob.takeOneSent().mail.text.contains(
                    "In-Reply-To: <\(number)@c>\nReferences: \(outer)\n <\(number)@c>\n"))
        }
        let rows = try bob.listing("--threads", "--folder", "INBOX")
        #expect(rows.map(\.depth.int) == [0, 1, 2, 0, 1, 2])
        #expect(rows.map(\.thread.string).distinct.count == 2)
        #expect(rows[2].parent.string == rows[1].id.string)
        #expect(try bob.run("list", "--threads").text.lines[2].hasSuffix("  └─>Re: Slates"))
    }
}
