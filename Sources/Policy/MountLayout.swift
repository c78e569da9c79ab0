import Model
import Octets

/// What a path in a mounted maildir stands for.
public enum MountLayout {
    public enum Audience: Sendable { case syncTool, reader }

    public enum Place: Equatable, Sendable {
        /// In a new or a cur.
        case message
        /// In a tmp.
        case undelivered
        /// A file of mbsync's, which on the disk is inside its guard.
        case guarded
        /// A folder, or else a sync tool's state, which may be written as it is.
        case state
        /// A folder, or else a file that can only be read.
        case other
        case hidden

        public var holdsMail: Bool { self == .message || self == .undelivered }
    }

    public static let parts: [String] = ["cur", "new", "tmp"]
    /// What mbsync adds to the name of a state file, wherever its settings put that.
    private static let stateEndings = [".lock", ".journal", ".new"]
    private static let syncPrograms = ["mbsync", "isync", "offlineimap"]

    /// - Parameter steps: the names on the way from the top.
    public static func place(of steps: [String], for audience: Audience) -> Place {
        guard let name = steps.last else { return .other }
        let above = steps.dropLast()
        if above.contains(where: SyncNames.isOurs) { return .hidden }
        if let parent = above.last, parts.contains(parent) { return parent == "tmp" ? .undelivered : .message }
        if SyncNames.isOurs(name) {
            return audience == .syncTool && SyncNames.guards.contains(name) ? .guarded : .hidden
        }
        guard audience == .syncTool else { return SyncNames.isStateOfMbsync(name) ? .hidden : .other }
        return name.hasPrefix(".") || name.hasPrefix("__db.") || stateEndings.contains(where: name.hasSuffix)
            ? .state : .other
    }

    /// Whether the start of a file is that of a mail or an mbox, which no state is.
    public static func startsLikeMail(_ start: Chunk) -> Bool {
        start.starts(with: "From ".utf8) || HeaderBlock(Bytes(start.prefix(8192))).looksLikeMail
    }

    /// The sync tool that a process is, if it is one. What a reader gets must never go to a server.
    public static func syncProgram(in commandLine: [String]) -> String? {
        let names = commandLine.prefix(4).map { $0.split(separator: "/").last.map(String.init) ?? "" }
        let isScript = names.first?.hasPrefix("python") == true
        let program = isScript ? names.dropFirst().first { !$0.hasPrefix("-") } : names.first
        return syncPrograms.first { program?.drop { $0 == "." }.hasPrefix($0) == true }
    }
}
