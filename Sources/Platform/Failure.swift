import Glibc

/// The exit codes of the command line, from sysexits(3).
public enum ExitCode: Int32, CaseIterable, Sendable {
    case success = 0
    case usage = 64
    case badInput = 65
    case noSuchFile = 66
    case noRecipientKey = 67
    case programMissing = 69
    case plaintextOnDisk = 73
    case tryAgain = 75
    case locked = 77
    case notSetUp = 78
}

/// What went wrong and what to do about it. Neither text may quote a secret or a mail body.
public struct Failure: Error, Sendable {
    public let code: ExitCode
    public let what: String
    public let hint: String
    /// The `errno` behind a failed system call.
    private(set) var systemError: Int32?

    public init(_ code: ExitCode, _ what: String, hint: String) {
        self.code = code
        self.what = what
        self.hint = hint
    }

    /// A failed system call. `action` completes "cannot …".
    public init(errno number: Int32, _ action: String) {
        let what = "cannot \(action): \(String(cString: strerror(number)))"
        switch number {
        case ENOENT, ENOTDIR, EISDIR, ENAMETOOLONG: self.init(.noSuchFile, what, hint: "check the path")
        case ENOSPC, EDQUOT, EFBIG: self.init(.tryAgain, what, hint: "free some space and try again")
        case EACCES, EPERM, EROFS: self.init(.tryAgain, what, hint: "check its owner and permissions, and try again")
        default: self.init(.tryAgain, what, hint: "try again; if it persists, run 'mayfly doctor'")
        }
        systemError = number
    }

    public init(_ error: any Error) {
        self = error as? Failure ?? Failure(.tryAgain, "\(error)", hint: "try again, and report it if it persists")
    }

    public var isMissingFile: Bool { systemError == ENOENT }
    public var isExistingFile: Bool { systemError == EEXIST }
    public var isAcrossFilesystems: Bool { systemError == EXDEV }
    public var isBrokenPipe: Bool { systemError == EPIPE }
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

extension Result {
    public var failure: Platform.Failure? {
        if case .failure(let error) = self { Platform.Failure(error) } else { nil }
    }
}
