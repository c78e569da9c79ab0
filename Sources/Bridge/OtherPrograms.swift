import Maildir
import Model
import Octets
import Platform

/// The programs that keep something of a maildir elsewhere, by the traces that they leave.
public struct OtherPrograms {
    let hasDovecot: Bool
    /// mbsync or offlineimap, in a maildir that no account has adopted.
    public let hasSyncTool: Bool
    private let hasNotmuch: Bool

    public init(using maildir: Maildir) throws {
        let listing =
            Files.isFolder(maildir.path) ? try MaildirListing(maildir) { SyncNames.isByOfflineimap($0.name) } : nil
        let folders = listing?.tree.folders ?? []
        let has = { (name: String) in folders.contains { Files.exists("\($0.path)/\(name)") } }
        let overlaps = { (path: String) in Files.isInside(path, maildir.path) || Files.isInside(maildir.path, path) }
        hasDovecot = has("dovecot-uidlist")
        // In Maildir++, a folder that is new to mbsync is known by the inbox that holds it.
        let around = folders + [Maildir(Files.parent(of: maildir.path))]
        let hasMbsync = has(".mbsyncstate") || around.contains(where: SyncGuards.isKnownToMbsync)
        let hasOfflineimap = listing?.entries.isEmpty == false || Self.offlineimapFolders.contains(where: overlaps)
        hasSyncTool = try maildir.accountTree == nil && (hasMbsync || hasOfflineimap || SyncGuards.isSynced(maildir))
        let isBesideIndex = [maildir.path, Files.parent(of: maildir.path)].contains { Files.exists("\($0)/.notmuch") }
        hasNotmuch = isBesideIndex || Self.notmuchFolders.contains(where: overlaps)
    }

    var indexWarnings: [String] {
        let dovecot = "Dovecot uses this maildir: old Subjects stay in each dovecot.index.cache until you delete it"
        let remedy = "notmuch new; notmuch reindex \"*\"; notmuch compact"
        let notmuch =
            "notmuch indexes this maildir: the words stay in its database until '\(remedy)'; "
            + "it finds its tags by the Message-ID, so save them first with 'notmuch dump'"
        return (hasDovecot ? [dovecot] : []) + (hasNotmuch ? [notmuch] : [])
    }

    private static var settingsFolder: String { Environment["XDG_CONFIG_HOME"] ?? "\(Environment.home)/.config" }

    private static var offlineimapFolders: [String] {
        paths(
            named: ["localfolders"], in: ["\(Environment.home)/.offlineimaprc", "\(settingsFolder)/offlineimap/config"])
    }

    private static var notmuchFolders: [String] {
        let profile = Environment["NOTMUCH_PROFILE"] ?? "default"
        let files = ["\(Environment.home)/.notmuch-config", "\(settingsFolder)/notmuch/\(profile)/config"]
        let named = paths(named: ["path", "mail_root"], in: Environment["NOTMUCH_CONFIG"].map { [$0] } ?? files)
        let data = Environment["XDG_DATA_HOME"] ?? "\(Environment.home)/.local/share"
        let usual = Environment["MAILDIR"] ?? "\(Environment.home)/mail"
        return named.isEmpty && Files.isFolder("\(data)/notmuch/\(profile)") ? [usual] : named
    }

    /// Reads paths from "name = path" lines. One that is not absolute starts at the home folder.
    private static func paths(named names: [String], in files: [String]) -> [String] {
        let lines = files.flatMap { ((try? Files.read($0)) ?? []).text.lines }
        return lines.compactMap { line in
            let halves = line.split(maxSplits: 1) { $0 == "=" || $0 == ":" }.map(\.trimmed)
            guard halves.count == 2, names.contains(halves[0]), !halves[1].isEmpty else { return nil }
            let path = Environment.expand(halves[1].replacing("$HOME", with: "~"))
            return path.hasPrefix("/") ? path : "\(Environment.home)/\(path)"
        }
    }
}
