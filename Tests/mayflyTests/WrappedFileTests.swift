import Support

/// winmail.dat and S/MIME.
@Suite struct WrappedFileTests {
    let bob: User

    init() throws { bob = try User("Bob") }

    func shown(_ parts: String...) throws -> String { try bob.run("view", input: multipart(parts)).text }

    func attachments(_ part: String) throws -> [String: String] {
        let view = Files.parent(of: try bob.run("open", input: multipart([part])).text.trimmed)
        let paths = files(under: "\(view)/attachments").filter {
            !["winmail.dat", "smime.p7m"].contains(Files.name(of: $0))
        }
        return Dictionary(uniqueKeysWithValues: try paths.map { (Files.name(of: $0), try contents($0).text) })
    }

    /// What OpenSSL makes of some content, as a part.
    func smime(_ content: String, _ options: String, type: String = "application/pkcs7-mime") throws -> String {
        let script = """
            [ -e z.pem ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=Z \
                -keyout z.pem -out z.crt </dev/null
            openssl cms -binary -outform DER $1
            """
        let file = try bob.shell(script, options, input: content.bytes).checked().bytes
        return "Content-Type: \(type)\nContent-Transfer-Encoding: base64\n\n\(Base64.encode(file))"
    }

    let signing = "-sign -nodetach -signer z.crt -inkey z.pem"

    @Test func filesComeOutUnderSafeLongNames() throws {
        let inner = Winmail.stream(Winmail.file("inner.txt".bytes, "nails".bytes))
        let stream = Winmail.stream(
            Winmail.codePage(1251), Winmail.file("EMPTY".bytes, [], Winmail.text(0x3707, "empty")),
            Winmail.file("QUOTE~1.TXT".bytes, "slates".bytes, Winmail.text(0x3707, "Quote for the 🏠.txt")),
            Winmail.file([0xCF, 0xF0, 0xE8], "a".bytes), Winmail.file("../../.ssh".bytes, "b".bytes),
            Winmail.file("Fw".bytes, [], Winmail.property(0x3701_000D, Bytes(zeros: 16) + inner)))
        let part = Winmail.part(stream, type: "application/octet-stream")
        let expected = [
            "empty": "", "Quote for the 🏠.txt": "slates", "При": "a", "_.._.ssh": "b", "inner.txt": "nails",
            "Fw": inner.text,
        ]
        #expect(try attachments(part) == expected)
        try bob.receive(multipart([part]))
        #expect(try bob.run("search", "--json", "nails").json.items.count == 1)
    }

    @Test func eachFormOfBodyIsShown() throws {
        let rtf = #"""
            {\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset128 Mincho;}}{\*\generator Word}
            Caf\'e9 \u8364?4\par {\f1 \'89\'ae}\'e9 \{a\}{\pict\bin2 }}}}
            """#
        let wrapped = #"{\rtf1\fromhtml1{\*\htmltag64 <p>}\htmlrtf only RTF\htmlrtf0 Fish {\*\htmltag84 &amp;} chips}"#
        let page = Winmail.property(0x1013_0102, "<b>".bytes + [0xF0, 0xD2, 0xC9])
        let pageCharset = Winmail.number(UInt32(0x3FDE_0003)) + Winmail.number(UInt32(20866))
        let bodies = [
            (Winmail.message(Winmail.rtf(rtf)), "Café €4\n屋é {a}"),
            (Winmail.message(Winmail.rtf(wrapped)), "Fish & chips"), (Winmail.message(page, pageCharset), "При"),
            (Winmail.attribute(0x2_800C, [0x80, 0x34, 0]), "€4"),
            (
                Winmail.message(
                    Winmail.text(0x37, String(repeating: "Roof ", count: 20)), Winmail.text(0x1000, "Slates")), "Slates"
            ),
        ]
        for (attribute, text) in bodies {
            let output = try shown(Winmail.part(Winmail.stream(attribute)))
            #expect(output.contains("┃ unpacked from a winmail.dat\n\n\(text)\n\n┃ attachment: "), "\(output)")
        }
        let repeated = Winmail.part(Winmail.stream(Winmail.message(Winmail.text(0x1000, "On\r\nMonday."))))
        #expect(try shown("\nOn Monday.", repeated).ranges(of: "Monday").count == 1)
    }

    @Test func aMeetingRequestIsAnInvitation() throws {
        let start = Winmail.number(UInt32(0x0060_0040)) + Winmail.number((1_800_000_000 + 11_644_473_600) * 10_000_000)
        let request = Winmail.message(
            Winmail.text(0x1A, "IPM.Schedule.Meeting.Request"), Winmail.text(0x37, "Roof"), start)
        let text = try shown(Winmail.part(Winmail.stream(request)))
        #expect(text.contains("┃ an invitation\n\nWhat: Roof\nWhen: Fri 2027-01-15 08:00 UTC\n"))
    }

    @Test func damageCostsOnlyWhatIsDamagedAndIsTold() throws {
        let file = Winmail.file("a.txt".bytes, "slates".bytes)
        let boastful = Winmail.number(UInt32(28)) + Winmail.number(UInt32(1 << 19)) + "LZFu".bytes + Bytes(zeros: 20)
        let streams = [
            Winmail.stream(Winmail.message(Winmail.property(0x1234_0999, [1])), file),
            Winmail.stream(Winmail.message(Winmail.property(0x1009_0102, boastful)), file),
            Winmail.stream(file, Bytes(file.prefix(12))),
            Winmail.stream(Winmail.file("lost".bytes, [], Winmail.property(0x1234_0999, [1])), file),
        ]
        for stream in streams {
            let text = try shown(Winmail.part(stream))
            #expect(text.contains("which has more\n┃ attachment: a.txt (text/plain, 6 bytes)\n┃ attachment: winmail"))
        }
    }

    @Test func signedTextIsShownAndFoundWithNoClaim() throws {
        let entity = "Content-Type: text/plain; charset=utf-8\r\n\r\nThe slates come.\r\n"
        let forms = [
            try smime(entity, signing), try smime(entity, signing + " -stream", type: "application/x-pkcs7-mime"),
            try smime(entity, signing, type: "application/octet-stream; name=smime.p7m"),
        ]
        for part in forms {
            let text = try shown(part)
            #expect(text.hasPrefix("┃ plain: "))
            #expect(text.contains("whose signature mayfly does not check\n\nThe slates come.\n"))
        }
        try bob.receive(multipart([forms[1]]))
        #expect(try bob.run("search", "--json", "slates").json.items.count == 1)
        let contract = try smime("%PDF-1.4", signing, type: "application/pkcs7-mime; name=a.pdf.p7m")
        #expect(try attachments(contract)["a.pdf"] == "%PDF-1.4")
    }

    @Test func whatCannotBeReadSaysSo() throws {
        let text = try shown(
            try smime("\nsecret", "-encrypt -aes128 z.crt"), "Content-Type: application/pkcs7-mime\n\nx")
        #expect(text.contains("is encrypted with S/MIME, which mayfly cannot open\n┃ attachment: "))
        #expect(text.contains("is S/MIME that mayfly cannot read\n┃ attachment: "))
    }

    @Test func nestingAndNumberAreLimited() throws {
        let nested = (1...5).reduce("core".bytes) { Winmail.stream(Winmail.file("level\($1)".bytes, $0)) }
        let deep = try shown(Winmail.part(nested))
        #expect(deep.contains("limit of 4 wrappings, one inside another, so it is not unpacked\n┃ attachment: level2"))
        let many = multipart(Array(repeating: Winmail.part(Winmail.stream()), count: 17))
        #expect(try bob.run("view", input: many).text.ranges(of: "limit of 16 wrapped files").count == 1)
    }

    @Test func aLetterIsKeptUntilTheWrappedFileItselfIsOpened() throws {
        let part = Winmail.part(Winmail.stream(Winmail.message(Winmail.text(0x1000, "Noon."))))
        let draft = multipart([part], from: bob.address)
        let path = try bob.receive(try bob.run("seal", "--burn", "--to", bob.address, input: draft).bytes)
        let outcome = try bob.run("view", "--yes", path)
        #expect(outcome.text.contains("Noon."))
        #expect(outcome.errors.contains("1 attachment of it was not opened"))
        #expect(bob.mailFiles.count == 1)
    }

    @Test func aFailedWorkerLeavesTheFileAndTeachesTheIndexNothing() throws {
        let mail = multipart([Winmail.part(Winmail.stream(Winmail.file("a.txt".bytes, "slates".bytes)))])
        let path = try bob.receive(mail)
        try bob.copyInstallation()
        let standIn = try put(ParserTests.StandIn.answeringJunk.script, at: "\(bob.home)/bin/mayfly-formats")
        try Files.setPermissions(standIn, 0o700)
        let text = try bob.shell("mayfly view \"$1\"", path).checked().text
        #expect(text.contains("could not be unpacked\n┃ attachment: winmail.dat"))
        // Only a file that has been still for a while is indexed.
        try bob.shell("sleep 0.1; mayfly index").checked()
        #expect(try bob.run("search", "--json", "slates").json.items.count == 1)
    }
}
