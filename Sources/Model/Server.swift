import Octets

/// A host and a port.
public struct Server: Equatable, Sendable {
    public enum Role: String, Sendable {
        case imap, smtp

        var usualPort: UInt16 { self == .imap ? 993 : 587 }
    }

    public let host: String
    public let port: UInt16

    /// Reads a server from "HOST" or "HOST:PORT".
    public init(_ role: Role, typed: String) throws {
        let parts = typed.trimmed.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
        let isHost =
            parts[0].first?.isASCIILetterOrDigit == true
            && parts[0].allSatisfy { $0.isASCIILetterOrDigit || ".-".contains($0) }
        guard isHost, let port = parts.count == 1 ? role.usualPort : UInt16(parts[1]), port > 0 else {
            throw Failure(
                .usage, "'\(typed)' is not a server",
                hint: "write HOST or HOST:PORT in ASCII, as in \(role.rawValue).example.org:\(role.usualPort)")
        }
        (host, self.port) = (String(parts[0]), port)
    }

    public var spelling: String { "\(host):\(port)" }
}

extension Character {
    fileprivate var isASCIILetterOrDigit: Bool { isASCII && (isLetter || isNumber) }
}
