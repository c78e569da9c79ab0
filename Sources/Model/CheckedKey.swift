import Octets

/// An OpenPGP key with what GnuPG found it to be, so that using it needs no GnuPG.
public struct CheckedKey: Equatable, Sendable {
    /// The primary key or a subkey.
    public struct Part: Equatable, Sendable {
        public let fingerprint: String
        public let created: Seconds
        public let expires: Seconds?
        public let isRevoked: Bool
        public let canEncrypt: Bool
        /// The key's point on the curve, for an ECDSA P-256 primary or an ECDH P-256 subkey.
        public let point: Bytes?
        /// Whether its binding's notation lists our format.
        public let readsEnvelopes: Bool

        public init(
            fingerprint: String, created: Seconds, expires: Seconds?, isRevoked: Bool, canEncrypt: Bool, point: Bytes?,
            readsEnvelopes: Bool
        ) {
            (self.fingerprint, self.created, self.expires, self.isRevoked) = (fingerprint, created, expires, isRevoked)
            (self.canEncrypt, self.point, self.readsEnvelopes) = (canEncrypt, point, readsEnvelopes)
        }

        public func hasExpired(at now: Seconds) -> Bool { expires.map { $0 <= now } ?? false }
        func isValid(at now: Seconds) -> Bool { !isRevoked && !hasExpired(at: now) && created <= now }
    }

    /// Why nothing can be encrypted to a key.
    public enum Obstacle: Equatable, Sendable {
        case revoked
        case expired(at: Seconds)
        case datedInFuture
        case noSubkey
        case subkeyRevoked
        case subkeyExpired(at: Seconds)
    }

    /// GnuPG's full export. A minimal one would let an older copy revive an expired subkey.
    public let block: Bytes
    public let primary: Part
    public let subkeys: [Part]
    /// The name comes from its user IDs that are not revoked.
    public let name: String
    public let addresses: [String]

    public init(block: Bytes, primary: Part, subkeys: [Part], name: String, addresses: [String]) {
        (self.block, self.primary, self.subkeys, self.name, self.addresses) = (block, primary, subkeys, name, addresses)
    }

    public var fingerprint: String { primary.fingerprint }

    /// The primary key, then the subkeys.
    public var parts: [Part] { [primary] + subkeys }

    /// Revoked or expired: its signatures no longer count.
    public func isWithdrawn(at now: Seconds) -> Bool { primary.isRevoked || primary.hasExpired(at: now) }

    /// The subkey that envelopes go to. Nil if the owner is reached through PGP/MIME, or not at all.
    public func envelopeSubkey(at now: Seconds) -> Part? {
        guard primary.isValid(at: now), primary.point != nil else { return nil }
        let candidates = subkeys.filter { $0.canEncrypt && $0.point != nil && $0.isValid(at: now) }
        // Of two subkeys made in the same second, the later in the block counts.
        return candidates.reversed().max { $0.created < $1.created }.flatMap { $0.readsEnvelopes ? $0 : nil }
    }

    /// Chooses as GnuPG does: the newest subkey that can encrypt, or else the primary key.
    public func pgpSubkey(at now: Seconds) -> Part? {
        let isUsable = { (part: Part) in part.canEncrypt && part.isValid(at: now) }
        return subkeys.filter(isUsable).reversed().max { $0.created < $1.created }
            ?? (isUsable(primary) ? primary : nil)
    }

    /// Whether its owner reads envelopes, or did while the key was usable.
    public func readsEnvelopes(at now: Seconds) -> Bool {
        envelopeSubkey(at: now) != nil || (obstacle(at: now) != nil && subkeys.contains(where: \.readsEnvelopes))
    }

    /// Returns nil if it is usable.
    public func obstacle(at now: Seconds) -> Obstacle? {
        if primary.isRevoked { return .revoked }
        if let expires = primary.expires, expires <= now { return .expired(at: expires) }
        let encrypting = parts.filter(\.canEncrypt)
        if primary.created <= now, encrypting.contains(where: { $0.isValid(at: now) }) { return nil }
        guard let newest = encrypting.max(by: { $0.created < $1.created }) else { return .noSubkey }
        if max(newest.created, primary.created) > now { return .datedInFuture }
        return newest.isRevoked ? .subkeyRevoked : .subkeyExpired(at: newest.expires ?? now)
    }
}

extension String {
    /// A fingerprint in groups of four, for reading aloud.
    public var inGroups: String { Array(self).batches(of: 4).map { String($0) }.joined(separator: " ") }
}
