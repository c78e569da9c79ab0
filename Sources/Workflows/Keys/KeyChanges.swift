import KeyBlock
import Maildir
import Model
import OpenPGP
import Platform
import Vault

/// The life of the user's own key.
extension Session {
    /// Armored.
    /// - Parameter compact: with only the subkey in use, which keeps a QR code small.
    public func exportKey(of contact: Contact, compact: Bool = false) throws -> String {
        try (compact ? contact.key.compactBlock() : KeyBlock(contact.key.block)).armored()
    }

    /// Whether the vault still holds a subkey's secret.
    public func holdsSecret(of subkey: CheckedKey.Part) -> Bool {
        identity.subkeys.contains { $0.publicKey.point == subkey.point }
    }

    /// Makes a new subkey and revokes the last one as superseded. Its secret stays, so old mail still opens.
    public func rotateKey() throws {
        try changeKey { gnupg, identity, key in
            guard !key.isWithdrawn(at: Clock.now) else {
                throw Failure(
                    .badInput, "your key is revoked or has expired",
                    hint: "make a new identity with 'mayfly --home DIR init'")
            }
            try gnupg.addSubkey(to: key.fingerprint)
            if let old = key.envelopeSubkey(at: Clock.now) {
                try gnupg.revoke(subkey: old.fingerprint, of: key.fingerprint)
            }
            identity.subkeys = (try gnupg.ownKey(key.fingerprint).secrets.subkeys + identity.subkeys).distinct(
                by: \.publicKey)
        }
    }

    public func revokeKey() throws {
        guard try !vault.ownContact().key.primary.isRevoked else { return }
        try person.mustAgree(
            "Revoke your key \(identity.fingerprint) for good? Nobody who learns of it can write to you.")
        try changeKey { gnupg, _, key in try gnupg.revoke(subkey: nil, of: key.fingerprint) }
    }

    /// Destroys an old subkey's secret, after listing the mail that needs it and asking.
    public func forgetSubkey(_ typed: String, list: ([Entry]) throws -> Void) throws {
        let key = try vault.ownContact().key
        guard let digits = typed.asFingerprint,
            let subkey = key.subkeys.first(where: { $0.fingerprint.hasSuffix(digits) }),
            holdsSecret(of: subkey)
        else { throw Failure(.badInput, "the vault holds no subkey '\(typed)'", hint: "'mayfly key show' lists them") }
        guard subkey != key.envelopeSubkey(at: Clock.now) else {
            throw Failure(.badInput, "that is the subkey in use", hint: "run 'mayfly key rotate' first")
        }
        var reduced = identity
        reduced.subkeys.removeAll { $0.publicKey.point == subkey.point }
        let lost = try mailLost(keeping: reduced, tickets: true)
        try list(lost)
        person.tell("contacts who have had no letter from you since the rotation still write to this subkey")
        try person.mustAgree("Destroy the subkey \(subkey.fingerprint), and lose \(lost.count.counting("message"))?")
        try vault.updateIdentity { identity, _ in identity.subkeys.removeAll { $0.publicKey.point == subkey.point } }
    }

    /// The mail that can be read now, and could not be with only these keys.
    func mailLost(keeping keys: Identity, tickets keepsTickets: Bool) throws -> [Entry] {
        let after = Opener(session: try Session(account, vault, identity: keys), purpose: .look)
        return try scanAll(for: .look) { entry, now in
            if !keepsTickets, now.readable.contains(where: { $0.letter?.usesTicket == true }) { return entry }
            let then = try after.open(try MailFile(entry).bytes)
            return then.readable.count < now.readable.count || then.isArchived != now.isArchived ? entry : nil
        }
    }

    /// Under the vault's lock throughout, so that two changes at once cannot undo each other.
    private func changeKey(_ change: (GnuPG, inout Identity, CheckedKey) throws -> Void) throws {
        try vault.updateIdentity { identity, own in
            let gnupg = try GnuPG()
            try gnupg.add(secret: try SecretKeyBlock.make(from: try KeyBlock(own.key.block), keys: identity))
            try change(gnupg, &identity, own.key)
            guard let changed = try gnupg.examine(own.fingerprint), changed != own.key else {
                throw Failure(.tryAgain, "GnuPG did not change the key", hint: "check the clock, and try again")
            }
            own.key = changed
        }
    }
}
