import Keys
import Mail
import Maildir
import Model
import Octets
import Platform
import Policy

/// Gives a sync tool what the provider has seen, and nothing else in the clear.
final class SyncLens: Lens {
    /// A first download would otherwise start `notify` for each of thousands.
    private static let quietMilliseconds = 10_000

    let audience = MountLayout.Audience.syncTool
    private let account: Account
    private let keys: LastingVault
    private let archiveKey: ArchiveKey
    private var notifiedAt: Int?
    private var hasDecoys = false

    init(_ account: Account, _ keys: LastingVault) throws {
        self.account = account
        self.keys = keys
        archiveKey = try account.lockedVault().archiveKey()
    }

    /// Whether a stored message may have the provider's mark, which only the vault can tell for sure.
    static func mayBeMarked(_ header: HeaderBlock) -> Bool {
        header.fields.prefix(2).map(\.name) == [Carrier.statusField, Carrier.syncedField].map { $0.lowercased() }
    }

    static func mayBeMarked(at path: String) -> Bool {
        guard let start = try? File(withoutWaiting: path).next() else { return false }
        return mayBeMarked(HeaderBlock(parsing: start.prefix(256), isWhole: true))
    }

    func contents(of file: File) throws -> Blob {
        let stored = try Spool.take(file)
        guard Self.mayBeMarked(try HeaderBlock(stored)) else { return try stored.inMemory() }
        let envelopes = try keys.recent().envelopes
        // Were it sent as it is, the server would drop its good copy for it.
        let damaged = Failure(
            .badInput, "\(file.name) is damaged, so it cannot go to the server",
            hint: "restore it from a backup of the maildir, or 'mayfly shred' it")
        guard let part = try Receiver.search(stored).envelopes.first?.part else { throw damaged }
        do {
            let opened = try envelopes.open(try part.source(), keeping: part.encodedSize)
            return try opened.marks.contains(.seenByProvider) ? opened.mail : stored.inMemory()
        } catch is Unopenable {
            throw damaged
        }
    }

    /// For a message that is to go up. The tool would delete it at its old place first, and find the damage afterwards.
    func requireServable(_ path: String) throws {
        do { _ = try contents(of: try File(withoutWaiting: path)) } catch let failure as Failure
            where failure.isMissingFile
        {} catch let failure as Failure where failure.liesInInput {
            let hint =
                "restore it from a backup; or, if it was moved, move it on the server too and 'mayfly shred' it here"
            throw Failure(.badInput, "\(failure.what); nothing was synced", hint: hint)
        }
    }

    func requireKeys() throws { _ = try keys.recent() }

    func store(_ mail: Blob, in folder: Maildir, _ placement: Delivery.Placement) throws {
        if !hasDecoys, SyncNames.isByOfflineimap(placement.name) {
            try SyncGuards.installDecoys(in: account.maildir, folders: try account.maildir.folders())
            hasDecoys = true
        }
        let search = try Receiver.search(mail)
        let vault = search.envelopes.isEmpty ? nil : try? keys.recent()
        let receiver = Receiver(account.settings, archiveKey: archiveKey, vault: vault)
        let delivery = try Delivery(to: folder, placement)
        let status = try receiver.admitFromProvider(search, to: delivery)
        try delivery.commit()
        let now = Clock.uptimeMilliseconds
        guard delivery.entry.isUnread, status != .blocked, notifiedAt.map({ now - $0 > Self.quietMilliseconds }) ?? true
        else { return }
        notifiedAt = now
        receiver.notify(status)
    }

    func prepareToLose(_ path: String) {}

    func prepareToMove(_ path: String) {}
}
