/// The prefix of a GnuPG 2.5, which every test user then has in place of the system's.
public let chosenGnuPG: String? = Environment["MAYFLY_TEST_GNUPG"]
public let needsChosenGnuPG: ConditionTrait = .enabled(if: chosenGnuPG != nil, "MAYFLY_TEST_GNUPG is not set")

/// Plain GnuPG, in the user's own throw-away keyring.
extension User {
    /// Only these, as the prefix may hold other programs of its own.
    func linkChosenGnuPG() throws {
        guard let chosenGnuPG else { return }
        for name in ["gpg", "gpgconf", "gpg-agent", "gpg-connect-agent"] {
            try Files.makeLink("\(home)/bin/\(name)", to: "\(chosenGnuPG)/bin/\(name)")
        }
    }

    /// Puts a shell script first on the user's PATH as gpg. In it, `gpg` is the real one.
    public func replaceGPG(with script: String) throws {
        let real = "\(chosenGnuPG ?? "/usr")/bin/gpg"
        let text = "#!/bin/sh\ngpg() { \(real.shellQuoted) \"$@\"; }\n\(script)\n"
        try Files.setPermissions(try put(text, at: "\(home)/bin/gpg"), 0o700)
    }

    @discardableResult
    public func gpg(_ arguments: String..., input: Bytes = []) throws -> Outcome {
        if !Files.exists("\(home)/.gnupg") {
            try Files.makeFolder("\(home)/.gnupg")
            try put("disable-dirmngr\nno-auto-check-trustdb\nquiet\n", at: "\(home)/.gnupg/gpg.conf")
            try put("disable-scdaemon\ns2k-count 65536\n", at: "\(home)/.gnupg/gpg-agent.conf")
        }
        let common = [chosenGnuPG.map { "\($0)/bin/gpg" } ?? "gpg", "--batch", "--yes", "--pinentry-mode", "loopback"]
        return try execute(common + arguments, input: input, environment: environment, folder: home).checked(
            "gpg \(arguments)")
    }

    /// Makes a key for the user's address, and returns its fingerprint.
    /// - Parameter subkey: nil for a key that only signs.
    @discardableResult
    public func makeGPGKey(
        primary: String = "ed25519", subkey: String? = "cv25519", userID: String? = nil, passphrase: String = "",
        notation: String = "other@example.org=1"
    ) throws -> String {
        let made = try gpg(
            "--status-fd", "1", "--passphrase", passphrase, "--quick-gen-key", userID ?? "\(name) <\(address)>",
            primary, "sign,cert", "never")
        let fingerprint = try #require(made.text.lines.first { $0.contains("KEY_CREATED") }?.words[3])
        if let subkey {
            try gpg(
                "--passphrase", passphrase, "--cert-notation", notation, "--quick-add-key", fingerprint, subkey, "encr",
                "never")
        }
        return fingerprint
    }

    public func gpgKey(_ which: String = "") throws -> Bytes {
        try gpg("--armor", "--export", which.isEmpty ? address : which).bytes
    }

    /// PGP/MIME from this user.
    public func pgpMIME(_ entity: String, to recipient: String, signed: Bool = true) throws -> Bytes {
        let armor = try gpg("--always-trust", "--armor", signed ? "-se" : "-e", "-r", recipient, input: entity.bytes)
            .text
        let parts = [
            "Content-Type: application/pgp-encrypted\n\nVersion: 1\n",
            "Content-Type: application/octet-stream\n\n\(armor)",
        ]
        return multipart(
            parts, type: "encrypted; protocol=\"application/pgp-encrypted\"", from: address, boundary: "pgp")
    }
}
