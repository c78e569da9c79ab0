import Model

/// What a restore keeps of the vault that it replaces. No revocation and no block is undone in silence.
public enum Restoring {
    /// - Parameters:
    ///   - saved: the backup's contacts, the user's own entry included.
    ///   - live: the vault's, likewise.
    ///   - merge: makes one key of the backup's copy and the vault's.
    public static func plan(
        saved: [Contact], live: [Contact], ownFingerprint: String,
        merge: (_ saved: CheckedKey, _ live: CheckedKey) throws -> CheckedKey
    ) rethrows -> RestorePlan {
        let savedByKey = Dictionary(saved.map { ($0.fingerprint, $0) }) { first, _ in first }
        let owners = saved.flatMap { contact in contact.addresses.map { ($0, contact) } }
        let savedByAddress = Dictionary(owners) { first, _ in first }
        var plan = RestorePlan()
        for present in live {
            for address in present.addresses {
                guard let former = savedByAddress[address], former.fingerprint != present.fingerprint else { continue }
                plan.setbacks.append(.addressReturns(address, to: former))
            }
            guard let past = savedByKey[present.fingerprint] else {
                plan.setbacks.append(.contactLost(present))
                continue
            }
            var amended = past
            amended.isBlocked = past.isBlocked || present.isBlocked
            if present.fingerprint != ownFingerprint {
                amended.cards = Cards.restoring(past.cards, over: present.cards)
            }
            if present.fingerprint == ownFingerprint, !present.key.primary.isRevoked {
                // Merged, the key would have contacts write to a subkey whose secret the backup lacks.
                plan.setbacks += unrevoked(in: past.key, since: present.key)
            } else if present.key != past.key {
                amended.key = keepingUserIDs(of: past.key, in: try merge(past.key, present.key))
            }
            if amended != past { plan.amended.append(amended) }
        }
        return plan
    }

    private static func unrevoked(in past: CheckedKey, since present: CheckedKey) -> [RestorePlan.Setback] {
        let revoked = present.subkeys.filter(\.isRevoked).map(\.fingerprint)
        let revived = past.subkeys.filter { !$0.isRevoked && revoked.contains($0.fingerprint) }
        return revived.map { .subkeyUnrevoked(fingerprint: $0.fingerprint) }
    }

    /// Keeps the earlier user IDs, so that importing the key again still brings, and names, the addresses that it has
    /// gained.
    private static func keepingUserIDs(of past: CheckedKey, in merged: CheckedKey) -> CheckedKey {
        CheckedKey(
            block: merged.block, primary: merged.primary, subkeys: merged.subkeys, name: past.name,
            addresses: past.addresses)
    }
}
