import Support

/// Files that releases wrote, in Tests/Data/releases. They are never changed, and must open in every later release.
@Suite struct CompatibilityTests {
    @Test(
        arguments: try Files.list("\(repository)/Tests/Data/releases").filter {
            !$0.hasSuffix(".md") && !$0.hasSuffix(".gz")
        })
    func everythingThatAReleaseWroteStillOpens(release: String) throws {
        let bob = try User.fromRelease(release)
        // Later ones hold post-quantum letters, and a system without ML-KEM must keep those.
        guard release == "1.0.0" || systemHasMLKEM || laterOpenSSL != nil else {
            return #expect(
                try bob.listing("--passphrase-file", bob.passphraseFile).count { $0.status.string == "unsupported" }
                    == 4)
        }
        if release != "1.0.0" { bob.useMLKEM(true) }
        let isFromRelease1 = release.hasPrefix("1.")
        if !isFromRelease1 { try bob.run("machine", "moved") }
        try bob.run("unlock", "--passphrase-file", bob.passphraseFile)
        let tagged = { try bob.listing("--query", "tag:todo").map(\.subject.string) }
        #expect(try tagged() == (isFromRelease1 ? [] : ["archived"]))
        let statuses = { try bob.listing().map { "\($0.subject.string ?? ""): \($0.status.string ?? "")" }.sorted() }
        let lasting = ["archived: archived", "kept, to an old subkey: verified"]
        #expect(
            try statuses()
                == (lasting + [
                    "Sealed message: spent", "under a bound ticket: verified", "under an unused ticket: verified",
                ]).sorted())
        #expect(try bob.run("text", "open", input: contents("\(bob.home)/sms")).text == "Noon at the bridge.\n")
        let alice = try bob.run("contact", "show", "--json", "Alice").json
        #expect(alice.verified.bool == true)
        #expect(alice.ticket.bool == true)
        #expect(alice.addresses.strings.count == 2)
        try bob.run("seal", "--require-ticket", "--to", "friends", input: [1])
        for row in try bob.listing("--from", "alice") where row.burn.bool == true {
            #expect(try bob.run("view", "--yes", row.name.string ?? "").text.contains("Noon at the bridge."))
        }
        try bob.run("restore", "backup", "--yes", "--passphrase-file", bob.passphraseFile)
        #expect(try Set(statuses()).isSuperset(of: lasting))
        #expect(try tagged() == (isFromRelease1 ? [] : ["archived"]))
        #expect(try bob.run("group", "list").text.contains("Alice"))
    }
}
