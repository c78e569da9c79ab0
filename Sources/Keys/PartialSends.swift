internal import Envelope
import Octets
import Platform

/// Remembers who has had a mail whose sending failed for others, so that another try can pass them over.
public struct PartialSends: Sendable {
    /// After this long, the same mail is taken for a new one.
    private static let lifetimeSeconds = 7 * 86_400

    private let state: any RecordStore
    private let record: RecordKey

    /// - Parameter digest: the same for each try of one mail.
    public init(_ vault: Vault, of digest: Bytes) {
        state = vault.state
        record = RecordKey(group: "sending".bytes, name: digest)
    }

    public func served() throws -> [String] {
        let noted = try state.read(record) {
            (time: try $0.number(UInt64.self), addresses: try $0.list { try $0.string() })
        }
        guard let noted, Clock.now - Int(clamping: noted.time) < Self.lifetimeSeconds else { return [] }
        return noted.addresses
    }

    public func note(served addresses: [String]) throws {
        var value = UInt64(clamping: Clock.now).bigEndianBytes
        value.append(list: addresses) { $0.append(string: $1) }
        try state.transaction { try state.write(value, at: record) }
    }

    public func forget() throws { try state.transaction { try state.remove(record) } }
}
