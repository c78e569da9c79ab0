internal import Crypto
internal import Envelope
import Octets
import Platform
internal import Store

/// Records sealed one by one under the master key, and found through keyed hashes of their names.
final class SealedRecords: RecordStore {
    private static let hashSize = 16

    private let database: Database
    private let keys: RecordKeys
    /// The file that tells whether `keys` are still the right ones.
    private let vault: Database
    private let beforeWriting: @Sendable () throws -> Void

    init(vault: Database, keys: RecordKeys) {
        (database, self.keys, self.vault, beforeWriting) = (vault, keys, vault, {})
    }

    init(state: Database, of vault: Database, keys: RecordKeys, at locations: Locations) {
        (database, self.keys, self.vault) = (state, keys, vault)
        beforeWriting = { try locations.makeStateFolder() }
    }

    func read(_ key: RecordKey) throws -> Secret? {
        let row = try row(key)
        return try database.value(for: row).map { try open($0, row: row) }
    }

    /// Every record of a group, in no useful order.
    func readGroup(_ group: Bytes) throws -> [Secret] {
        let (low, high) = try bounds(group)
        return try database.rows(from: low, through: high).map { try open($0.value, row: $0.key) }
    }

    func write(_ value: any SecretPiece, at key: RecordKey) throws {
        try transaction { try seal(value, row: try row(key)) }
    }

    func remove(_ key: RecordKey) throws { try database.remove(from: try row(key), through: try row(key)) }

    func removeGroup(_ group: Bytes) throws {
        let (low, high) = try bounds(group)
        try database.remove(from: low, through: high)
    }

    func setVersion(_ suite: Suite) throws { try raiseVersion(to: Int(suite.rawValue)) }
    func raiseVersion(to version: Int) throws { try database.raiseVersion(to: version) }

    func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        if database.isInTransaction { return try body() }
        try beforeWriting()
        return try database.transaction {
            try keys.requireCurrent(in: vault)
            return try body()
        }
    }

    /// Puts each record that is still under the previous key under the present one. A damaged one stays as it is.
    func sealAnew() throws {
        guard let previous = keys.previous else { return }
        try database.transaction {
            try raiseVersion(to: FormatVersion.replacedKeys)
            for row in try database.allRows() where !LockedVault.Row.all.contains(row.key) {
                guard let value = try AEAD(key: previous).unbox(row.value[...], associated: row.key) else { continue }
                try seal(value, row: row.key)
            }
        }
    }

    /// Throws unless every record opens, and is found by its key.
    func checkAll() throws {
        try database.reading {
            for row in try database.allRows() where !LockedVault.Row.all.contains(row.key) {
                let isFound = try database.value(for: row.key) == row.value
                guard isFound, try unbox(row.value, row: row.key) != nil else { throw database.damaged }
            }
        }
    }

    func isEmpty(apartFrom key: RecordKey) throws -> Bool { try database.isEmpty(apartFrom: try row(key)) }

    /// Runs `body` on the records as they are at one moment.
    func reading<Result>(_ body: () throws -> Result) throws -> Result { try database.reading(body) }

    func open(_ box: Bytes, row: Bytes) throws -> Secret {
        if let value = try unbox(box, row: row) { return value }
        try keys.requireCurrent(in: vault)
        throw Failure(.badInput, Failure.damagedRecord.what, hint: database.remedy)
    }

    private func unbox(_ box: Bytes, row: Bytes) throws -> Secret? {
        try AEAD(key: keys.sealing).unbox(box[...], associated: row)
            ?? keys.previous.flatMap { try AEAD(key: $0).unbox(box[...], associated: row) }
    }

    /// The value is bound to its row, so that records cannot be swapped.
    private func seal(_ value: any SecretPiece, row: Bytes) throws {
        try database.set(try AEAD(key: keys.sealing).box(value, associated: row), for: row)
    }

    private func row(_ key: RecordKey) throws -> Bytes {
        let group = try hash([0] + key.group)
        return group + (try hash([1] + group + key.name))
    }

    private func bounds(_ group: Bytes) throws -> (Bytes, Bytes) {
        let prefix = try hash([0] + group)
        return (prefix, prefix + Bytes(repeating: 0xFF, count: Self.hashSize))
    }

    private func hash(_ name: Bytes) throws -> Bytes { try hmac(keys.naming, name).reveal(0..<Self.hashSize) }
}
