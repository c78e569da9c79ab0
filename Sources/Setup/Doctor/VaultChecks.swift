import Keys
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings
import View

/// The doctor's checks of the vault and of the keys in it.
extension Doctor {
    /// Returns nil if it is locked.
    func openVault(passphrase: Secret?) throws -> Vault? {
        if profile.locations.hasVaultFile, try LockedVault(at: profile.locations) == nil { throw Failure.damagedVault }
        let locked = try profile.lockedVault()
        try locked.checkFiles()
        guard let passphrase, try locked.hasPassphrase() else { return try locked.openUnattended() }
        return try profile.vault(passphrase: passphrase)
    }

    func soundness(of vault: Vault?) throws -> [Finding] {
        var findings: [Finding] = []
        if try !profile.lockedVault().hasPassphrase() {
            let message = "the vault has no passphrase, so whoever gets its files gets your mail"
            findings.append(Finding("vault", .advice, message, remedy: "run 'mayfly passwd'"))
        }
        guard let vault else {
            let message = "the vault is locked, so its records and keys were not tried, and its backup is not known"
            return findings + [Finding("backup", .advice, message, remedy: "run 'mayfly unlock' first")]
        }
        try vault.checkRecords()
        return findings + (try ticketState(of: vault)) + (try backup(of: vault))
    }

    private func ticketState(of vault: Vault) throws -> [Finding] {
        guard !vault.locked.isFromElsewhere else {
            return [
                Finding(
                    "vault", .problem, "the ticket state comes from another machine, so no tickets are used",
                    remedy: UserProfile.machineHint)
            ]
        }
        guard try !vault.hasTicketState(), profile.settings.usesTickets else { return [] }
        guard try vault.addressBook.allContacts().count > 1 else { return [] }
        let level: Finding.Level = try vault.beganWithTicketState() ? .problem : .advice
        let message = "the ticket state is empty or lost, so contacts' burn letters may not open"
        return [Finding("vault", level, message, remedy: "run 'mayfly contact sync --all'")]
    }

    private func backup(of vault: Vault) throws -> [Finding] {
        let message: String
        switch try vault.backupState() {
        case .none: message = "there is no backup: losing this machine loses all sealed mail"
        case .stale: message = "the backup is stale: your keys, contacts or groups have changed since"
        case .current: return []
        }
        let remedy = "run 'mayfly backup FILE', and keep the file on another machine"
        return [Finding("backup", .advice, message, remedy: remedy)]
    }

    func setAside() -> [Finding] {
        let paths = profile.locations.setAsideFiles
        guard !paths.isEmpty else { return [] }
        let message = "a restore set \(paths.count.counting("file")) aside, with keys to mail that may be gone since"
        let remedy = "if no mail is missing, run 'shred -u \(paths.map(\.shellQuoted).joined(separator: " "))'"
        // Cut short, a restore leaves the vault itself under a second name, and overwriting that would destroy it.
        let inUse = profile.locations.keyFiles.filter { !paths.contains($0) }.compactMap { FileInfo($0) }
        let isLinked = paths.compactMap { FileInfo($0) }.contains { inUse.contains(where: $0.isSameFile) }
        return [Finding("set-aside", .advice, message, remedy: isLinked ? "run 'mayfly restore FILE' again" : remedy)]
    }

    public func keys(in vault: Vault) throws -> [Finding] {
        let own = try vault.addressBook.ownContact().key
        let selfTest = SelfTest(vault)
        try selfTest.archive()
        let findings = try dates(in: vault) + forgottenSubkeys(of: own, OwnKey(vault))
        guard let subkey = own.envelopeSubkey(at: Clock.now) else {
            return findings.isEmpty ? [Self.unusable(own)] : findings
        }
        guard !findings.contains(where: { $0.level == .problem }) else { return findings }
        try selfTest.letter(to: subkey)
        // What GnuPG lacks is reported by the checks of views and programs.
        if (try? ViewRoot.configured.check()) != nil, (try? PGPKeys.requireAgent()) != nil {
            try selfTest.openPGP(to: subkey)
        }
        return findings
    }

    func postQuantum(in vault: Vault) throws -> [Finding] {
        let own = try vault.addressBook.ownContact()
        guard let subkey = own.key.envelopeSubkey(at: Clock.now) else { return [] }
        let hasCard = own.card(for: subkey) != nil
        switch (hasCard, CardKeeping.isPostQuantumAvailable) {
        case (true, true): return [Finding("post-quantum", .ok, "letters to you can be post-quantum")]
        case (false, false):
            return [Finding("post-quantum", .ok, "letters are classical; post-quantum ones need OpenSSL 3.5 or later")]
        case (false, true):
            let message = "your subkey has no card, so letters to you are not post-quantum"
            return [
                Finding(
                    "post-quantum", .advice, message, remedy: "run 'mayfly key rotate', and then 'mayfly backup FILE'")
            ]
        case (true, false):
            let message = "this system's OpenSSL has no ML-KEM, so post-quantum letters to you do not open"
            return [
                Finding(
                    "post-quantum", .advice, message,
                    remedy: "use OpenSSL 3.5 or later, or run 'mayfly contact sync --all' to get classical ones")
            ]
        }
    }

    private func dates(in vault: Vault) throws -> [Finding] {
        try vault.addressBook.allContacts().compactMap { contact in
            guard let part = Subkeys.datedInFuture(in: contact.key, now: Clock.now).first else { return nil }
            let date = "is dated in the future, \(Clock.minute(part.created))"
            guard vault.addressBook.isOwn(contact) else {
                return Finding("keys", .advice, "a key of \(contact.label) \(date)", remedy: "check both your clocks")
            }
            let cure = part == contact.key.primary ? "wait until then" : "run 'mayfly key rotate'"
            return Finding(
                "keys", .problem, "your key \(part.fingerprint) \(date)",
                remedy: "check the clock; if it is right, \(cure)")
        }
    }

    private func forgottenSubkeys(of key: CheckedKey, _ own: OwnKey) -> [Finding] {
        Subkeys.live(in: key).filter { !own.holdsSecret(of: $0) }.map {
            let message = "your subkey \($0.fingerprint) is forgotten but not revoked, so contacts may write to it"
            return Finding("keys", .problem, message, remedy: "run 'mayfly key rotate'")
        }
    }

    private static func unusable(_ key: CheckedKey) -> Finding {
        let message =
            "nobody can write to you: your key \(key.obstacle(at: Clock.now)?.description ?? "reads no envelopes")"
        return key.isWithdrawn(at: Clock.now)
            ? Finding("keys", .advice, message, remedy: "make a new identity with 'mayfly --home DIR init'")
            : Finding("keys", .problem, message, remedy: "run 'mayfly key rotate'")
    }
}
