import Octets
import Platform
import Policy

/// How much of a message the user has had before them.
public final class Shown {
    public enum Item: Hashable, Sendable {
        case text
        case attachment(name: String)
    }

    private var byUs: Set<Item> = []
    private var byOthers: Set<Item> = []
    /// Files that another program was given, and has not been seen to open, with what each holds.
    private var offered: [String: [Item]] = [:]
    private var watcher: FolderWatcher?

    /// mayfly has drawn all of it, or handed it over for good.
    public func note(_ item: Item) { byUs.insert(item) }

    /// Runs another program, and returns its status. A file counts once it has been opened, which a desktop program
    /// does only after its command has ended.
    func offering(_ files: [String: [Item]], to program: () throws -> Int32) throws -> Int32 {
        let watcher = try watcher ?? FolderWatcher()
        self.watcher = watcher
        try noteOpenedFiles()
        for path in files.keys { try watcher.watch(path, for: .opened) }
        let status = try program()
        if status == 0 { offered.merge(files) { $1 } }
        return status
    }

    /// Call this before the view is wiped, since wiping opens every file.
    func stopWatching() throws {
        defer { watcher = nil }
        try noteOpenedFiles()
    }

    var reliesOnOtherProgram: Bool { !byOthers.isSubset(of: byUs) }

    public func missing(from rendering: Rendering) -> Burning.Unshown? {
        let shown = byUs.union(byOthers)
        guard shown.contains(.text) else { return .text }
        let missed = rendering.attachments.count { $0.burnsUnshown && !shown.contains($0.item) }
        return missed > 0 ? .attachments(count: missed) : nil
    }

    private func noteOpenedFiles() throws {
        while let changes = try watcher?.changes(milliseconds: 0), !changes.isEmpty {
            for change in changes where change.events.contains(.opened) {
                byOthers.formUnion(change.path.flatMap { offered.removeValue(forKey: $0) } ?? [])
            }
        }
    }
}

extension Rendering.Attachment {
    public var item: Shown.Item { .attachment(name: name) }
}
