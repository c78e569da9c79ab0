import Crypto
import Envelope
import KeyBlock
import Keys
import Maildir
import Model
import Octets
import OpenPGP
import Platform
import Policy

/// The life of the user's own key.
extension Session {
    /// Armored.
    /// - Parameter compact: with only the subkey in use, which keeps a QR code small.
    public func exportKey(of contact: Contact, compact: Bool = false) throws -> String {
        try (compact ? contact.key.compactBlock() : KeyBlock(contact.key.block)).armored()
    }

    public func state(of subkey: CheckedKey.Part, in key: CheckedKey) -> SubkeyState {
        Subkeys.state(of: subkey, in: key, isHeld: identity.holdsSecret(of: subkey), now: Clock.now)
    }

    /// Makes a new subkey and revokes the earlier ones. Their secrets stay, so old mail still opens.
    public func rotateKey() throws {
        try changeKey { gnupg, identity, key in
            guard !key.isWithdrawn(at: Clock.now) else {
                throw Failure(
                    .badInput, "your key is revoked or has expired",
                    hint: "make a new identity with 'mayfly --home DIR init'")
            }
            try gnupg.addSubkey(to: key.fingerprint)
            for old in Subkeys.live(in: key) { try gnupg.retire(old, of: key) }
            identity.subkeys = (try gnupg.ownKey(key.fingerprint).secrets.subkeys + identity.subkeys).distinct(
                by: \.publicKey)
        }
    }

    public func revokeKey() throws {
        guard try !vault.ownContact().key.primary.isRevoked else { return }
        try person.mustAgree(
            "Revoke your key \(identity.fingerprint) for good? Nobody who learns of it can write to you.")
        try changeKey { gnupg, _, key in try gnupg.revoke(subkey: nil, of: key.fingerprint, isSuperseded: false) }
    }

    /// Destroys an old subkey's secret, after listing the mail that needs it and asking.
    public func forgetSubkey(_ typed: String, list: ([Entry]) throws -> Void) throws {
        let key = try vault.ownContact().key
        guard let digits = typed.asFingerprint,
            let subkey = key.subkeys.first(where: { $0.fingerprint.hasSuffix(digits) }),
            identity.holdsSecret(of: subkey)
        else { throw Failure(.badInput, "the vault holds no subkey '\(typed)'", hint: "'mayfly key show' lists them") }
        let needsRevoking = try Self.needsRevoking(subkey, in: key)
        var reduced = identity
        reduced.subkeys.removeAll { $0.publicKey.point == subkey.point }
        let lost = try mailLost(keeping: reduced, tickets: true)
        try list(lost)
        person.tell("contacts who have had no letter from you since the rotation still write to this subkey")
        let setAside = account.locations.setAsideFiles
        let copies = setAside.isEmpty ? "" : " and the \(setAside.count.counting("file")) that a restore set aside"
        try person.mustAgree(
            "Destroy the subkey \(subkey.fingerprint)\(copies), and lose \(lost.count.counting("message"))?")
        // The vault's own copy goes last, so that running this again finishes an interrupted run.
        if needsRevoking { try changeKey { gnupg, _, key in try gnupg.retire(subkey, of: key) } }
        try account.locations.destroySetAsideFiles()
        try vault.updateIdentity { identity, _ in identity.subkeys.removeAll { $0.publicKey.point == subkey.point } }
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
    func changeKey(_ change: (GnuPG, inout Identity, CheckedKey) throws -> Void) throws {
        try vault.updateIdentity { identity, own in
            guard own.key.primary.created <= Clock.now else {
                throw Failure(
                    .tryAgain, "your key is dated in the future, \(Clock.minute(own.key.primary.created))",
                    hint: "check the clock; if it is right, wait until then")
            }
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

extension GnuPG {
    /// To some programs, "superseded" means nothing for a subkey that is dated after the revocation.
    fileprivate func retire(_ subkey: CheckedKey.Part, of key: CheckedKey) throws {
        try revoke(subkey: subkey.fingerprint, of: key.fingerprint, isSuperseded: subkey.created <= Clock.now)
    }
}

extension Identity {
    func holdsSecret(of subkey: CheckedKey.Part) -> Bool { subkeys.contains { $0.publicKey.point == subkey.point } }
}
