import Support

/// OpenPGP data in attachments, in files, inside other such data, and twice over.
@Suite struct PGPLayerTests {
    let bob: User
    let carol: User
    let file: Bytes = [0x25, 0, 13, 10, 0xFF, 10]
    let entity = "Content-Type: text/plain\n\nNoon at the bridge.\n"

    init() throws {
        (bob, carol) = (try User("Bob"), try User("Carol", .none))
        try carol.makeGPGKey()
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        try bob.run("contact", "import", input: carol.gpgKey())
    }

    func encrypted(_ bytes: Bytes, _ options: String = "-se", to recipient: String? = nil) throws -> Bytes {
        try carol.gpg("--always-trust", options, "-r", recipient ?? bob.address, input: bytes).bytes
    }

    func attached(_ bytes: Bytes, as name: String) -> String {
        "Content-Type: application/octet-stream; name=\(name)\nContent-Transfer-Encoding: base64\n\n"
            + Base64.encode(bytes)
    }

    func mail(_ parts: String..., type: String = "mixed") -> Bytes { multipart(parts, type: type, from: carol.address) }
    func shown(_ mail: Bytes) throws -> String { try bob.run("view", input: mail).text }

    @Test func attachmentsOpenAndCountTowardsTheStatus() throws {
        let text = "\n" + (try encrypted("Noon.\n".bytes, "-sea").text)
        let binary = attached(try encrypted(file), as: "a.pdf.pgp")
        let whole = mail(text, binary, attached(try encrypted("nails".bytes, "-sea"), as: "b.txt.asc"))
        let view = Files.parent(of: try bob.run("open", input: whole).text.trimmed)
        #expect(try contents("\(view)/attachments/a.pdf") == file)
        #expect(try contents("\(view)/message.txt").text.hasPrefix("┃ verified"))
        #expect(try contents("\(view)/message.txt").text.contains("covers the file, but not its name"))
        #expect(try bob.opened(whole).text.hasSuffix("\n\nNoon.\n"))
        #expect(try bob.opened(mail("\nIn the clear.", binary)) == mail("\nIn the clear.", binary))
        try bob.receive(whole)
        #expect(try bob.run("search", "--json", "nails").json.items.count == 1)
        #expect(try !bob.run("open", "--stdout", "--from", "carol", input: mail(binary)).text.contains("filename"))
        #expect(try bob.status(of: mail(text, attached(encrypted(file, "-e"), as: "a.pgp"))) == "partial")
    }

    @Test func anAttachmentThatDoesNotOpenLeavesItsMailAsItWas() throws {
        let foreign = attached(try encrypted(file, to: carol.address), as: "backup.gpg")
        let ordinary = mail("\nFor your safe.", foreign)
        #expect(try bob.opened(ordinary) == ordinary)
        let text = try shown(mail("\n" + encrypted("Noon.\n".bytes, "-sea").text, foreign))
        #expect(text.hasPrefix("┃ partial"))
        #expect(text.contains("an attachment was not opened: no-key"))
        #expect(text.contains("attachment: backup.gpg"))
    }

    @Test func aBinaryFileGivesItsExactBytes() throws {
        #expect(try bob.opened(encrypted(file)) == file)
        #expect(try bob.opened(encrypted(file, "-ea")) == file)
        #expect(try bob.opened(carol.gpg("-s", input: file).bytes) == file)
        #expect(try bob.opened(encrypted(encrypted(file), "-e")) == file)
        let text = try shown(encrypted("Noon.\n".bytes))
        #expect(text.hasPrefix("┃ verified"))
        #expect(text.hasSuffix("\nNoon.\n"))
        #expect(try bob.status(of: encrypted(file, to: carol.address)) == "no-key")
        #expect(try bob.status(of: Bytes(encrypted(file).dropLast(2))) == "damaged")
    }

    @Test func theInnermostSignatureDecides() throws {
        func wrapped(_ entity: String, signed: Bool = false) throws -> Bytes {
            try carol.pgpMIME(entity, to: bob.address, signed: signed)
        }
        let signed = try wrapped(entity, signed: true)
        let cases: [(Bytes, String)] = [
            (try wrapped(signed.asEntity), "verified"),
            (try wrapped("Content-Type: message/rfc822\n\n" + signed.text), "verified"),
            (try wrapped("\n" + carol.gpg("--clearsign", input: "Noon at the bridge.\n".bytes).text), "verified"),
            (try wrapped(mail(signed.asEntity, "\nA footer.").asEntity), "partial"),
            (try wrapped("From: bob@example.org\n" + signed.asEntity), "mismatch"),
            // Carol may have signed a ciphertext that she could not read.
            (try wrapped(wrapped(entity).asEntity, signed: true), "unsigned"),
        ]
        for (mail, status) in cases {
            let text = try shown(mail)
            #expect(text.hasPrefix("┃ \(status)"), "\(text)")
            #expect(text.contains("Noon at the bridge."), "\(text)")
            #expect(!text.contains("BEGIN PGP"), "\(text)")
        }
        #expect(try shown(cases[3].0).contains("anyone may have written it\nFrom: "))
    }

    @Test func aSignatureAroundACiphertextVouchesForNoFieldOfIt() throws {
        let inner = try carol.pgpMIME(entity, to: bob.address)
        let outer = try carol.pgpMIME("Subject: Pay\n" + inner.asEntity, to: bob.address)
        #expect(try shown(outer).contains("Unsigned subject: Pay"))
    }

    @Test func whatAContactQuotesStaysAsTheySignedIt() throws {
        let quoting = "\nIs this yours?\n" + (try encrypted("Noon.\n".bytes, "-ea").text)
        let text = try shown(carol.pgpMIME(quoting, to: bob.address))
        #expect(text.hasPrefix("┃ verified"))
        #expect(!text.contains("Noon."))
    }

    @Test func nestingIsLimitedAndWhatStaysClosedIsTold() throws {
        let deep = try (1...5).reduce("Noon.\n".bytes) { inner, _ in try encrypted(inner, "-ea") }
        let text = try shown(ordinary(deep.text))
        #expect(text.contains("past the limit of 4 OpenPGP messages"))
        #expect(!text.contains("Noon."))
        let foreign = try shown(ordinary(encrypted(encrypted(file, "-ea", to: carol.address), "-ea").text))
        #expect(foreign.contains("the message inside it was not opened: no-key"))
        #expect(foreign.contains("BEGIN PGP MESSAGE"))
    }

    @Test func forgettingASubkeyNamesMailWhoseInnerLayerNeedsIt() throws {
        let inner = try encrypted("Noon.\n".bytes, "-ea")
        try bob.run("key", "rotate")
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        let path = try bob.receive(ordinary(encrypted(inner, "-ea").text))
        let old = try #require(try bob.run("key", "show", "--json").json.subkeys.items[0].fingerprint.string)
        #expect(try bob.attempt("key", "forget", old).text.contains(path))
    }

    @Test func theIndexHoldsNeitherAClosedFileNorAClearAnswerBesideAnOpenOne() throws {
        let letterID = try #require(try bob.letter(to: bob).text.lines.first { $0.hasPrefix("Message-ID: ") })
        let answer = mail("\n> Noon.", attached(try encrypted(file), as: "a.pgp"))
        try bob.receive("In-Reply-To: \(letterID.words[1])\n".bytes + answer)
        try bob.receive(mail(attached(encrypted(file, to: carol.address), as: "a.pgp")))
        // Only a file that has been still for a while is indexed.
        Clock.sleep(milliseconds: 100)
        #expect(try bob.run("index", "--json").json.live.int == 2)
    }

    @Test func armorNamesACharsetThatNobodySigned() throws {
        func labelled(_ options: String) throws -> String {
            let armor = try encrypted([0xF0, 0xD2, 0xC9], options).text
            return "Content-Type: text/plain; charset=iso-8859-1\n\n"
                + armor.replacing("MESSAGE-----\n\n", with: "MESSAGE-----\nCharset: KOI8-R\n\n")
        }
        #expect(try shown(mail(labelled("-ea"))).hasSuffix("\n\nПри\n"))
        #expect(try shown(mail(labelled("-sea"))).hasSuffix("which is NOT signed\n\nПри\n"))
    }

    @Test func aTwinGoesOnlyIfItHasTheSameWords() throws {
        let clear = try carol.gpg("--clearsign", input: "Pay 100 & go.\n-- \nCarol\n".bytes).text
        let same = clear.replacing("&", with: "&amp;").replacing("\n", with: "<br>").replacing(" g", with: "&nbsp;g")
        let twins = [
            (same, "verified"), ("<p>Pay 100 &amp; go.<p>-- <br>Carol", "verified"),
            (same.replacing("Pay 100", with: "Pay 900"), "partial"), (same + "Pay Mallory.", "partial"),
        ]
        for (html, status) in twins {
            let twinned = mail("\n" + clear, "Content-Type: text/html\n\n" + html, type: "alternative")
            let text = try shown(twinned)
            #expect(text.hasPrefix("┃ \(status)"), "\(text)")
            #expect(text.contains("the rest is NOT signed") == (status == "partial"), "\(text)")
            if status == "verified" { #expect(try !bob.opened(twinned).text.contains("text/html")) }
        }
    }

    @Test func anAutocryptKeyIsFoundUnderEveryLayer() throws {
        let dave = try User("Dave", .none)
        try dave.makeGPGKey()
        let field = "Autocrypt: addr=\(dave.address); keydata=\(Base64.encode(try dave.gpg("--export").bytes))\n"
        let inner = try carol.pgpMIME(field + entity, to: bob.address, signed: false)
        let outer = try carol.pgpMIME(inner.asEntity, to: bob.address, signed: false)
        #expect(try bob.run("contact", "import", input: outer).text.contains("Dave"))
    }
}
