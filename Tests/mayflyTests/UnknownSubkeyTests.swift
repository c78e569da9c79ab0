import Support

/// Tests/Data/subkeys/README.md describes the keys.
@Suite struct UnknownSubkeyTests {
    static let kinds = ["version-5", "version-6", "unknown-algorithm", "unknown-curve"]

    let rita: User

    init() throws {
        rita = try User("Rita", .none)
        try rita.run("init", "--no-passphrase", "--from-key", "-", input: Self.data("rita-secret.pgp"))
    }

    static func data(_ name: String) throws -> Bytes { try contents("\(repository)/Tests/Data/subkeys/\(name)") }

    func quinn() throws -> Parsed { try rita.run("contact", "show", "--json", "quinn").json }

    @Test(arguments: kinds)
    func theKeyIsImportedForItsOtherSubkeyAndItsRevocationCounts(kind: String) throws {
        let key = try Self.data("\(kind).pgp")
        try rita.run("contact", "import", input: key)
        #expect(try quinn().format.string == "envelope")
        #expect(try quinn().usable.bool == true)
        try rita.run("contact", "import", input: key + Self.data("revocation.pgp"))
        #expect(try quinn().usable.bool == false)
    }

    @Test func aRevocationCountsBesideASubkeyThatGnuPGCannotRead() throws {
        let key = try Self.data("plain.pgp")
        try rita.run("contact", "import", input: key)
        // RSA, with a modulus of 65,535 bits that are not there.
        let broken: Bytes = [0xCE, 8, 4, 0, 0, 0, 1, 1, 0xFF, 0xFF]
        try rita.run("contact", "import", input: key + broken + Self.data("revocation.pgp"))
        #expect(try quinn().usable.bool == false)
    }

    @Test func aRevocationCountsInTheKeyThatALetterCarries() throws {
        try rita.run("contact", "import", input: Self.data("plain.pgp"))
        let letter = try Self.data("revoked-letter.eml")
        #expect(try rita.status(of: letter) == "revoked")
        try rita.receive(letter)
        #expect(try quinn().usable.bool == false)
    }

    @Test(needsChosenGnuPG) func mailGoesBothWaysWithSomeoneWhoHasAPostQuantumSubkey() throws {
        let carol = try User("Carol", .none)
        let fingerprint = try carol.makeGPGKey()
        try carol.gpg("--passphrase", "", "--quick-add-key", fingerprint, "kyber", "encr")
        try carol.gpg("--import", input: rita.run("key", "export").bytes)
        try rita.run("contact", "import", input: carol.gpgKey())
        #expect(try rita.status(of: carol.pgpMIME("\nhello\n", to: rita.address)) == "verified")
        #expect(try carol.gpg("--decrypt", input: rita.letter(to: carol)).text.contains("Noon"))
    }
}
