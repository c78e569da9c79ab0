internal import Crypto
internal import Envelope
import Octets
import Platform

/// The key of the index. It is kept with the tickets, where no backup has it and a replaced one is gone for good.
public struct IndexKey {
    static let record = RecordKey(group: "state", name: "index")

    private let state: any RecordStore
    private let locations: Locations

    public init(_ vault: Vault) {
        state = vault.state
        locations = vault.locked.locations
    }

    /// The key, made if there is none, and the file for a maildir's index under it. Two keys never share a file.
    public func unlock(maildir: String) throws -> (key: Secret, path: String) {
        let key = try state.read(Self.record) ?? make()
        let name = try hmac(key, "mayfly/1 index name".bytes, maildir.systemBytes).reveal(0..<8).hex
        return (try hmac(key, "mayfly/1 index pages".bytes), "\(locations.cache)/\(Locations.indexPrefix)\(name).db")
    }

    /// Every copy of every index dies with it. The next one that is needed gets a new key.
    public func destroy() throws {
        if try state.contains(Self.record) { try state.transaction { try state.remove(Self.record) } }
        locations.removeIndexes()
    }

    private func make() throws -> Secret {
        try state.transaction {
            if let other = try state.read(Self.record) { return other }
            locations.removeIndexes()
            let key = try Secret.random()
            try state.write(key, at: Self.record)
            return key
        }
    }
}

extension Locations {
    fileprivate static let indexPrefix = "index-"

    public var indexFiles: [String] { files(in: cache, startingWith: Self.indexPrefix) }

    /// One that cannot be removed is useless all the same, once its key is gone.
    public func removeIndexes() {
        for path in indexFiles { try? Files.remove(path) }
    }
}
