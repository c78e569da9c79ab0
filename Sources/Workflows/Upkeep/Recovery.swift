import Keys
import Maildir
import Octets
import Platform
import View

extension Session {
    /// Writes the keys and contacts to one file.
    public func backUp(to path: String, passphrase: () throws -> Secret) throws {
        let info = FileInfo(path)
        guard path != "-", info?.kind ?? .regular == .regular,
            !account.locations.keyFiles.contains(where: { Files.resolved($0) == Files.resolved(path) })
        else {
            throw Failure(.usage, "\(path) cannot take a backup", hint: "name a new file, best on another disk")
        }
        if info != nil { try person.mustAgree("Overwrite \(path)?") }
        try vault.backUp(passphrase: passphrase) { try Files.write($0, to: path, replacing: info != nil) }
    }
}

extension Account {
    /// Destroys the keys, the ticket state and every view, after asking. It needs no passphrase.
    public func wipe() throws {
        if locations.keyFiles.isEmpty { _ = try lockedVault() }
        try person.mustAgree(
            "Destroy your keys, contacts and tickets? Without a backup, \(countSealedMail()) can never be read again."
        )
        _ = try? lock()
        try locations.destroySetAsideFiles()
        for path in locations.keyFiles { try Shredder.shred(path) }
        try Files.remove("\(locations.state)/CACHEDIR.TAG")
        // They stay if the user keeps anything else there.
        for folder in [locations.state, locations.data] { try? Files.remove(folder) }
    }

    /// A maildir that cannot be read must not keep keys from being restored or destroyed.
    func countSealedMail() -> String {
        guard let found = try? entries(where: { !$0.envelopes.isEmpty }), found.skipped.isEmpty else {
            return "all sealed mail (the maildir could not be counted)"
        }
        return Self.count(found.passed)
    }

    /// The messages that pass a test which needs no key, and why any folder or file could not be tested.
    func entries(where test: @escaping (EnvelopeSearch) throws -> Bool) throws -> (passed: [Entry], skipped: [Failure])
    {
        let survey = try survey()
        let results = survey.entries.parallelMap { listed in
            try listed.refreshed().map { try test(try Receiver.search(try MailFile($0).bytes)) } ?? false
        }
        let passed = zip(survey.entries, results).filter { (try? $1.get()) == true }.map(\.0)
        return (passed, survey.skipped + results.compactMap(\.failure))
    }

    static func count(_ entries: [Entry]) -> String {
        "\(entries.count.counting("sealed message")) (\(entries.count(where: \.isUnread)) unread)"
    }
}
