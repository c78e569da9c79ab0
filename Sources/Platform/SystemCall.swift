import Glibc
import Octets

extension Failure {
    /// A failed system call. `action` completes "cannot …".
    public init(errno number: Int32, _ action: String) {
        let hint =
            switch number {
            case _ where Self.pathErrors.contains(number): "check the path"
            case ENOSPC, EDQUOT, EFBIG: "free some space and try again"
            case EACCES, EPERM, EROFS: "check its owner and permissions, and try again"
            default: "try again; if it persists, run 'mayfly doctor'"
            }
        self.init(.system(number), "cannot \(action): \(String(cString: strerror(number)))", hint: hint)
    }

    private static let pathErrors = [ENOENT, ENOTDIR, EISDIR, ENAMETOOLONG]

    public var isWrongPath: Bool { Self.pathErrors.contains { kind == .system($0) } }
    public var isMissingFile: Bool { kind == .system(ENOENT) }
    public var isExistingFile: Bool { kind == .system(EEXIST) }
    public var isAcrossFilesystems: Bool { kind == .system(EXDEV) }
    public var isBrokenPipe: Bool { kind == .system(EPIPE) }
}

/// Runs a system call again while it is interrupted, and turns -1 into a `Failure`.
@discardableResult
package func systemCall<Result: SignedInteger>(
    _ action: @autoclosure () -> String, _ call: () -> Result
) throws -> Result {
    while true {
        let result = call()
        if result != -1 { return result }
        let number = errno
        if number != EINTR { throw Failure(errno: number, action()) }
    }
}
