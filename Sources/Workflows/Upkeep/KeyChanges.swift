import KeyBlock
import Keys
import Maildir
import Model
import Octets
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
        Subkeys.state(of: subkey, in: key, isHeld: OwnKey(vault).holdsSecret(of: subkey), now: Clock.now)
    }

    /// Makes a new subkey and revokes the earlier ones. Their secrets stay, so old mail still opens.
    public func rotateKey() throws {
        try OwnKey(vault).addSubkey { key in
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
        try person.mustAgree(
            "Revoke your key \(addressBook.ownFingerprint) for good? Nobody who learns of it can write to you.")
        try OwnKey(vault).revoke()
    }

    /// Destroys an old subkey's secret, after listing the mail that needs it and asking.
    public func forgetSubkey(_ typed: String, list: ([Entry]) throws -> Void) throws {
        let key = try vault.addressBook.ownContact().key
        guard let digits = typed.asFingerprint,
            let subkey = key.subkeys.first(where: { $0.fingerprint.hasSuffix(digits) }),
            OwnKey(vault).holdsSecret(of: subkey)
        else { throw Failure(.badInput, "the vault holds no subkey '\(typed)'", hint: "'mayfly key show' lists them") }
        let needsRevoking = try Self.needsRevoking(subkey, in: key)
        let lost = try mailLost(keeping: try vault.without(subkey), tickets: true)
        try list(lost)
        person.tell("contacts who have had no letter from you since the rotation still write to this subkey")
        let setAside = account.locations.setAsideFiles
        let copies = setAside.isEmpty ? "" : " and the \(setAside.count.counting("file")) that a restore set aside"
        try person.mustAgree(
            "Destroy the subkey \(subkey.fingerprint)\(copies), and lose \(lost.count.counting("message"))?")
        // The vault's own copy goes last, so that running this again finishes an interrupted run.
        if needsRevoking { try OwnKey(vault).retire(subkey) }
        try account.locations.destroySetAsideFiles()
        try OwnKey(vault).destroySecret(of: subkey)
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
    func mailLost(keeping keys: Vault, tickets keepsTickets: Bool) throws -> [Entry] {
        let after = Opener(session: Session(account, keys), purpose: .look)
        return try scanAll(for: .look) { entry, now in
            if !keepsTickets, now.readable.contains(where: { $0.letter?.usesTicket == true }) { return entry }
            let then = try after.open(try MailFile(entry).bytes)
            return then.readable.count < now.readable.count || then.isArchived != now.isArchived ? entry : nil
        }
    }

}
