/// A private Dovecot LMTP or Postfix, set up with mayfly's recipe.
public final class MailServer {
    private static let script = ["python3", "-B", "\(repository)/contrib/mailserver.py"]
    private let admin: User
    private var process: Subprocess?

    public var folder: String { admin.home }
    public var log: String { (try? contents("\(folder)/log"))?.text ?? "" }

    public init() throws {
        admin = try User("Admin", .none)
        try admin.copyInstallation()
    }

    deinit {
        if let process { kill(process.id, SIGTERM) }
        _ = try? process?.wait()
    }

    /// Runs it in the server's folder, with `mayfly` as installed there.
    @discardableResult
    public func shell(_ script: String, input: Bytes = []) throws -> Outcome {
        try admin.shell("umask 022; " + script, input: input).checked()
    }

    public func start(_ program: String, users: [String]) throws {
        try shell("chmod -R a+rX .")
        process = try Subprocess(
            Self.script + [program, folder] + users, environment: admin.environment,
            descriptors: try Subprocess.silence(), detached: true)
    }

    /// Returns the code of each answer.
    public func send(_ mail: Bytes, to users: [String]) throws -> [String] {
        try execute(Self.script + ["send", folder] + users, input: mail, environment: admin.environment).checked(log)
            .text.words
    }

    /// Postfix puts a mail off for a minute if its retry comes while the last try still holds the file.
    public func retryDeferredMail() throws {
        try shell("find queue/deferred -ignore_readdir_race -type f -exec touch -c {} +")
    }

    public func newMail(of user: String, in subfolder: String = "") -> [String] {
        files(under: "\(folder)/home/\(user)/Maildir/\(subfolder)/new")
    }
}
