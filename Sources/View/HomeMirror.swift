import Octets
import Platform

/// Makes a view's home: a folder of links to what the real one holds, so that old files can be read and new ones land
/// in the view.
struct HomeMirror {
    /// What programs write history and caches to, and so is not linked: whole names, and parts of names.
    private static let histories = [
        ".local", ".w3m", ".emacs.d", ".nano", ".joe_state", ".notmuch-config", ".thumbnails", ".mblaze",
    ]
    private static let historyWords = [
        "hist", "hst", "cache", "viminfo", "backup", "undo", "swap", "session", "recent", "buffers",
    ]
    /// Folders where editors keep their drafts beside their settings, and how many levels of each are made anew.
    private static let mirrored = [".config": 2, ".vim": 1]
    /// This many are enough to know a folder of maildirs, and no delay for one of 100,000 pictures.
    private static let childrenExamined = 100

    let view: View
    /// For real folders that hold mail, the folders in the view that take their place. Empty unless a mail reader runs.
    let standIns: [String: String]

    static func isHistory(_ name: String) -> Bool {
        histories.contains(name) || historyWords.contains(where: name.lowercased().contains)
    }

    func make() throws {
        let home = Files.resolved(Environment.home)
        try view.makeFolder(".home/.local")
        try mirror(home, as: ".home", levels: 1, above: [])
        for (name, levels) in Self.mirrored {
            let real = name == ".config" ? Environment["XDG_CONFIG_HOME"] : nil
            try mirror(real ?? "\(home)/\(name)", as: ".home/\(name)", levels: levels, above: [home])
        }
        try Files.makeLink("\(view.path)/.home/.local/bin", to: "\(home)/.local/bin")
    }

    /// - Parameter above: the real folders that are being mirrored already, so that a loop of links ends.
    private func mirror(_ source: String, as name: String, levels: Int, above: [String]) throws {
        let real = Files.resolved(source)
        guard !above.contains(real), let children = try? Files.list(source) else { return }
        let folder = try view.makeFolder(name)
        for child in children where Self.mirrored[child] == nil {
            // The user's own documents may be called anything.
            let isDocument = name == ".home" && !child.hasPrefix(".")
            if !isDocument, Self.isHistory(child) { continue }
            let path = "\(source)/\(child)"
            if let standIn = standIn(for: path) {
                try Files.makeLink("\(folder)/\(child)", to: standIn)
            } else if isMailbox(path) {
                continue
            } else if holdsMail(path) || (levels > 1 && Files.isFolder(path)) {
                try mirror(path, as: "\(name)/\(child)", levels: levels - 1, above: above + [real])
            } else {
                try Files.makeLink("\(folder)/\(child)", to: path)
            }
        }
    }

    private func standIn(for path: String) -> String? {
        guard !standIns.isEmpty else { return nil }
        let real = Files.resolved(path)
        return standIns.lazy.compactMap { folder, standIn in
            Files.remainder(of: real, below: folder).map { standIn + $0 }
        }.first
    }

    /// Whether it has one of our maildirs below it, or other mailboxes in it, as mutt's ~/Mail does.
    private func holdsMail(_ path: String) -> Bool {
        guard !standIns.isEmpty, Files.isFolder(path) else { return false }
        if standIns.keys.contains(where: { Files.isInside($0, path) }) { return true }
        if Files.name(of: path).lowercased().hasSuffix("mail") { return true }
        let children = (try? Files.list(path)) ?? []
        return children.prefix(Self.childrenExamined).contains { Files.isFolder("\(path)/\($0)/cur") }
    }

    /// Any other maildir or mbox. What a mail reader files under its name stays in the view, and is sealed.
    private func isMailbox(_ path: String) -> Bool {
        guard !standIns.isEmpty else { return false }
        guard FileInfo(path)?.kind == .regular else { return Files.isFolder("\(path)/cur") }
        let start = try? File(withoutWaiting: path).read(0..<5)
        return start == "From ".chunk || ["mbox", "sent", "postponed"].contains(Files.name(of: path))
    }
}
