import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Search
import Settings
import View

/// A message that the user has agreed to delete.
private struct Deletion {
    var letters: [Letter]
    /// If not, only the file goes, and an account fetches the message again.
    let isSound: Bool
    /// Where its file is by now. Nil if it has none.
    let path: () throws -> String?
}

/// Deletes messages, read or not.
public struct Deleter {
    /// One commit and one sync serve this many, each of which holds a descriptor until then.
    private static let deletionBatchSize = 200
    private static let unreadableStatuses: Set<Status> = [.noKey, .damaged, .unsupported]

    private let opener: Opener
    private let scanner: MailScanner
    private let locator: Locator
    private let burner: Burner
    private let ui: any UserInterface
    private let keepsTickets: Bool
    private let profile: UserProfile
    private let vault: Vault

    public init(_ profile: UserProfile, _ vault: Vault) {
        opener = Opener(vault, .letters)
        scanner = MailScanner(profile.maildir, opener)
        locator = profile.locator
        burner = Burner(profile, vault)
        ui = profile.ui
        keepsTickets = vault.locked.keepsTickets
        self.profile = profile
        self.vault = vault
    }

    /// Deletes messages after asking about those that cannot be read here.
    /// - Parameter isAgreed: true if the user has been asked already.
    public func shred(_ files: [MailFile], isAgreed: Bool = false) throws {
        var deletions: [Deletion] = []
        var unreadable: [Status] = []
        for file in files {
            let mail = try opener.open(file.bytes)
            if mail.status == .plain, let path = file.path, file.entry == nil {
                throw Failure(
                    .badInput, "\(path) is neither sealed nor in a maildir; nothing was changed",
                    hint: "shred(1) destroys other files")
            }
            deletions.append(
                Deletion(letters: mail.letters, isSound: mail.opensAsStored) { [locator] in try locator.path(of: file) }
            )
            unreadable += mail.sections.map(\.status).filter(Self.unreadableStatuses.contains).prefix(1)
        }
        if unreadable.contains(.unsupported) {
            ui.tell(
                "an unsupported letter cannot be burned here: its file goes, but a recorded copy stays readable")
        }
        if unreadable.contains(.noKey), !keepsTickets {
            ui.tell("a letter that waits on the machine with your tickets goes there too, at the next sync")
        }
        if !isAgreed, ui.isPresent || !unreadable.isEmpty {
            let doubt = unreadable.first.map { " (\(unreadable.count) cannot be read here: \($0.rawValue))" } ?? ""
            let reach = try Self.reach(of: files.compactMap(\.entry), in: profile)
            try ui.mustAgree("Destroy \(deletions.count.counting("message"))\(doubt)\(reach)?")
        }
        try delete(deletions)
    }

    /// Returns words for a question: the other folders that they would go from.
    public static func reach(of entries: [Entry], in profile: UserProfile) throws -> String {
        let names = try Removal.others(of: entries).map { $0.folder.name(in: profile.maildir).text }.distinct
        return names.isEmpty ? "" : ", from \(names.joined(separator: " and ")) too"
    }

    /// A letter that has, or may have, another sound copy stays alive: removing a duplicate must not destroy unread
    /// mail.
    private func delete(_ deletions: [Deletion]) throws {
        let (elsewhere, doubts) = try otherCopies(of: deletions)
        var keptCount = 0
        var agreed: [Deletion] = []
        for deletion in deletions {
            let ids = Set(deletion.letters.map(\.id))
            switch Shredding.decide(letters: ids, elsewhere: elsewhere, isCertain: doubts.isEmpty) {
            case .keep: keptCount += 1
            case .remove(let burning):
                if burning != ids { ui.tell("another copy of the letter is in the maildir, so it is not burned") }
                agreed.append(
                    Deletion(
                        letters: deletion.letters.filter { burning.contains($0.id) }, isSound: deletion.isSound,
                        path: deletion.path))
            }
        }
        for batch in agreed.batches(of: Self.deletionBatchSize) { try destroy(batch) }
        try Inventory.forgetDeleted(profile, vault)
        burner.tellOfDrafts(quoting: agreed.flatMap(\.letters))
        guard keptCount > 0, let doubt = Failure(skipped: doubts) else { return }
        let what = "kept \(keptCount.counting("letter")) that may have another copy, since \(doubt.what)"
        throw doubt.saying(what)
    }

    /// The IDs of those of their letters that are also in files which stay.
    private func otherCopies(of deletions: [Deletion]) throws -> (ids: Set<Bytes>, doubts: [Failure]) {
        let wanted = Set(deletions.flatMap(\.letters).map(\.id))
        guard !wanted.isEmpty else { return ([], []) }
        let fullScan = try scanner.fullScan { _, mail -> [Bytes]? in
            let ids = mail.letters.map(\.id).filter(wanted.contains)
            return ids.isEmpty ? nil : ids
        }
        let paths = try deletions.compactMap { try $0.path() }
        let doomed = Set(
            (paths + (try Removal.others(of: paths.compactMap(Entry.init(path:))).map(\.path))).map(Self.realName))
        // A symbolic link to a file that goes is no copy; a hard link is one, outside an account.
        let staying = fullScan.found.filter {
            !doomed.contains(Self.realName($0.entry.path))
                && !doomed.contains(Files.resolved($0.entry.path).systemBytes)
        }
        return (Set(staying.flatMap(\.output)), fullScan.doubts)
    }

    /// The same for every way to one name in one folder.
    private static func realName(_ path: String) -> Bytes {
        "\(Files.resolved(Files.parent(of: path)))/\(Files.name(of: path))".systemBytes
    }

    /// The keys go before the files.
    private func destroy(_ batch: [Deletion]) throws {
        try burner.burn(batch.flatMap(\.letters), in: nil, removing: false)
        let paths =
            try Removal.prepare(try batch.filter(\.isSound).compactMap { try $0.path() })
            + batch.filter { !$0.isSound }.compactMap { try $0.path() }
        // Syncing a whole filesystem would make one deletion wait for every other program's writes.
        if paths.count == 1 { return try Shredder.shred(paths[0]) }
        var files = Shredder.Batch()
        for path in paths { try files.shred(path) }
        try files.finish()
    }
}
