internal import Crypto
internal import Envelope
import Model
import Octets
import Platform

/// All that a vault holds. As a file: `"mayfly backup" ‖ version u8 ‖ time u64`, then a `PassphraseBox`.
public struct Backup {
    /// This limit has room for 100,000 contacts.
    public static let maximumFileSize: Int = 256 << 20
    private static let magic = "mayfly backup".bytes

    let identity: Identity
    public let contacts: [Contact]
    public let groups: [Group]
    let tags: Tags

    init(identity: Identity, contacts: [Contact], groups: [Group] = [], tags: Tags = Tags()) {
        self.tags = tags
        self.identity = identity
        self.contacts = contacts
        self.groups = groups
    }

    public var fingerprint: String { identity.fingerprint }

    /// Whether contacts may have sealed post-quantum letters to it.
    public var holdsSeed: Bool { identity.suite == .postQuantum }

    /// Whether it opens the mail that is sealed to this key.
    public func holds(_ key: ArchiveKey) throws -> Bool {
        identity.archiveKeys.map(\.publicKey).contains(try key.current())
    }

    func sealed(passphrase: Secret) throws -> Bytes {
        let version = tags.messages.isEmpty ? identity.version : FormatVersion.backup
        let header = Self.magic + [UInt8(version)] + Clock.now.bigEndianBytes
        return header + (try PassphraseBox(try encoded(), passphrase: passphrase, label: header).bytes)
    }

    /// - Parameter passphrase: asked for only once the file looks like a backup.
    public static func open(_ file: Bytes, passphrase: () throws -> Secret) throws -> (backup: Backup, madeAt: Seconds)
    {
        let notABackup = Failure(
            .badInput, "the file is not a mayfly backup", hint: "give the file that 'mayfly backup' wrote")
        var reader = ByteReader(file[...], shortfall: notABackup)
        guard try reader.bytes(magic.count) == magic else { throw notABackup }
        let version: UInt8 = try reader.number()
        guard (1...FormatVersion.backup).contains(Int(version)) else {
            throw Failure(
                .badInput, "the backup is in format \(version), which this mayfly cannot read", hint: "upgrade mayfly")
        }
        let madeAt = Seconds(clamping: try reader.number(UInt64.self))
        let (header, box) = (Bytes(file.dropLast(reader.rest.count)), PassphraseBox(bytes: Bytes(reader.rest)))
        guard let contents = try box.open(passphrase: try passphrase(), label: header) else {
            throw Failure(
                .locked, "wrong passphrase, or the backup is damaged; nothing was changed",
                hint: "give the passphrase that the backup was made with, or try another copy")
        }
        return (try Backup(decoding: contents), madeAt)
    }

    func encoded() throws -> Secret {
        let keys = try identity.encoded()
        var rest = Bytes()
        rest.append(list: contacts) { $0.append(field: $1.encoded) }
        rest.append(list: groups) { $0.append(field: $1.encoded) }
        if !tags.messages.isEmpty {
            rest.append(list: Array(tags.messages)) { $0 += TagRecord.encode($1.key, $1.value) }
        }
        return try Secret(UInt32(keys.count).bigEndianBytes, keys, rest)
    }

    init(decoding contents: Secret) throws {
        func framed<Value>(_ decode: (inout ByteReader) throws -> Value, _ reader: inout ByteReader) throws -> Value {
            var inner = ByteReader(try reader.field()[...], shortfall: Failure.damagedRecord)
            return try decode(&inner)
        }
        var reader = SecretReader(contents)
        identity = try Identity(decoding: try reader.secret(Int(try reader.number(UInt32.self))))
        (contacts, groups, tags) = try reader.rest().decoded {
            (
                try $0.list { try framed(Contact.init, &$0) }, try $0.list { try framed(Group.init, &$0) },
                Tags(Dictionary(try $0.isAtEnd ? [] : $0.list(TagRecord.decode)) { first, _ in first })
            )
        }
    }
}
