import Glibc
import Octets

/// The programs that are installed with mayfly, and that only it runs.
public enum HelperProgram: String, CaseIterable, Sendable {
    case launcher = "mayfly-confine"
    case parser = "mayfly-parser"
    case formats = "mayfly-formats"
    case gnupg = "mayfly-gnupg"
    case network = "mayfly-network"
    case mounter = "mayfly-mount"

    /// The helpers are beside the binary in a build folder, and else where `contrib/install` puts them.
    static let folder: String = {
        let beside = Files.parent(of: ThisProcess.installedPath)
        let isBuildFolder = allCases.contains { Files.exists("\(beside)/\($0.rawValue)") }
        return isBuildFolder ? beside : Files.resolved("\(beside)/../libexec/mayfly")
    }()

    public func path() throws -> String {
        let path = "\(Self.folder)/\(rawValue)"
        guard access(path.system, X_OK) == 0 else { throw unusable("is missing from \(Self.folder)") }
        return path
    }

    /// A broken installation shows at once, and not with the first mail that needs the program.
    public static func requireAll() throws {
        for program in allCases { _ = try program.path() }
    }

    /// `reason` completes a sentence about the program.
    public func unusable(_ reason: String) -> Failure {
        Failure(
            .programMissing, "\(rawValue), a helper of mayfly, \(reason)",
            hint:
                "install mayfly again, with its package, its archive or contrib/install; the binary alone is not all of it"
        )
    }
}
