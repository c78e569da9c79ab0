internal import Crypto
import Octets
import Platform
import View

/// Where the master key waits while the vault is unlocked.
public struct KeyCache {
    public enum Place: String, Sendable {
        case keyring
        /// A file on tmpfs, for systems without a kernel keyring.
        case tmpfs
    }

    public struct Unlocking {
        let master: Secret
        public let place: Place
        public let expires: Seconds
    }

    private static let entrySize = 32 + 8
    private let name: String

    /// The path is part of the name, so that a copy of a vault is not unlocked along with it.
    init(vault id: Bytes, path: String) throws {
        name = try SHA256.hash(id + Files.resolved(path).utf8).prefix(View.nameSize).hex
    }

    private var keyringName: String { "mayfly:\(name)" }
    private var folder: String? { ViewRoot.fixed.keyFolder(named: name) }

    func store(_ master: Secret, seconds: Int) throws -> Unlocking {
        try clear()
        let expires = Clock.now + seconds
        let entry = try Secret(master, expires.bigEndianBytes)
        if KernelKeyring.store(entry, as: keyringName, seconds: seconds) {
            return Unlocking(master: master, place: .keyring, expires: expires)
        }
        let view = try View(keyNamed: name, in: .fixed)
        try File(creating: "\(view.path)/key").write(piece: entry)
        try view.linger(seconds: seconds)
        return Unlocking(master: master, place: .tmpfs, expires: expires)
    }

    public func load() throws -> Unlocking? {
        let inKeyring = try KernelKeyring.read(keyringName, count: Self.entrySize)
        guard
            let entry = inKeyring
                ?? folder.flatMap({ try? File(reading: "\($0)/key").readSecret(limit: Self.entrySize) }),
            entry.count == Self.entrySize
        else { return nil }
        let expires = entry.reveal(32..<Self.entrySize).reduce(0) { $0 << 8 | Int($1) }
        guard Clock.now < expires else { return nil }
        return Unlocking(master: try entry.slice(0..<32), place: inKeyring == nil ? .tmpfs : .keyring, expires: expires)
    }

    /// Returns false if the keyring is out of reach, and may still hold the key.
    @discardableResult
    public func clear() throws -> Bool {
        let isRemoved = KernelKeyring.remove(keyringName)
        if let folder { try Shredder.wipe(folder) }
        return isRemoved
    }
}
