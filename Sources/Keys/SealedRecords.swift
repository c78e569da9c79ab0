internal import Crypto
internal import Envelope
import Octets
import Platform
internal import Store

/// Records sealed one by one under the master key, and found through keyed hashes of their names.
final class SealedRecords: RecordStore {
    private static let hashSize = 16

    private let database: Database
    private let sealingKey: Secret
    private let namingKey: Secret
    private let beforeWriting: @Sendable () throws -> Void

    init(_ database: Database, master: Secret, beforeWriting: @escaping @Sendable () throws -> Void = {}) throws {
        self.database = database
        self.beforeWriting = beforeWriting
        sealingKey = try hmac(master, "mayfly/1 vault records".bytes)
        namingKey = try hmac(master, "mayfly/1 vault names".bytes)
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
        let row = try row(key)
        // Bound to its row, so that records cannot be swapped.
        try database.set(try AEAD(key: sealingKey).box(value, associated: row), for: row)
    }

    func remove(_ key: RecordKey) throws { try database.remove(from: try row(key), through: try row(key)) }

    func removeGroup(_ group: Bytes) throws {
        let (low, high) = try bounds(group)
        try database.remove(from: low, through: high)
    }

    func setVersion(_ suite: Suite) throws { try database.setVersion(Int(suite.rawValue)) }

    func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        try beforeWriting()
        return try database.transaction(body)
    }

    /// Throws unless every record opens, and is found by its key.
    func checkAll(except openRows: [Bytes]) throws {
        try database.reading {
            for row in try database.allRows() where !openRows.contains(row.key) {
                let isFound = try database.value(for: row.key) == row.value
                let opened = try AEAD(key: sealingKey).unbox(row.value[...], associated: row.key)
                guard isFound, opened != nil else { throw database.damaged }
            }
        }
    }

    func isEmpty(apartFrom key: RecordKey) throws -> Bool { try database.isEmpty(apartFrom: try row(key)) }

    /// Runs `body` on the records as they are at one moment.
    func reading<Result>(_ body: () throws -> Result) throws -> Result { try database.reading(body) }

    func open(_ box: Bytes, row: Bytes) throws -> Secret {
        guard let value = try AEAD(key: sealingKey).unbox(box[...], associated: row) else {
            throw Failure(.badInput, Failure.damagedRecord.what, hint: database.remedy)
        }
        return value
    }

    private func row(_ key: RecordKey) throws -> Bytes {
        let group = try hash([0] + key.group)
        return group + (try hash([1] + group + key.name))
    }

    private func bounds(_ group: Bytes) throws -> (Bytes, Bytes) {
        let prefix = try hash([0] + group)
        return (prefix, prefix + Bytes(repeating: 0xFF, count: Self.hashSize))
    }

    private func hash(_ name: Bytes) throws -> Bytes { try hmac(namingKey, name).reveal(0..<Self.hashSize) }
}
