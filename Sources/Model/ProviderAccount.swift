/// One mailbox at a provider. mayfly-config(5) describes its settings.
public struct ProviderAccount: Equatable, Sendable {
    public let name: String
    public var address: String
    /// The account's INBOX: the maildir, or a folder right below that.
    public var maildir: String
    public var user: String
    public var imap: Server
    public var smtp: Server
    /// It prints what to log in with.
    public var loginCommand = ""
    /// Whether that is an OAuth2 access token, and no password.
    public var loginIsToken = false
    /// Trusted in place of the system's authorities.
    public var authorityFile: String?
    public var displayName: String?
    public var signatureFile: String?
    /// Other addresses whose mail goes by its server, in lower case.
    public var aliases: [String] = []
    public var roleFolders: [FolderRole: String] = [:]
    public var skippedFolders: [FolderName] = []
    public var timeoutSeconds = 30

    public init(name: String, address: String, maildir: String, imap: Server, smtp: Server) {
        (self.name, self.address, self.maildir, user, self.imap, self.smtp) = (
            name, address, maildir, address, imap, smtp
        )
    }

    /// Whether the account sends as this address, with or without a +tag.
    public func sends(as sender: String) -> Bool {
        let own = aliases + [address.lowercased()]
        return [sender, Address(address: sender).untagged].contains {
            $0.map { own.contains($0.lowercased()) } ?? false
        }
    }

    /// It names a file and a folder, and starts the names of the account's folders.
    public static func isName(_ name: String) -> Bool {
        let isPlain = name.allSatisfy { $0.isASCII && ($0.isLowercase || $0.isNumber || $0 == "-") }
        return isPlain && (1...32).contains(name.count) && name.first != "-"
            && !["cur", "new", "tmp", "inbox"].contains(name)
    }
}
