import Support

@Suite struct UserKeyringTests {
    @Test(.enabled(if: isLongRun, "it waits out the limit"))
    func aGPGThatHangsIsStoppedAtTheTimeLimit() throws {
        let bob = try User("Bob")
        let fingerprint = try bob.makeGPGKey(userID: "old@example.org")
        let mail = try bob.pgpMIME("\nNoon at the bridge.\n", to: fingerprint, signed: false)
        try bob.replaceGPG(with: "case \"$*\" in *--unwrap*) sleep 600; esac; gpg \"$@\"")
        #expect(try bob.attempt("view", input: mail).errors.contains("time limit"))
    }

    @Test(arguments: ["log-file ~/gpg.log", "log-file ~/gpg.log\ndebug-all"])
    func noSettingGetsTheSessionKeyWritten(setting: String) throws {
        let bob = try User("Bob")
        let fingerprint = try bob.makeGPGKey(userID: "old@example.org")
        let mail = try bob.pgpMIME("\nNoon at the bridge.\n", to: fingerprint, signed: false)
        // Where the keys are is still taken from gpg.conf.
        try Files.move("\(bob.home)/.gnupg/pubring.kbx", to: "\(bob.home)/.gnupg/other.kbx")
        let lines = "disable-dirmngr\nkeyring other.kbx\n" + setting.replacing("~", with: bob.home) + "\n"
        try put(lines, at: "\(bob.home)/.gnupg/gpg.conf")
        #expect(try bob.run("view", input: mail).text.contains("Noon"))
        for secret in ["session key", "SESSION_KEY", "Noon"] { #expect(files(under: bob.home, holding: secret) == []) }
    }
}
