import Model
import Octets

/// What a path in a mounted maildir stands for.
public enum MountLayout {
    public enum Place: Equatable, Sendable {
        /// The path is in a new or a cur.
        case message
        /// The path is in a tmp.
        case undelivered

        /// A folder, or else a file that can only be read.
        case other
        case hidden

        public var holdsMail: Bool { self == .message || self == .undelivered }
    }

    public static let parts: [String] = ["cur", "new", "tmp"]

    private static let syncPrograms = ["mbsync", "isync", "offlineimap"]

    /// - Parameter steps: the names on the way from the top.
    public static func place(of steps: [String]) -> Place {
        guard let name = steps.last else { return .other }
        let above = steps.dropLast()
        if above.contains(where: SyncNames.isOurs) { return .hidden }
        if let parent = above.last, parts.contains(parent) { return parent == "tmp" ? .undelivered : .message }
        return SyncNames.isOurs(name) || SyncNames.isStateOfMbsync(name) ? .hidden : .other
    }

    /// The sync tool that a process is, if it is one. What a reader gets must never go to a server.
    public static func syncProgram(in commandLine: [String]) -> String? {
        let names = commandLine.prefix(4).map { $0.split(separator: "/").last.map(String.init) ?? "" }
        let isScript = names.first?.hasPrefix("python") == true
        let program = isScript ? names.dropFirst().first { !$0.hasPrefix("-") } : names.first
        return syncPrograms.first { program?.drop { $0 == "." }.hasPrefix($0) == true }
    }
}
