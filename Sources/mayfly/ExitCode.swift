import Octets
import Platform

/// The exit codes of the command line, from sysexits(3).
enum ExitCode: Int32, CaseIterable {
    case success = 0
    case usage = 64
    case badInput = 65
    case noSuchFile = 66
    case noRecipientKey = 67
    case offline = 68
    case programMissing = 69
    case plaintextOnDisk = 73
    case tryAgain = 75
    case locked = 77
    case notSetUp = 78
}

/// Ends a command that has said all there is to say.
struct Exit: Error {
    let status: Int32

    init(_ code: ExitCode) { status = code.rawValue }
    init(status: Int32) { self.status = status }
}

extension Failure {
    var exitStatus: Int32 {
        let code: ExitCode
        switch kind {
        case .usage: code = .usage
        case .badInput, .pastLimit: code = .badInput
        case .noSuchFile: code = .noSuchFile
        case .noRecipientKey: code = .noRecipientKey
        case .programMissing: code = .programMissing
        case .plaintextOnDisk: code = .plaintextOnDisk
        case .tryAgain, .busy: code = .tryAgain
        case .offline: code = .offline
        case .locked: code = .locked
        case .notSetUp: code = .notSetUp
        case .system: code = isWrongPath ? .noSuchFile : .tryAgain
        case .transport(let status): return status
        }
        return code.rawValue
    }
}
