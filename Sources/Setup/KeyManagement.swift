import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy

/// The life of the user's own key.
public struct KeyManagement {
    private let vault: Vault
    private let ownKey: OwnKey
    private let sealedMail: SealedMail
    private let locations: Locations
    private let ui: any UserInterface

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.vault = vault
        ownKey = OwnKey(vault)
        sealedMail = SealedMail(profile.maildir)
        locations = profile.locations
        ui = profile.ui
    }

    public func state(of subkey: CheckedKey.Part, in key: CheckedKey) -> SubkeyState {
        Subkeys.state(of: subkey, in: key, isHeld: ownKey.holdsSecret(of: subkey), now: Clock.now)
    }

    /// Makes a new subkey and archive key, and revokes the earlier subkeys. All secrets stay, so old mail still opens.
    public func rotateKey() throws {
        try ownKey.rotate { key in
            guard !key.isWithdrawn(at: Clock.now) else {
                throw Failure(
                    .badInput, "your key is revoked or has expired",
                    hint: "make a new identity with 'mayfly --home DIR init'")
            }
            return Subkeys.live(in: key)
        }
    }

    public func revokeKey() throws {
        guard try !vault.addressBook.ownContact().key.primary.isRevoked else { return }
        try ui.mustAgree(
            "Revoke your key \(vault.addressBook.ownFingerprint) for good? Nobody who learns of it can write to you.")
        try ownKey.revoke()
    }

    /// Destroys an old subkey's secret, after listing the mail that needs it and asking.
    public func forgetSubkey(_ typed: String, list: ([Entry]) throws -> Void) throws {
        let key = try vault.addressBook.ownContact().key
        guard let digits = typed.asFingerprint,
            let subkey = key.subkeys.first(where: { $0.fingerprint.hasSuffix(digits) }),
            ownKey.holdsSecret(of: subkey)
        else { throw Failure(.badInput, "the vault holds no subkey '\(typed)'", hint: "'mayfly key show' lists them") }
        let needsRevoking = try Self.needsRevoking(subkey, in: key)
        let lost = try sealedMail.lost(from: vault, keeping: try vault.without(subkey), tickets: true)
        try list(lost)
        ui.tell("contacts who have had no letter from you since the rotation still write to this subkey")
        let setAside = locations.setAsideFiles
        let copies = setAside.isEmpty ? "" : " and the \(setAside.count.counting("file")) that a restore set aside"
        try ui.mustAgree(
            "Destroy the subkey \(subkey.fingerprint)\(copies), and lose \(lost.count.counting("message"))?")
        // The vault's own copy goes last, so that running this again finishes an interrupted run.
        if needsRevoking { try ownKey.retire(subkey) }
        try locations.destroySetAsideFiles()
        try IndexKey(vault).destroy()
        try ownKey.destroySecret(of: subkey)
        // The index key is destroyed again, since a search meanwhile could still open that mail.
        try IndexKey(vault).destroy()
    }

    /// Throws if the subkey may not be forgotten at all.
    private static func needsRevoking(_ subkey: CheckedKey.Part, in key: CheckedKey) throws -> Bool {
        switch Subkeys.forgetting(subkey, in: key, now: Clock.now) {
        case .allowed: return false
        case .onceRevoked: return true
        case .inUse: throw Failure(.badInput, "that is the subkey in use", hint: "run 'mayfly key rotate' first")
        case .datedInFuture:
            throw Failure(
                .badInput, "that subkey is dated in the future, \(Clock.minute(subkey.created)), and in use from then",
                hint: "check the clock; if it is right, run 'mayfly key rotate' first")
        }
    }
}
