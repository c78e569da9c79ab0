import Keys
import Mailstore
import Octets
import Platform
import Settings
import View

extension UserProfile {
    /// Writes the keys and contacts to one file.
    public func backUp(_ vault: Vault, to path: String, passphrase: () throws -> Secret) throws {
        let info = FileInfo(path)
        guard path != "-", info?.kind ?? .regular == .regular,
            !locations.keyFiles.contains(where: { Files.resolved($0) == Files.resolved(path) })
        else {
            throw Failure(.usage, "\(path) cannot take a backup", hint: "name a new file, best on another disk")
        }
        if info != nil { try ui.mustAgree("Overwrite \(path)?") }
        try vault.backUp(passphrase: passphrase) { try Files.write($0, to: path, replacing: info != nil) }
    }

    /// Settles what a ticket state from another machine is.
    /// - Parameter isCopy: whether that machine is still in use, and so keeps the tickets.
    public func settleMachine(isCopy: Bool) throws {
        _ = try lockedVault()
        if isCopy, settings.usesTickets { try Settings.append(.tickets, "off", to: locations.settingsFile) }
        try locations.claimState()
    }

    /// Destroys the keys, the ticket state and every view, after asking. It needs no passphrase.
    public func wipe() throws {
        if locations.keyFiles.isEmpty { _ = try lockedVault() }
        try ui.mustAgree(
            "Destroy your keys, contacts and tickets? Without a backup, \(SealedMail(maildir).countAll()) can never be read again."
        )
        _ = try? lock()
        try locations.destroySetAsideFiles()
        for path in locations.keyFiles { try Shredder.shred(path) }
        for path in ["\(locations.state)/CACHEDIR.TAG", locations.machineFile, locations.renewalFile]
            + locations.syncCounters
        { try Files.remove(path) }
        locations.removeIndexes()
        // They stay if the user keeps anything else there.
        for folder in [locations.state, locations.data, locations.cache] { try? Files.remove(folder) }
    }
}
