import Keys
import Maildir
import Model
import Octets
import Platform
internal import Store

/// Finding the messages whose files are not as they were last agreed.
extension AccountSync {
    /// A folder's time moves in steps, so a change within this of the last may leave it as it is.
    private static let settlingMilliseconds = 20

    struct Scan {
        /// For each message that needs a plan, its file in each folder.
        var files: [Int: [Int: Entry]] = [:]
        /// What to note of the folders if nothing is left to do.
        var times: [Int: Bytes] = [:]
    }

    /// Returns nil if files were being renamed meanwhile, so that one may have been missed.
    func scan() throws -> Scan? {
        let start = Clock.milliseconds
        let parts = try state.findLocalFolders()
        let folders = try state.folders()
        var scan = Scan()
        var messages = Set(
            try state.rows(
                "SELECT message FROM places WHERE \(SyncState.unsettled) UNION SELECT message FROM deletions UNION SELECT message FROM damaged"
            ) { $0.integer(0) })
        for folder in folders {
            let own = parts[folder.maildir, default: []]
            let times = own.map(\.info.changedNanoseconds)
            guard times.flatMap(\.bigEndianBytes) != folder.times || times.isEmpty else { continue }
            try findChanges(in: folder, parts: own, into: &messages)
            // Some filesystems count only seconds.
            let isSettled = times.allSatisfy {
                start - $0 / 1_000_000 > ($0.isMultiple(of: 1_000_000_000) ? 2000 : Self.settlingMilliseconds)
            }
            if isSettled, !times.isEmpty { scan.times[folder.id] = times.flatMap(\.bigEndianBytes) }
        }
        guard !messages.isEmpty else { return scan }
        var stems: [String: Int] = [:]
        for message in messages {
            scan.files[message] = [:]
            try state.each("SELECT stem FROM files WHERE message = ?", message) { stems[$0.systemString(0)] = message }
        }
        let found = try files(named: stems)
        // A file under a new name has to be looked into first.
        let latest = try state.findLocalFolders()
        let times = { (all: [Maildir: [FolderTree.Part]]) in all.mapValues { $0.map(\.info.changedNanoseconds) } }
        guard times(latest) == times(parts), try Set(files(named: stems).map(\.file)) == Set(found.map(\.file)) else {
            return nil
        }
        let ids = Dictionary(uniqueKeysWithValues: folders.map { ($0.maildir, $0.id) })
        for entry in found {
            if let message = stems[entry.stem], let folder = ids[entry.folder] { scan.files[message]?[folder] = entry }
        }
        return scan
    }

    private func files(named stems: [String: Int]) throws -> [Entry] {
        let listing = try MaildirListing(state.tree) { stems[$0.identity.stem] != nil }
        if let failure = Failure(skipped: listing.skipped) { throw failure }
        return listing.entries
    }

    private func findChanges(in folder: Folder, parts: [FolderTree.Part], into messages: inout Set<Int>) throws {
        var expected: [String: (message: Int, flags: MailFlags)] = [:]
        var missing: Set<Int> = []
        try state.each(
            "SELECT stem, message, agreed FROM places LEFT JOIN files USING (message) WHERE folder = ? AND agreed NOT NULL AND message != 0",
            folder.id
        ) {
            expected[$0.systemString(0)] = ($0.integer(1), MailFlags(rawValue: $0.integer(2)))
            missing.insert($0.integer(1))
        }
        var strangers: [Entry] = []
        for part in parts {
            for file in try part.files() {
                guard let (message, flags) = expected[file.identity.stem] else {
                    let known = try state.rows("SELECT message FROM files WHERE stem = ?", file.identity.stem) {
                        $0.optionalInteger(0)
                    }
                    if let message = known.first ?? nil { messages.insert(message) }
                    if known.isEmpty { strangers.append(Entry(file)) }
                    continue
                }
                missing.remove(message)
                if file.mailFlags != flags { messages.insert(message) }
            }
        }
        messages.formUnion(missing)
        for batch in strangers.batches(of: 1000) { messages.formUnion(try meet(batch)) }
    }

    /// Records files of new names, and returns the messages that they are copies of. The others stay on this machine.
    private func meet(_ strangers: [Entry]) throws -> [Int] {
        let tags: [(stem: String, tag: Int)] = strangers.compactMap { entry in
            do {
                guard let bytes = try sealing.sealedFile(of: entry) else { return nil }
                return (entry.stem, try state.identities.tag(of: bytes))
            } catch {
                if !entry.hasGone(Failure(error)) { report(Failure(error)) }
                return nil
            }
        }
        if tags.count < strangers.count { hasUnmetFiles = true }
        return try state.transaction {
            try tags.compactMap { stem, tag in
                let message = try state.number("SELECT message FROM files WHERE tag = ? AND message NOT NULL", tag)
                try state.run("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", stem, message, tag)
                return message
            }
        }
    }
}
