import KeyBlock
import Model
import Octets
internal import OpenPGP
import Platform

/// Has GnuPG check public keys and their updates. It stores nothing.
public final class KeyMerger: @unchecked Sendable {
    /// Guards all that follows.
    private let lock = Lock()
    private var gnupg: GnuPG?
    /// Many letters carry the same key, and merging one takes several runs of GnuPG.
    private var latest: [String: (inputs: Bytes, key: CheckedKey)] = [:]

    public init() {}

    /// The stored key with the block merged in. Merging never takes anything away, so a revocation stays.
    public func merge(_ block: KeyBlock, into stored: CheckedKey?, fingerprint: String) throws -> CheckedKey {
        try lock.holding {
            let inputs = block.bytes + (stored?.block ?? [])
            if let known = latest[fingerprint], known.inputs == inputs { return known.key }
            let gnupg = try emptyHome()
            if let stored { try gnupg.add(stored.block) }
            try gnupg.add(block.bytes)
            guard let key = try gnupg.examine(fingerprint) else { throw Self.refusal(of: block) }
            if stored != nil { latest[fingerprint] = (inputs, key) }
            return key
        }
    }

    /// Each key is judged alone: one that holds another's would be listed and exported along with it.
    private func emptyHome() throws -> GnuPG {
        let home = try gnupg.flatMap { $0.isOpen ? $0 : nil } ?? GnuPG()
        gnupg = home
        try home.removePublicKeys()
        return home
    }

    private static func refusal(of block: KeyBlock) -> Failure {
        let created = block.primary?.body.dropFirst().prefix(4).reduce(0) { $0 << 8 | Int($1) } ?? 0
        guard created <= Clock.now else {
            return Failure(.badInput, "the key is dated in the future", hint: "check your clock, and its owner's")
        }
        return Failure(
            .badInput, "the key has no user id with a valid self-signature",
            hint: "ask its owner for it; some key servers strip user ids")
    }
}

extension CheckedKey {
    /// The key with only the subkey that is in use.
    public func compactBlock() throws -> KeyBlock {
        try KeyBlock(block).keeping(subkey: (envelopeSubkey(at: Clock.now) ?? subkeys.last)?.fingerprint)
    }
}
