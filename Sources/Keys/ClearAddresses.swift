internal import Envelope
import Octets
import Platform

/// The addresses for which the user has agreed to plaintext for good. They are in the vault, since the settings would
/// show them to the disk.
extension AddressBook {
    private static let clearGroup = "clear"

    public func isWrittenToInClear(_ address: String) throws -> Bool { try records.contains(Self.clearKey(address)) }

    public func addressesInClear() throws -> [String] {
        try records.readGroup(Self.clearGroup.bytes).map { try $0.decoded { try $0.string() } }.sorted()
    }

    public func setWrittenToInClear(_ isAllowed: Bool, for addresses: [String]) throws {
        try transaction {
            for address in addresses {
                var record = Bytes()
                record.append(string: address.lowercased())
                try isAllowed
                    ? records.write(record, at: Self.clearKey(address)) : records.remove(Self.clearKey(address))
            }
        }
    }

    private static func clearKey(_ address: String) -> RecordKey {
        RecordKey(group: clearGroup, name: address.lowercased())
    }
}
