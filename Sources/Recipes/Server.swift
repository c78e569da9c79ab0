import Octets

/// A host and a port.
public struct Server: Equatable, Sendable {
    public enum Role: String, Sendable {
        case imap, smtp

        var usualPort: UInt16 { self == .imap ? 993 : 587 }
    }

    /// Large providers whose servers are not imap.DOMAIN and smtp.DOMAIN.
    private static let known: [(domains: [String], imap: String, smtp: String)] = [
        (["outlook.com", "hotmail.com", "live.com"], "outlook.office365.com", "smtp-mail.outlook.com"),
        (["icloud.com", "me.com", "mac.com"], "imap.mail.me.com", "smtp.mail.me.com"),
        (["yahoo.com"], "imap.mail.yahoo.com", "smtp.mail.yahoo.com"),
        (["posteo.de", "posteo.net"], "posteo.de", "posteo.de"),
    ]

    let host: String
    let port: UInt16

    /// A guess, for the person to confirm.
    public init(likely role: Role, at domain: String) {
        let provider = Self.known.first { $0.domains.contains(domain) }
        host = (role == .imap ? provider?.imap : provider?.smtp) ?? "\(role.rawValue).\(domain)"
        port = role.usualPort
    }

    /// From "HOST" or "HOST:PORT".
    public init(_ role: Role, typed: String) throws {
        let parts = typed.trimmed.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
        let isHost =
            parts[0].first?.isASCIILetterOrDigit == true
            && parts[0].allSatisfy { $0.isASCIILetterOrDigit || ".-".contains($0) }
        guard isHost, let port = parts.count == 1 ? role.usualPort : UInt16(parts[1]), port > 0 else {
            throw Failure(
                .usage, "'\(typed)' is not a server",
                hint: "write HOST or HOST:PORT in ASCII, as in \(Server(likely: role, at: "example.org").spelling)")
        }
        (host, self.port) = (String(parts[0]), port)
    }

    public var spelling: String { "\(host):\(port)" }
}

extension Character {
    fileprivate var isASCIILetterOrDigit: Bool { isASCII && (isLetter || isNumber) }
}
