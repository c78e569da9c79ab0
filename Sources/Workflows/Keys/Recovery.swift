import Envelope
import Maildir
import Platform
import Vault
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
        try Files.write(try vault.contents().sealed(passphrase: try passphrase()), to: path, replacing: info != nil)
        try vault.noteBackup()
    }
}

extension Account {
    /// Makes a vault from a backup. Over an existing vault, it first counts the mail that would be lost, and asks.
    /// - Parameter newPassphrase: given the backup's passphrase, returns the vault's.
    public func restore(from path: String, passphrase: () throws -> Secret, newPassphrase: (Secret) throws -> Secret?)
        throws -> Session
    {
        var given: Secret?
        let (backup, madeAt) = try Backup.open(try Files.read(path, limit: Backup.maximumFileSize)) {
            let asked = try passphrase()
            given = asked
            return asked
        }
        let vaultPassphrase = try given.flatMap(newPassphrase)
        let old = Result { try LockedVault(at: locations) }.mapError(Failure.init)
        switch old {
        case .success(nil): break
        case .failure(let failure) where failure.code != .badInput: throw failure
        case .success, .failure:
            let lost = try (try? unlockedSession()).map { try $0.mailLost(keeping: backup.identity, tickets: false) }
            let loss = try lost.map { Self.count($0) } ?? "up to \(Self.count(try sealedMail()))"
            try person.mustAgree("Replace the vault in \(locations.data) and its ticket state, and lose \(loss)?")
            try? old.get()?.cache().clear()
            // A damaged file cannot be rewritten in a transaction.
            if case .failure = old { for path in locations.keyFiles { try Shredder.shred(path) } }
        }
        return try Session(
            self, try Vault.create(backup, from: .backup(madeAt: madeAt), passphrase: vaultPassphrase, at: locations)
        ).leftUnlocked()
    }

    /// Destroys the keys, the ticket state and every view, after asking. It needs no passphrase.
    public func wipe() throws {
        if locations.keyFiles.isEmpty { _ = try lockedVault() }
        try person.mustAgree(
            "Destroy your keys, contacts and tickets? Without a backup, \(Self.count(try sealedMail())) can never be read again."
        )
        _ = try? lock()
        for path in locations.keyFiles { try Shredder.shred(path) }
        try Files.remove("\(locations.state)/CACHEDIR.TAG")
        // They stay if the user keeps anything else there.
        for folder in [locations.state, locations.data] { try? Files.remove(folder) }
    }

    private func sealedMail() throws -> [Entry] { try entries(where: { !$0.envelopes.isEmpty }) }

    /// The messages that pass a test which needs no key. Those that cannot be read pass.
    func entries(where test: @escaping (EnvelopeSearch) throws -> Bool) throws -> [Entry] {
        let all = try entries()
        return zip(all, all.parallelMap { try test(try Receiver.search(try MailFile($0).bytes)) }).filter {
            (try? $1.get()) ?? true
        }.map(\.0)
    }

    private static func count(_ entries: [Entry]) -> String {
        "\(entries.count.counting("sealed message")) (\(entries.count(where: \.isUnread)) unread)"
    }
}
