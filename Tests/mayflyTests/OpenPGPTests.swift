import Support

@Suite struct OpenPGPTests {
    let bob: User
    /// She uses GnuPG, and not mayfly.
    let carol: User
    let entity =
        "Content-Type: text/plain; protected-headers=v1\nSubject: =?utf-8?q?Hemligt_=C3=A5?=\n\nNoon at the bridge.\n"

    init() throws {
        (bob, carol) = (try User("Bob"), try User("Carol", .none))
        try carol.makeGPGKey()
        try carol.gpg("--import", input: bob.run("key", "export").bytes)
        try bob.run("contact", "import", input: carol.gpgKey())
    }

    func armor(in mail: Bytes) -> Bytes {
        Armor("PGP MESSAGE").blocks(in: mail[...]).first.map { Bytes(mail[$0.range]) + [10] } ?? []
    }

    @Test(arguments: [("ed25519", "cv25519"), ("rsa2048", "rsa2048"), ("nistp384", "nistp384")])
    func gnupgSequoiaAndRNPOpenAndVerifyOurMail(primary: String, subkey: String) throws {
        let dave = try User("Dave", .none)
        try dave.makeGPGKey(primary: primary, subkey: subkey)
        try bob.run("contact", "import", input: dave.gpgKey())
        let sealed = try bob.run("seal", input: bob.draft(to: dave))
        #expect(sealed.errors.contains("cannot burn"))
        #expect(!sealed.text.contains("Plans"))
        #expect(sealed.text.contains("multipart/encrypted"))
        #expect(try bob.attempt("seal", "--require-ticket", input: bob.draft(to: dave)).status == 67)
        try put(armor(in: sealed.bytes), at: "\(dave.home)/mail.asc")
        try put(dave.gpg("--export-secret-keys").bytes, at: "\(dave.home)/secret")
        try dave.gpg("--import", put(bob.run("key", "export").bytes, at: "\(dave.home)/bob.asc"))
        let readers = [
            ("gpg --batch -d mail.asc", "Good signature"),
            ("sq decrypt --recipient-key secret --signer-cert bob.asc mail.asc", "1 good signature"),
            (
                "mkdir r; for key in secret bob.asc; do rnpkeys --homedir r --import $key >&2; done; rnp --homedir r -d mail.asc --output -",
                "Good signature"
            ),
        ]
        // A key that GnuPG 2.5 makes asks for OCB, which Sequoia does not read.
        for (script, verdict) in readers where chosenGnuPG == nil || !script.hasPrefix("sq") {
            let outcome = try dave.shell(script).checked(script)
            #expect(outcome.errors.contains(verdict), "\(outcome)")
            #expect(
                ["protected-headers", "Subject: Plans\r\n", "Noon"].allSatisfy(outcome.text.contains), "\(outcome)")
        }
    }

    @Test func sendmailSplitsMixedRecipientsAndSealDoesNot() throws {
        let alice = try User("Alice")
        try alice.meet(bob)
        let draft = bob.draft(to: alice, fields: "Cc: \(carol.address)\n")
        try bob.run("sendmail", "-t", input: draft)
        #expect(try bob.takeSent().map { $0.mail.text.contains("multipart/encrypted") } == [false, true])
        let blind = try bob.run("seal", input: bob.draft(to: alice, fields: "Bcc: \(carol.address)\n")).bytes
        #expect(
            try carol.gpg("--list-only", "--list-packets", input: armor(in: blind)).text.contains(
                "keyid 0000000000000000"))
        let sealed = try bob.run("seal", input: draft)
        #expect(sealed.errors.contains("all recipients get PGP/MIME"))
        #expect(try alice.status(of: sealed.bytes) == "verified")
        #expect(try carol.gpg("-d", input: armor(in: sealed.bytes)).text.contains("Noon"))
    }

    @Test func encryptedMailOpensInsideArchivesAndAfterMangling() throws {
        let mail = try carol.pgpMIME(entity, to: bob.address)
        let base64 =
            "Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\n"
            + Base64.encode(armor(in: mail))
        let inline = armor(in: mail).text.replacing("=", with: "=3D").replacing("\n\n", with: "\n=C2=A0\n")
        let twins = [
            "Content-Transfer-Encoding: quoted-printable\n\n\(inline)",
            "Content-Type: text/html\n\n" + armor(in: mail).text.replacing("\n", with: "<br>"),
        ]
        let cases: [(Bytes, String)] = [
            (mail, "verified"),
            (
                multipart(
                    ["\n", "Content-Type: application/pgp-encrypted\n\nVersion: 1", base64], from: carol.address),
                "verified"
            ),
            (multipart(twins, type: "alternative", from: carol.address), "verified"),
            (multipart(["\nfooter", mail.asEntity], from: carol.address), "partial"),
            (mail.replacing("From: carol", "From: bob"), "mismatch"),
            (try carol.pgpMIME(entity, to: bob.address, signed: false), "unsigned"),
        ]
        for (mail, status) in cases {
            let path = try bob.receive(mail)
            #expect(try bob.attempt("verify", path).text.hasPrefix(status), "\(mail.text)")
            #expect(try bob.run("view", path).text.contains("Noon at the bridge."), "\(mail.text)")
        }
        #expect(try bob.listing().last?.subject.string == "Hemligt å")
        #expect(files(under: bob.home, holding: "Noon").isEmpty)
        #expect(
            try leavesNoGnuPG())
    }

    @Test func onlyWhatIsSignedIsShownAsSigned() throws {
        let signed = "Content-Type:\n text/plain\n\nNoon at the bridge.\n\n"
        let signature = try carol.gpg("--armor", "--detach-sign", input: signed.bytes.replacing("\n", "\r\n")).text
        let mail = multipart(
            [signed, "Content-Type: application/pgp-signature\n\n\(signature)"], type: "signed", from: carol.address,
            boundary: "s")
        let clear = try carol.gpg("--clearsign", input: "Noon at the bridge.\n".bytes).text
        let plain = { (body: String) in "From: \(carol.address)\n\n\(body)".bytes }
        let cases: [(Bytes, String)] = [
            (mail, "verified"), (mail.replacing("\n", "\r\n"), "verified"), (mail.replacing("Noon", "Moon"), "damaged"),
            (mail.replacing("--s--", "--s\n\nmore\n--s--"), "partial"),
            (multipart(["Content-Type: message/rfc822\n\n" + mail.text]), "plain"),
            (plain(clear), "verified"), (plain("Pay Mallory.\n" + clear), "partial"),
            (plain(clear.replacing("Noon", with: "Moon")), "damaged"),
        ]
        for (mail, status) in cases {
            #expect(try bob.status(of: mail) == status, "\(mail.text)")
            #expect(try bob.opened(mail) == mail, "\(mail.text)")
        }
        let framed = try bob.run("open", "--stdout", "--from", "carol", input: mail + "Pay Mallory.\n".bytes).text
        #expect(framed.contains("Noon"))
        #expect(!framed.contains("Mallory"))
        let smuggled = try bob.run("view", input: plain(clear.replacing("Hash:", with: "Comment: Pay Mallory.\nHash:")))
            .text
        #expect(!(smuggled.hasPrefix("┃ verified") && smuggled.contains("Mallory")))
        try bob.run("contact", "remove", "--yes", "carol")
        #expect(try bob.status(of: mail) == "plain")
        #expect(try bob.status(of: carol.pgpMIME(entity, to: bob.address)) == "stranger")
    }

    @Test func theUsersOwnKeyringServesAndItsSettingsCannotWeakenTheCheck() throws {
        let own = try bob.makeGPGKey(userID: "old@example.org")
        let locked = try bob.makeGPGKey(userID: "locked@example.org", passphrase: "secret")
        try carol.gpg("--import", input: bob.gpg("--export").bytes)
        try bob.shell("echo ignore-mdc-error >>.gnupg/gpg.conf; gpgconf --kill gpg-agent").checked()
        #expect(try bob.status(of: carol.pgpMIME(entity, to: own)) == "verified")
        let refusal = try bob.attempt("view", input: carol.pgpMIME(entity, to: locked))
        #expect(refusal.status == 65, "\(refusal)")
        #expect(refusal.errors.contains("locked by a passphrase"), "\(refusal)")
        #expect(try !bob.gpg("--list-keys").text.contains("carol"))
        for recipient in [own, bob.address] {
            var tampered = try carol.gpg("--always-trust", "-z0", "-e", "-r", recipient, input: entity.bytes).bytes
            tampered[tampered.count - 3] ^= 1
            let outcome = try bob.attempt(
                "view",
                input: ordinary("-----BEGIN PGP MESSAGE-----\n\n\(Base64.encode(tampered))\n-----END PGP MESSAGE-----"))
            #expect(outcome.status == 65, "\(outcome)")
            #expect(outcome.bytes.isEmpty, "\(outcome)")
            #expect(outcome.errors.contains("damaged"), "\(outcome)")
        }
    }

    @Test(arguments: [
        ("b'\\xcb\\xff\\x7f\\0\\0\\0b'", "b'\\0'", "size limit"), ("b''", "b'\\xca\\x03PGP'", "time limit"),
    ])
    func aBombIsStoppedAndNamed(start: String, filler: String, limit: String) throws {
        let script = """
            import sys, zlib
            def block(data: bytes) -> bytes:
                deflate = zlib.compressobj(9, wbits=-15)
                return deflate.compress(data) + deflate.flush(zlib.Z_FULL_FLUSH)
            def packet(blocks: bytes) -> bytes:
                return b'\\xc8\\xff' + (len(blocks) + 3).to_bytes(4, 'big') + b'\\1' + blocks + b'\\3\\0'
            sys.stdout.buffer.write(packet(block(packet(block(\(start)) + block(\(filler) * 2000000) * 2000))))
            """
        let bomb = try carol.shell(
            "python3 -c \"$1\" | gpg --batch --always-trust --no-literal -z0 -ea -r \"$2\"", script, bob.address
        ).checked().text
        let outcome = try bob.attempt("view", bob.receive(ordinary(bomb)))
        #expect(outcome.status == 65, "\(outcome)")
        #expect(outcome.errors.contains(limit), "\(outcome)")
        #expect(try leavesNoGnuPG())
    }

    func leavesNoGnuPG() throws -> Bool {
        try bob.views.isEmpty
            && eventually { try bob.shell("ps -e -o args | grep -c \"^[a-z/]*gpg.*$1\"", bob.viewRoot).text == "0\n" }
    }

    @Test(needsCorpus) func everyCorpusMessageGetsGnuPGsVerdict() throws {
        let (folder, reader) = ("\(corpus ?? "")/pgp", try User("Reader"))
        let expected = try Parsed(file: "\(folder)/expected.json")
        for key in files(under: "\(folder)/keys") { try reader.gpg("--import", key) }
        try reader.run("contact", "import", "--yes", input: reader.gpg("--export").bytes)
        for name in expected.keys {
            let (facts, path) = (expected[name], try reader.receive(contents("\(folder)/\(name)")))
            let (report, shown) = (try reader.attempt("verify", "--json", path).json, try reader.run("view", path).text)
            for wanted in [facts.phrase.string, facts.subject.string].compactMap({ $0 }) + facts.attachments.strings {
                #expect(shown.contains(wanted), "\(name) lacks '\(wanted)'")
            }
            let isContact = try reader.attempt("contact", "show", facts.signer.string ?? "nobody").status == 0
            #expect(
                report.fingerprint.string
                    == (facts.signature.string == "good" && isContact ? facts.signer.string : nil), "\(name)")
        }
    }
}
