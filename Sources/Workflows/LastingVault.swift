import Keys
import Octets
import Policy
import View

/// The vault of a command that runs for long. It notices `lock`, the end of the unlock time, and changed keys.
/// While the vault is locked it holds no key.
final class LastingVault {
    private static let locked = Failure(.locked, "the vault has been locked", hint: "run 'mayfly unlock'")

    private let account: Account
    private let wasGivenPassphrase: Bool
    private var vault: Vault?
    /// `lock` wipes every view, which is how a command that has its own passphrase learns of it. Nil where no view can
    /// be made.
    private var sentinel: View?
    /// Whether `lock` has run since the start, even if `unlock` has too. `current` brings it up to date.
    private(set) var hasSeenLock = false

    /// - Parameter view: one that the command has anyway, which saves making another.
    init(_ account: Account, _ vault: Vault, watching view: View? = nil) {
        self.account = account
        self.vault = vault
        wasGivenPassphrase = vault.wasGivenPassphrase
        sentinel = view ?? (try? View())
    }

    /// The vault to use now: the same object as before, unless something has changed. Throws while locked.
    func current() throws -> Vault {
        if sentinel?.isOpen == false {
            hasSeenLock = true
            // Its GnuPG home was a view too.
            vault = nil
            sentinel = try? View()
        }
        guard let renewed = try openVault() else {
            vault = nil
            throw Self.locked
        }
        if let vault, vault.hasSameKeys(as: renewed) { return vault }
        vault = renewed
        return renewed
    }

    private func openVault() throws -> Vault? {
        let locked = try account.lockedVault()
        let unlocked = try locked.openUnattended()
        switch Access(isUnlocked: unlocked != nil, wasGivenPassphrase: wasGivenPassphrase, hasSeenLock: hasSeenLock) {
        case .open: return unlocked
        case .ownPassphrase: return try vault?.reopened(from: locked)
        case .locked: return nil
        }
    }
}
