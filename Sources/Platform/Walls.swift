import Octets

/// Which means of confinement this kernel has.
public struct Walls: Equatable, Sendable {
    /// Scripts rely on these words.
    public enum Wall: String, Sendable { case landlock, seccomp }

    /// Landlock's ABI version, or 0.
    public let landlockVersion: Int
    public let hasSeccomp: Bool

    /// As the launcher finds them.
    public static func probe() throws -> Walls {
        let answer = try Subprocess.output(of: [try Piece.launcher.path(), "probe"])
        let numbers = answer?.text.words.compactMap { Int($0) } ?? []
        guard numbers.count == 2 else { throw Piece.launcher.unusable("does not start; it needs libseccomp") }
        return Walls(landlockVersion: numbers[0], hasSeccomp: numbers[1] == 1)
    }

    public var missing: [Wall] { (landlockVersion == 0 ? [.landlock] : []) + (hasSeccomp ? [] : [.seccomp]) }

    /// Version 1 forbids every move between folders, and so from new to cur.
    public var canConfineReaders: Bool { landlockVersion >= 2 && hasSeccomp }
}
