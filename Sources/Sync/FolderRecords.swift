import Maildir
import Model
import Octets
import Platform
internal import Store

/// A mailbox of the provider's, as it was when it was last listed.
struct Mailbox {
    let id: Int
    let name: Bytes
    let status: Provider.Status

    /// Whether its UIDs still mean what they did.
    func continues(as now: Provider.Status) -> Bool {
        now.validity == status.validity && (now.next == 0 || now.next >= status.next)
    }
}

/// A folder here, and what it is at the provider.
struct Folder {
    let id: Int
    let maildir: Maildir
    /// Both are nil if the provider has no such folder.
    let name: Bytes?
    let mailbox: Int?
    let label: Bytes?
    /// Whether the provider had it, so that it goes once it is empty.
    let isLeaving: Bool
    /// When its new and its cur had last changed, if all in them was settled then.
    let times: Bytes
}

extension SyncState {
    func mailboxes() throws -> [Int: Mailbox] {
        let all = try rows("SELECT id, name, validity, next, count, modseq FROM mailboxes") {
            Mailbox(
                id: $0.integer(0), name: $0.bytes(1),
                status: Provider.Status(
                    validity: $0.integer(2), next: $0.integer(3), count: $0.integer(4), modseq: $0.integer(5)))
        }
        return Dictionary(uniqueKeysWithValues: all.map { ($0.id, $0) })
    }

    /// INBOX first.
    func folders() throws -> [Folder] {
        try rows(
            "SELECT id, path, name, mailbox, label, label IS NULL, is_leaving, times FROM folders ORDER BY name IS NOT ?, id",
            RemoteFolders.inbox
        ) {
            Folder(
                id: $0.integer(0), maildir: Maildir(tree.path + $0.systemString(1)),
                name: $0.optionalInteger(3) == nil ? nil : $0.bytes(2),
                mailbox: $0.optionalInteger(3), label: $0.integer(5) == 1 ? nil : $0.bytes(4),
                isLeaving: $0.integer(6) == 1, times: $0.bytes(7))
        }
    }

    /// Gives a row to each folder here that has none, and returns the parts of all.
    /// It throws rather than pass one over, whose mail would count as missing.
    func findLocalFolders() throws -> [Maildir: [FolderTree.Part]] {
        let found = try FolderTree(tree)
        if let failure = Failure(skipped: found.skipped) { throw failure }
        let own = found.folders.filter { $0.accountTree == tree }
        let (ownSet, known) = (Set(own), Set(try folders().map(\.maildir)))
        let new = ownSet.subtracting(known)
        if !new.isEmpty {
            try transaction {
                for folder in own where new.contains(folder) {
                    try run("INSERT INTO folders (path) VALUES (?)", path(of: folder))
                }
            }
        }
        // Another account has been set up in these.
        for folder in found.folders where !ownSet.contains(folder) && known.contains(folder) {
            try run("DELETE FROM folders WHERE path = ? AND name IS NULL", path(of: folder))
        }
        return Dictionary(grouping: found.parts, by: \.folder).filter { ownSet.contains($0.key) }
    }

    /// Has a folder here for each of the provider's. The places of one that it has no more count as gone.
    func record(_ remote: RemoteFolders) throws {
        _ = try findLocalFolders()
        let known = try folders()
        let names = try mailboxes().mapValues(\.name)
        let wanted = Dictionary(remote.all.map { ($0.name, $0) }) { first, _ in first }
        let isCurrent = { (folder: Folder) in
            folder.name.flatMap { wanted[$0] }.map { $0.mailbox == folder.mailbox.flatMap { names[$0] } } ?? false
        }
        let (kept, lost) = (known.filter(isCurrent), known.filter { $0.name != nil && !isCurrent($0) })
        let keptNames = Set(kept.compactMap(\.name))
        let new = remote.all.filter { !keptNames.contains($0.name) }
        if !lost.isEmpty || !new.isEmpty {
            try transaction {
                for folder in lost {
                    try run(
                        "UPDATE folders SET (name, mailbox, label, is_leaving) = (NULL, NULL, NULL, 1) WHERE id = ?",
                        folder.id)
                    try run("UPDATE mailboxes SET modseq = 0 WHERE id = ?", folder.mailbox)
                    try noteGone(where: "folder", is: folder.id)
                }
                try add(new, among: known.filter { !isCurrent($0) }.map(\.maildir), beside: kept.map(\.maildir))
                try run("DELETE FROM mailboxes WHERE id NOT IN (SELECT mailbox FROM folders WHERE mailbox NOT NULL)")
            }
        }
        for folder in try folders() where folder.name != nil && !Files.isFolder("\(folder.maildir.path)/cur") {
            try folder.maildir.create()
        }
    }

    /// - Parameter free: the folders here that stand for none. One that has the name is taken.
    private func add(_ new: [RemoteFolders.Remote], among free: [Maildir], beside others: [Maildir]) throws {
        let byName = Dictionary(free.map { (FolderName(steps: FolderPath.steps(of: path(of: $0))), $0) }) { first, _ in
            first
        }
        var taken = Set(others)
        for remote in new {
            var folder =
                byName[FolderName(steps: remote.steps)] ?? Maildir(tree.path + FolderPath.path(for: remote.steps))
            for number in 2... {
                if taken.insert(folder).inserted { break }
                folder = Maildir(
                    tree.path
                        + FolderPath.path(for: remote.steps.dropLast() + ["\(remote.steps.last ?? "") (\(number))"]))
            }
            try run(
                "INSERT INTO mailboxes (name) VALUES (?) ON CONFLICT (name) DO UPDATE SET modseq = 0", remote.mailbox)
            try run("INSERT OR IGNORE INTO folders (path) VALUES (?)", path(of: folder))
            try run(
                "UPDATE folders SET (name, mailbox, label, is_leaving) = (?, (SELECT id FROM mailboxes WHERE name = ?), ?, 0) WHERE path = ?",
                remote.name, remote.mailbox, remote.label, path(of: folder))
        }
    }

    /// A place that no file has stood for leaves nothing to be done.
    /// - Parameter column: of our own choosing.
    func noteGone(where column: String, is value: Int) throws {
        try run("DELETE FROM places WHERE \(column) = ? AND (agreed IS NULL OR message IS NULL)", value)
        try run("UPDATE places SET uid = NULL WHERE \(column) = ?", value)
    }

    /// Writes down which folder has which role, for the commands that file mail.
    /// - Parameter chosen: by the settings, which overrule the provider.
    func recordRoles(_ remote: RemoteFolders, chosen: [FolderRole: String]) throws {
        let paths = Dictionary(
            try folders().compactMap { folder in folder.name.map { ($0, path(of: folder.maildir)) } }
        ) { first, _ in first }
        var roles: [FolderRole: String] = [:]
        for role in FolderRole.allCases {
            guard let steps = chosen[role]?.split(separator: "/").map(String.init) else {
                roles[role] = remote.all.first { $0.role == role }.flatMap { paths[$0.name] }
                continue
            }
            roles[role] =
                remote.all.first { $0.steps == steps }.flatMap { paths[$0.name] } ?? FolderPath.path(for: steps)
        }
        try FolderRoles.write(roles, in: tree)
    }

    /// Removes the folders that the provider has no more, once nothing is left in them.
    func removeLeftFolders() throws {
        for folder in try folders() where folder.name == nil && (folder.isLeaving || !folder.maildir.exists) {
            guard try number("SELECT 1 FROM places WHERE folder = ?1 OR target = ?1 LIMIT 1", folder.id) == nil,
                try folder.maildir.removeIfEmpty()
            else { continue }
            try run("DELETE FROM folders WHERE id = ?", folder.id)
        }
    }
}
