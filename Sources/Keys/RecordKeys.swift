internal import Crypto
internal import Envelope
import Octets
import Platform
internal import Store

/// The keys under which the records of a vault and of its ticket state are sealed and named.
struct RecordKeys: Sendable {
    private static let size = 32

    let sealing: Secret
    /// It outlasts the master key, since a row cannot be renamed: it holds only a hash of its name.
    let naming: Secret
    /// The sealing key of the last master key, for as long as the ticket state may have records under it.
    let previous: Secret?

    /// Returns nil if the vault has another master key by now.
    init?(master: Secret, in vault: Database) throws {
        sealing = try Self.sealingKey(of: master)
        guard let row = try vault.value(for: LockedVault.Row.keys) else {
            (naming, previous) = (try hmac(master, "mayfly/1 vault names".bytes), nil)
            return
        }
        guard let stored = try Self.open(row, with: sealing) else { return nil }
        var reader = SecretReader(stored)
        naming = try reader.secret(Self.size)
        previous = reader.isAtEnd ? nil : try reader.secret(Self.size)
    }

    private init(sealing: Secret, naming: Secret, previous: Secret?) {
        self.sealing = sealing
        self.naming = naming
        self.previous = previous
    }

    func succeeded(by master: Secret) throws -> RecordKeys {
        RecordKeys(sealing: try Self.sealingKey(of: master), naming: naming, previous: sealing)
    }

    var withoutPrevious: RecordKeys { RecordKeys(sealing: sealing, naming: naming, previous: nil) }

    func store(in vault: Database) throws {
        let stored = try previous.map { try Secret(naming, $0) } ?? naming
        try vault.set(try AEAD(key: sealing).box(stored, associated: LockedVault.Row.keys), for: LockedVault.Row.keys)
    }

    /// Throws if the vault has another master key by now, under which a record that these keys seal would never open.
    func requireCurrent(in vault: Database) throws {
        guard let row = try vault.value(for: LockedVault.Row.keys), try Self.open(row, with: sealing) == nil else {
            return
        }
        throw Failure(.locked, "the passphrase was changed while this command ran", hint: "run it again")
    }

    private static func sealingKey(of master: Secret) throws -> Secret {
        try hmac(master, "mayfly/1 vault records".bytes)
    }

    private static func open(_ row: Bytes, with key: Secret) throws -> Secret? {
        try AEAD(key: key).unbox(row[...], associated: LockedVault.Row.keys)
    }
}
