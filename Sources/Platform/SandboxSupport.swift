import Octets

/// Which means of confinement this kernel has.
public struct SandboxSupport: Equatable, Sendable {
    /// Scripts rely on these words.
    public enum Feature: String, Sendable { case landlock, seccomp }

    /// Landlock's ABI version, or 0.
    public let landlockVersion: Int
    public let hasSeccomp: Bool

    /// Returns the features as the launcher finds them.
    public static func probe() throws -> SandboxSupport {
        let answer = try Subprocess.output(of: [try HelperProgram.launcher.path(), "probe"])
        let numbers = answer?.text.words.compactMap { Int($0) } ?? []
        guard numbers.count == 2 else { throw HelperProgram.launcher.unusable("does not start; it needs libseccomp") }
        return SandboxSupport(landlockVersion: numbers[0], hasSeccomp: numbers[1] == 1)
    }

    public var missing: [Feature] { (landlockVersion == 0 ? [.landlock] : []) + (hasSeccomp ? [] : [.seccomp]) }

    /// Version 1 forbids every move between folders, and so from new to cur.
    public var canConfineReaders: Bool { landlockVersion >= 2 && hasSeccomp }
}
