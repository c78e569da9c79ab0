import Octets

/// How to reach one mailbox at a provider.
public struct ProviderAccount: Sendable {
    /// A command that prints what to log in with.
    public struct Login: Sendable {
        public let command: String
        /// Whether that is an OAuth2 access token, and no password.
        public let isToken: Bool

        public init(command: String, isToken: Bool) { (self.command, self.isToken) = (command, isToken) }
    }

    private let address: String
    private let user: String
    private let imap: Server
    private let smtp: Server
    public let login: Login
    /// Trusted in place of the system's authorities.
    private let authorityFile: String?

    /// What `mayfly setup` prints, for the person to change.
    public static let example = ProviderAccount()

    private init() {
        (address, user) = ("you@example.org", "USER")
        (imap, smtp) = (Server(likely: .imap, at: "example.org"), Server(likely: .smtp, at: "example.org"))
        login = Login(command: "secret-tool lookup mail imap", isToken: false)
        authorityFile = nil
    }

    public init(address: String, user: String, imap: Server, smtp: Server, login: Login, authorityFile: String?) throws
    {
        // A line end would start a setting of its own.
        for (name, text) in [
            ("address", address), ("user name", user), ("command", login.command),
            ("file name", authorityFile ?? "none"),
        ]
        where text.isEmpty || text.utf8.contains(where: { $0 < 0x20 }) {
            throw Failure(
                .usage, "the \(name) is empty or holds a control character", hint: "give it as one line of text")
        }
        (self.address, self.user, self.imap, self.smtp) = (address, user, imap, smtp)
        (self.login, self.authorityFile) = (login, authorityFile)
    }

    /// msmtp takes off the outer quotes, and knows no escapes.
    var blanks: [String: String] {
        [
            "ADDRESS": address,
            "IMAP_HOST": imap.host,
            "IMAP_PORT": String(imap.port),
            "SMTP_HOST": smtp.host,
            "SMTP_PORT": String(smtp.port),
            "MBSYNC_USER": user.mbsyncQuoted,
            "MBSYNC_SECRET": login.command.mbsyncQuoted,
            "MBSYNC_LOGIN": login.isToken ? "XOAUTH2" : "LOGIN",
            "MBSYNC_TLS": imap.port == 143 ? "STARTTLS" : "IMAPS",
            "MBSYNC_TRUST": authorityFile.map { "SystemCertificates no\nCertificateFile \($0.mbsyncQuoted)" }
                ?? "SystemCertificates yes",
            "MSMTP_USER": "\"\(user)\"",
            "MSMTP_SECRET": "\"\(login.command)\"",
            "MSMTP_LOGIN": login.isToken ? "xoauth2" : "on",
            "MSMTP_STARTTLS": smtp.port == 465 ? "off" : "on",
            "MSMTP_TRUST": authorityFile.map { "\"\($0)\"" } ?? "system",
        ]
    }
}
