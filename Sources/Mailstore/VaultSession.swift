import Keys
import Octets
import Platform
import Policy
import View

/// The vault of a command that runs for long. It notices `lock`, the end of the unlock time, and changed keys.
/// While the vault is locked it holds no key.
public final class VaultSession {
    private static let locked = Failure(.locked, "the vault has been locked", hint: "run 'mayfly unlock'")

    private static let recentMilliseconds = 500

    private let profile: UserProfile
    private let wasGivenPassphrase: Bool
    private var vault: Vault?
    private var checkedAt = Clock.uptimeMilliseconds
    /// `lock` wipes every view, which is how a command that has its own passphrase learns of it. Nil where no view can
    /// be made.
    private var sentinel: View?
    /// Whether `lock` has run since the start, even if `unlock` has too. `current` brings it up to date.
    public private(set) var hasSeenLock = false

    /// - Parameter view: one that the command has anyway, which saves making another.
    public init(_ profile: UserProfile, _ vault: Vault?, watching view: View? = nil) {
        self.profile = profile
        self.vault = vault
        wasGivenPassphrase = vault?.wasGivenPassphrase ?? false
        sentinel = view ?? (try? View())
    }

    /// The vault to use now: the same object as before, unless something has changed. Throws while locked.
    public func current() throws -> Vault {
        checkedAt = Clock.uptimeMilliseconds
        if sentinel?.isOpen == false {
            hasSeenLock = true
            // The vault's GnuPG home was a view too.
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

    /// `current`, for one who asks very often. `lock` still shows at once.
    public func recent() throws -> Vault {
        let isRecent = Clock.uptimeMilliseconds - checkedAt < Self.recentMilliseconds && sentinel?.isOpen == true
        guard isRecent, let vault else { return try current() }
        return vault
    }

    private func openVault() throws -> Vault? {
        let locked = try profile.lockedVault()
        let unlocked = try locked.openUnattended()
        switch Access(isUnlocked: unlocked != nil, wasGivenPassphrase: wasGivenPassphrase, hasSeenLock: hasSeenLock) {
        case .open: return unlocked
        case .ownPassphrase: return try vault?.reopened(from: locked)
        case .locked: return nil
        }
    }
}
