import Support

/// Pat has used GnuPG for years, and Carol knows only that key.
@Suite struct GnuPGKeyTests {
    let pat: User
    let carol: User
    let fingerprint: String

    init() throws {
        (pat, carol) = (try User("Pat"), try User("Carol", .none))
        fingerprint = try pat.makeGPGKey()
        try carol.makeGPGKey()
        try carol.gpg("--import", input: try pat.gpgKey())
        try pat.gpg("--import", input: try carol.gpgKey())
        try pat.configure("pgp-key = \(fingerprint)")
    }

    /// Has Python take a multipart/signed apart, and gpg check it.
    func signer(of mail: Bytes) throws -> String? {
        let script = """
            import email, sys
            raw = sys.stdin.buffer.read()
            mail = email.message_from_bytes(raw)
            signed = raw.split(b"\\n--" + mail.get_boundary().encode())[1][1:]
            assert signed.isascii() and b" \\n" not in signed
            open("signed", "wb").write(signed.replace(b"\\n", b"\\r\\n"))
            open("signature", "w").write(mail.get_payload(1).get_payload())
            """
        try carol.shell("python3 -c \"$1\"", script, input: mail).checked()
        let status = try carol.gpg("--status-fd", "1", "--verify", "signature", "signed").text
        return status.lines.first { $0.contains("VALIDSIG") }?.words.last
    }

    @Test func theirOwnKeySignsAndCanReadWhatTheySend() throws {
        #expect(try pat.run("contact", "find", carol.address).errors.contains("your GnuPG keyring"))
        #expect(try pat.run("contact", "show", "carol", "--json").json.verified.bool == false)
        try pat.gpg("--quick-add-uid", fingerprint, "Pat <private@example.net>")
        try pat.run("write", "carol", "--subject", "Roof", input: "The slates come.\n".bytes)
        let mail = try pat.takeOneSent().mail
        for reader in [carol, pat] {
            let opened = try reader.gpg("--status-fd", "1", "--decrypt", input: mail).text
            #expect(opened.contains("The slates come."))
            #expect(opened.contains("VALIDSIG \(fingerprint)"))
        }
        let field = mail.text.components(separatedBy: "Autocrypt: addr=\(pat.address); keydata=")[1].components(
            separatedBy: "Subject")[0]
        let offered = try carol.gpg("--with-colons", "--show-keys", input: Base64.decode(field.chunk)).text
        #expect(offered.contains(fingerprint))
        #expect(!offered.contains("private@example.net"))
    }

    @Test(arguments: [[], ["--attach", "bin/transport"]])
    func mailToAListIsSignedWithItsSubject(options: [String]) throws {
        let write = ["write", "list@example.org", "--clear", "--sign", "--subject", "Roof"] + options
        try pat.run(write, input: "From Köln \n-- \nPat\n".bytes)
        let mail = try pat.takeOneSent().mail
        #expect(try signer(of: mail) == fingerprint)
        let bob = try User("Bob")
        try bob.run("contact", "import", input: mail)
        #expect(try bob.run("verify", "--json", input: mail).json.subject_signed.bool == true)
        #expect(try bob.run("view", input: mail).text.contains("From Köln"))

        try pat.configure("")
        try carol.gpg("--import", input: try pat.run("key", "export").bytes)
        try pat.run(write, input: "Plain.\n".bytes)
        #expect(try signer(of: try pat.takeOneSent().mail) == pat.fingerprint())
    }

    @Test func nothingGoesUnsignedOrUnderAnotherKey() throws {
        try pat.run("contact", "find", carol.address)
        try pat.gpg("--delete-secret-keys", fingerprint)
        for options in [["carol"], ["list@example.org", "--clear", "--sign"]] {
            #expect(try pat.attempt(["write"] + options, input: "Hello.\n".bytes).errors.contains("did not sign"))
        }
        #expect(try pat.takeSent().isEmpty)
    }

    @Test func initOffersTheKeyInTheKeyring() throws {
        let arguments = ["init", "--email", carol.address, "--no-passphrase"]
        #expect(try carol.run(arguments + ["--home", "first"]).errors.contains("pgp-key = "))
        #expect(!Files.exists("\(carol.home)/first/config"))
        try carol.run(arguments + ["--home", "second", "--yes"])
        #expect(try contents("\(carol.home)/second/config").text.hasPrefix("pgp-key = "))
    }

    @Test func aLockedKeyIsAskedForInTheInboxAndCountedInASearch() throws {
        let old = try pat.makeGPGKey(userID: "old@example.org", passphrase: "made-up")
        try pat.receive(try pat.pgpMIME("\nmarzipan\n", to: old, signed: false))
        let answers =
            "#!/bin/sh\necho OK\nwhile read -r c rest; do [ $c = GETPIN ] && echo D $(cat \(pat.home)/typed); echo OK; done\n"
        try Files.setPermissions(try put(answers, at: "\(pat.home)/bin/pinentry"), 0o700)
        try pat.shell("echo pinentry-program $HOME/bin/pinentry >>.gnupg/gpg-agent.conf; gpgconf --kill gpg-agent")
            .checked()
        #expect(try pat.run("search", "marzipan").errors.contains("1 encrypted message could not be searched"))
        let terminal = try Tmux(pat, "mayfly view")
        try terminal.wait(for: "no-key")
        try put("wrong", at: "\(pat.home)/typed")
        try terminal.press("Enter")
        try terminal.wait(for: "give the passphrase")
        try terminal.press("q")
        try terminal.wait(for: "1 unread")
        try put("made-up", at: "\(pat.home)/typed")
        try terminal.press("Enter")
        try terminal.wait(for: "marzipan")
        #expect(try pat.run("search", "marzipan").errors == "")
    }

    /// It runs in a network of its own, where only this server answers.
    @Test(arguments: ["openpgpkey.wkd.test", "wkd.test"])
    func aKeyIsFoundInItsDomainsDirectory(host: String) throws {
        let key = try carol.makeGPGKey(userID: "Kim <Kim.Lee@wkd.test>")
        try carol.gpg("--quick-add-uid", key, "boss@example.org")
        let listing = try carol.gpg("--with-wkd-hash", "--list-keys", key).text.words
        let hash = try #require(listing.first { $0.hasSuffix("@wkd.test") && !$0.contains("<") }).prefix(32)
        let folder = "\(pat.home)/www/.well-known/openpgpkey" + (host == "wkd.test" ? "" : "/wkd.test")
        try put("HTTP/1.0 302 Found\r\nLocation: /key\r\n\r\n", at: "\(folder)/hu/\(hash)?l=kim.lee")
        try put("HTTP/1.0 200 OK\r\n\r\n".bytes + (try carol.gpg("--export", key).bytes), at: "\(pat.home)/www/key")
        let script = """
            set -e; ip link set lo up; mkdir certs; echo 127.0.0.1 $1 >hosts; mount --bind hosts /etc/hosts
            openssl req -x509 -newkey ed25519 -nodes -subj /CN=$1 -addext subjectAltName=DNS:$1 -keyout key -out certs/ca-certificates.crt
            cd www; openssl s_server -accept 127.0.0.1:443 -cert ../certs/* -key ../key -HTTP -http_server_binmode >/dev/null </dev/null &
            trap "kill $!" EXIT; cd ..
            until ss -tl | grep -q https; do sleep 0.1; done
            mayfly contact find kim.lee@wkd.test && exit 9
            mount --bind certs /etc/ssl/certs
            mayfly contact find nobody@wkd.test && exit 8
            mayfly contact find kim.lee@wkd.test
            """
        try pat.shell("unshare -rmn sh -c \"$1\" sh \"$2\"", script, host).checked()
        #expect(try pat.run("contact", "show", key, "--json").json.addresses.strings == ["kim.lee@wkd.test"])
    }
}
