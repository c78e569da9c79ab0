import KeyBlock
import Keys
import Mailstore
import Model
import Network
import Octets
import Platform

/// What `contact find` does. Nothing else asks the network for a key, since that tells a domain who is written to.
public struct KeyLookup {
    /// Each costs several runs of GnuPG.
    private static let mostKeys = 8

    private let profile: UserProfile
    private let vault: Vault

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
    }

    /// Returns what became of the key, and words for where it was found.
    public func importKey(of address: String) throws -> (outcome: KeyImport.Outcome, source: String) {
        let importer = try KeyImport(profile, vault)
        if let key = try newestUsable(among: try PGPKeys.userKeys(named: "<\(address)>"), for: address) {
            return (try importer.take(key), "your GnuPG keyring")
        }
        let domain = String(address.split(separator: "@").last ?? "")
        let mailbox = String(address.dropLast(domain.count + 1))
        let file =
            try WebKeyDirectory.keys(
                of: mailbox, hash: try Digest.forKeyDirectory(mailbox.utf8.map(\.lowercased)), at: domain) ?? []
        // The draft asks for binary keys, but servers publish armor too.
        let keys = KeyBlock.split(KeyBlock.armor.blocks(in: file[...]).first?.bytes ?? file).compactMap {
            try? $0.get()
        }
        guard let key = try newestUsable(among: keys, for: address) else {
            throw Failure(
                .noRecipientKey, "neither your GnuPG keyring nor \(domain) has a usable key for \(address)",
                hint: "ask them for it, and run 'mayfly contact import FILE'")
        }
        return (try importer.take(key), "the Web Key Directory of \(domain)")
    }

    /// A key keeps only the address that was asked for, so that no domain can speak for another's.
    private func newestUsable(among blocks: [KeyBlock], for address: String) throws -> KeyBlock? {
        let usable = try blocks.compactMap { $0.keeping(address: address) }.prefix(Self.mostKeys).compactMap {
            block -> (KeyBlock, Seconds)? in
            guard let fingerprint = try block.primary?.fingerprint(),
                let key = try? vault.merger.merge(block, into: nil, fingerprint: fingerprint),
                key.obstacle(at: Clock.now) == nil, KeyImport.addresses(in: key) == [address]
            else { return nil }
            return (block, key.primary.created)
        }
        return usable.max { $0.1 < $1.1 }?.0
    }
}
