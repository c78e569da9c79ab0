import KeyBlock
import Keys
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

extension UserProfile {
    /// Makes a vault from a backup. Over an existing vault, it first says what would be lost, and asks.
    /// - Parameter newPassphrase: given the backup's passphrase, returns the vault's.
    public func restore(
        from path: String, turnsTicketsOff: Bool, passphrase: () throws -> Secret,
        newPassphrase: (Secret) throws -> Secret?
    )
        throws -> Vault
    {
        var given: Secret?
        let (backup, madeAt) = try Backup.open(try Files.read(path, limit: Backup.maximumFileSize)) {
            let asked = try passphrase()
            given = asked
            return asked
        }
        if backup.holdsSeed, !CardKeeping.isPostQuantumAvailable {
            ui.tell(
                "this system's OpenSSL has no ML-KEM, so your post-quantum letters will not open here; they need 3.5 or later"
            )
        }
        let vaultPassphrase = try given.flatMap(newPassphrase)
        var restoration = Vault.Restoration(madeAt: madeAt)
        if locations.hasVaultFile {
            restoration = try agreeToReplaceVault(with: backup, madeAt: madeAt)
            _ = try? LockedVault(at: locations)?.cache().clear()
        }
        // The setting is written first, so that this vault never issues a ticket.
        if turnsTicketsOff, settings.usesTickets { try Settings.append(.tickets, "off", to: locations.settingsFile) }
        let vault = try Vault.restore(backup, restoration, passphrase: vaultPassphrase, at: locations)
        if !turnsTicketsOff { try Files.write([], to: locations.renewalFile, replacing: true) }
        if restoration.setsAside {
            ui.tell("the old files are set aside in \(locations.data) and \(locations.state); see 'mayfly doctor'")
        }
        if vaultPassphrase != nil { try vault.remember(seconds: settings.unlockSeconds) }
        return vault
    }

    private func agreeToReplaceVault(with backup: Backup, madeAt: Seconds) throws -> Vault.Restoration {
        let damage = try findDamage()
        if let damage { ui.tell("\(damage.what); the old files will be set aside") }
        let vault = try? unlockedVault()
        let plan = try plan(for: backup, madeAt: madeAt, replacing: vault)
        for setback in plan.setbacks { ui.tell(setback.description) }
        let missing = vault?.subkeyCount(missingFrom: backup) ?? 0
        if missing > 0 {
            ui.tell("the backup lacks \(missing.counting("subkey")) of yours, and mail to those is lost")
        }
        if vault == nil, (try? backup.holds(try lockedVault().archiveKey())) == false {
            ui.tell(
                "the backup lacks the key that your newest mail is sealed to; 'mayfly unlock' first keeps that key")
        }
        let mail = SealedMail(maildir)
        let lost = try? vault.flatMap { vault in
            damage == nil ? try mail.lost(from: vault, keeping: try vault.withKeys(of: backup), tickets: false) : nil
        }
        let loss = lost.map(SealedMail.count) ?? "up to \(mail.countAll())"
        try ui.mustAgree("Replace the vault in \(locations.data) and its ticket state, and lose \(loss)?")
        var restoration = Vault.Restoration(madeAt: madeAt)
        restoration.amended = plan.amended
        restoration.replaced = vault
        restoration.setsAside = damage != nil
        return restoration
    }

    /// Any failure counts, since damage takes every form and setting files aside loses nothing.
    private func findDamage() throws -> Failure? {
        do {
            guard let locked = try LockedVault(at: locations) else { return Failure.damagedVault }
            try locked.checkFiles()
            try locked.openUnattended()?.checkRecords()
            return nil
        } catch let failure as Failure where failure.kind != .busy {
            return failure
        }
    }

    private func plan(for backup: Backup, madeAt: Seconds, replacing vault: Vault?) throws -> RestorePlan {
        let book = vault?.addressBook
        let all = try? book?.allContacts()
        if all == nil {
            ui.tell(
                "the vault's contacts cannot all be read, so revocations and blocks since \(Clock.day(madeAt)) may be "
                    + "undone; if it is only locked, 'mayfly unlock' first keeps them")
        }
        let live = all ?? backup.contacts.compactMap { try? book?.contact(fingerprint: $0.fingerprint) }
        return try Restoring.plan(
            saved: backup.contacts, live: live, ownFingerprint: backup.fingerprint, merge: Self.merge)
    }

    private static func merge(saved: CheckedKey, live: CheckedKey) throws -> CheckedKey {
        let savedBlock = try KeyBlock(saved.block)
        let liveBlock = try KeyBlock(live.block)
        // Keys mostly only grow, and then a restore needs no GnuPG.
        if liveBlock.contains(savedBlock) { return live }
        if savedBlock.contains(liveBlock) { return saved }
        return try KeyMerger().merge(liveBlock, into: saved, fingerprint: saved.fingerprint)
    }
}

extension RestorePlan.Setback {
    fileprivate var description: String {
        switch self {
        case .contactLost(let contact):
            let block = contact.isBlocked ? ", and that they are blocked" : ""
            let revocation = contact.key.primary.isRevoked ? ", and that their key is revoked" : ""
            return "the backup lacks \(contact.labelWithKey)\(block)\(revocation)"
        case .addressReturns(let address, let contact):
            return "in the backup, mail for \(address) goes to the earlier key \(contact.fingerprint)"
        case .subkeyUnrevoked(let fingerprint):
            return "the backup undoes the revocation of your subkey \(fingerprint); run 'mayfly key rotate' afterwards"
        }
    }
}
