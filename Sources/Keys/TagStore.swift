internal import Envelope
import Model
import Octets
import Platform

/// The tags, as one sealed record of the vault for each.
public struct TagStore {
    private static let group = "tags"

    let records: SealedRecords

    public func all() throws -> Tags {
        let pairs = try records.readGroup(Self.group.bytes).map { try $0.decoded(by: TagRecord.decode) }
        return Tags(Dictionary(pairs) { first, _ in first })
    }

    public func named(_ names: [String]) throws -> Tags {
        Tags(Dictionary(try names.map { ($0, try messages(tagged: $0)) }) { first, _ in first })
    }

    /// Makes all the changes or none.
    public func change(adding: Tags, removing: Tags = Tags()) throws {
        try records.transaction {
            for name in Set(adding.messages.keys).union(removing.messages.keys) {
                let kept = Set(try messages(tagged: name)).subtracting(removing.messages[name] ?? [])
                let messages = kept.union(adding.messages[name] ?? []).sorted()
                let key = RecordKey(group: Self.group, name: name)
                try messages.isEmpty ? records.remove(key) : records.write(TagRecord.encode(name, messages), at: key)
            }
        }
    }

    private func messages(tagged name: String) throws -> [Int] {
        try records.read(RecordKey(group: Self.group, name: name), as: TagRecord.decode)?.messages ?? []
    }
}
