internal import Crypto
internal import Envelope
import Octets
import Platform
internal import Store

/// The vault as it is without a passphrase: it shows the archive key's public half, and nothing else.
public final class LockedVault: Sendable {
    /// The rows that are not records. Their keys are shorter than any record's.
    enum Row {
        static let header = "header".bytes
        static let master = "master".bytes
        static let failures = "failures".bytes
        static let keys = "keys".bytes
        static let all = [header, master, failures, keys]
    }

    static let idSize = 8
    private static let freeTries = 5
    private static let longestWait = 900

    let locations: Locations
    let database: Database
    let id: Bytes
    /// Whether the ticket state was last used on another machine or at another path.
    public let isFromElsewhere: Bool
    /// `keepsTickets` is false on a machine that leaves the tickets to another, or may have to.
    public let keepsTickets: Bool

    /// Returns nil if there is no vault.
    public init?(at locations: Locations, keepsTickets: Bool = true) throws {
        self.locations = locations
        database = Database(vaultPath: locations.vaultFile)
        guard let header = try database.value(for: Row.header) else { return nil }
        id = Bytes(header.prefix(Self.idSize))
        isFromElsewhere = try keepsTickets && locations.isStateFromElsewhere()
        self.keepsTickets = keepsTickets && !isFromElsewhere
    }

    /// It follows a rotation, even in a command that began before it.
    public func archiveKey() throws -> ArchiveKey {
        try ArchiveKey { [database] in
            let point = try database.value(for: Row.header)?.dropFirst(Self.idSize)
            guard let key = try point.flatMap({ try PublicKey(point: Bytes($0)) }) else { throw Failure.damagedRecord }
            return key
        }
    }

    public func cache() throws -> KeyCache { try KeyCache(vault: id, path: locations.vaultFile) }
    public func hasPassphrase() throws -> Bool { try masterBox().needsPassphrase }

    /// The vault, if it is unlocked or has no passphrase.
    public func openUnattended() throws -> Vault? {
        if let entry = try cache().load(), try isCurrent(entry.master) { return try Vault(self, master: entry.master) }
        let box = try masterBox()
        if box.needsPassphrase { return nil }
        guard let master = try box.open(passphrase: nil, label: id) else { throw Failure.damagedRecord }
        return try Vault(self, master: master)
    }

    /// - Parameter announce: told the seconds that this try must wait because of earlier wrong ones.
    public func open(passphrase: Secret, announce: (Int) -> Void) throws -> Vault {
        let (failures, latest) = try wrongTries()
        let wait = Self.wait(afterFailures: failures)
        // The time left is never more than the whole wait, even if the clock was set back.
        let left = min(wait * 1000, latest + wait * 1000 - Clock.milliseconds)
        if left > 0 {
            announce((left + 999) / 1000)
            Clock.sleep(milliseconds: left)
        }
        // Counted before the answer is known, so that killing the process does not undo it. A full disk must not
        // keep the owner out.
        try? database.transaction { try recordWrongTries(try wrongTries().count + 1) }
        guard let master = try masterBox().open(passphrase: passphrase, label: id) else {
            try? database.transaction { try recordWrongTries(try wrongTries().count) }
            throw Failure(.locked, "wrong passphrase", hint: "try again; after five wrong ones, each try waits longer")
        }
        try? database.remove(from: Row.failures, through: Row.failures)
        return try Vault(self, master: master, wasGivenPassphrase: true)
    }

    /// Returns false for a master key from before a change of passphrase, or from after one that this copy has not
    /// seen.
    func isCurrent(_ master: Secret) throws -> Bool {
        guard let keys = try RecordKeys(master: master, in: database) else { return false }
        return try SealedRecords(vault: database, keys: keys).contains(Vault.identityKey)
    }

    /// Throws unless the rows that are not sealed have their form.
    func checkOpenRows() throws {
        _ = try archiveKey()
        _ = try wrongTries()
        guard try masterBox().couldHoldKey else { throw database.damaged }
    }

    /// Returns the wait in seconds.
    static func wait(afterFailures failures: Int) -> Int {
        failures < freeTries ? 0 : min(2 << min(failures - freeTries, 16), longestWait)
    }

    private func wrongTries() throws -> (count: Int, latestMilliseconds: Int) {
        guard let row = try database.value(for: Row.failures) else { return (0, 0) }
        var reader = ByteReader(row[...], shortfall: Failure.damagedRecord)
        return (Int(try reader.number(UInt32.self)), Int(try reader.number(UInt64.self) & UInt64(Int.max / 2)))
    }

    private func recordWrongTries(_ count: Int) throws {
        try database.set(UInt32(clamping: count).bigEndianBytes + Clock.milliseconds.bigEndianBytes, for: Row.failures)
    }

    private func masterBox() throws -> PassphraseBox {
        guard let bytes = try database.value(for: Row.master) else { throw Failure.damagedRecord }
        return PassphraseBox(bytes: bytes)
    }
}
