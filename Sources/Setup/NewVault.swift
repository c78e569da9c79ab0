import Contacts
import Keys
import Mailstore
import Octets
import Platform
import Settings

/// What `init` does.
public struct NewVault {
    private let identity: NewIdentity

    /// - Parameters:
    ///   - keyFile: the user's own GnuPG secret key, to adopt.
    ///   - keyPassphrase: asked for if that is protected.
    public init(name: String?, addresses: [String], keyFile: String?, keyPassphrase: () throws -> Secret) throws {
        let name = try name.map(checkedName)
        let addresses = try addresses.map(checkedAddress).distinct
        guard let keyFile else {
            identity = try NewIdentity(name: name, addresses: addresses)
            return
        }
        identity = try NewIdentity(
            adopting: keyFile, name: name, addresses: addresses, addressesIn: KeyImport.addresses(in:),
            passphrase: keyPassphrase)
    }

    /// Makes the vault, and leaves it unlocked.
    public func makeVault(in profile: UserProfile, passphrase: Secret?) throws -> Vault {
        let vault = try identity.makeVault(at: profile.locations, passphrase: passphrase)
        if passphrase != nil { try vault.remember(seconds: profile.settings.unlockSeconds) }
        return vault
    }
}

extension UserProfile {
    /// Offers to sign OpenPGP mail with the key that the user's correspondents know already.
    public func offerGnuPGKey(for addresses: [String]) throws {
        guard settings.pgpKey == nil,
            let fingerprint = addresses.lazy.compactMap({ try? PGPKeys.userSigningKey(for: $0) }).first
        else { return }
        guard try ui.agrees("Your GnuPG keyring has the key \(fingerprint). Sign your OpenPGP mail with it?") else {
            return ui.tell(
                "to sign OpenPGP mail with your GnuPG key, put 'pgp-key = \(fingerprint)' in \(locations.settingsFile)")
        }
        try Settings.append(.pgpKey, fingerprint, to: locations.settingsFile)
    }
}
