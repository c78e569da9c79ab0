internal import Crypto
import Octets
import Platform

/// Tells a ticket state that has been copied from the one that it was copied from. If both used a contact's ticket, the
/// contact could open the letters of only one.
extension Locations {
    public var machineFile: String { "\(state)/machine" }

    /// There from a restore until the contacts have been asked to renew their tickets.
    public var renewalFile: String { "\(state)/renewal-owed" }

    public func syncCounter(of id: String) -> String { "\(state)/sync-\(id)" }
    public var syncCounters: [String] { files(in: state, startingWith: "sync-") }

    /// Makes the ticket state this machine's own, at its present path.
    public func claimState() throws {
        try makeStateFolder()
        try Files.write(try machine(), to: machineFile, replacing: true)
    }

    /// A state that names no machine, as that of release 1.1.0, becomes this one's.
    func isStateFromElsewhere() throws -> Bool {
        guard Files.exists(machineFile) else {
            if Files.isFolder(state) { try? claimState() }
            return false
        }
        return try Files.read(machineFile) != machine()
    }

    /// Hashed, as machine-id(5) asks.
    private func machine() throws -> Bytes {
        let id = (try? Files.read("/etc/machine-id")) ?? []
        return (try SHA256.hash("mayfly/1 machine".bytes + id + Files.resolved(state).systemBytes).hex + "\n").bytes
    }
}
