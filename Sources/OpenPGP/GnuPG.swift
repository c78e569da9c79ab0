internal import CGPGME
import KeyBlock
import Octets
import Platform
import View

/// GnuPG in a throw-away home on tmpfs, which is wiped, with its agent, however this process ends.
/// Not for sharing between threads.
public final class GnuPG {
    /// Beyond this the agent's socket names do not fit, and importing a secret key fails without a word.
    private static let longestHome = 86
    static let secondsForKeys = 20

    private let view: View
    let home: String
    private var mayHaveAgent = false

    public init() throws {
        // Refused here too, so that a bad setting is not covered up by the fallback below.
        try ViewRoot.configured.check()
        let root: ViewRoot = ViewRoot.configured.path.utf8.count + 24 > Self.longestHome ? .fixed : .configured
        // Where /run/user exists, the agent's sockets are in a folder outside the home.
        view = try View(in: root) { ["gpgconf", "--homedir", "\($0)/gnupg", "--remove-socketdir"] }
        home = try view.makeFolder("gnupg")
        try view.write("disable-scdaemon\ns2k-count 65536\n", to: "gnupg/gpg-agent.conf")
        try configure()
    }

    deinit {
        guard mayHaveAgent else { return }
        // It would also end by itself, a moment after its home.
        _ = try? Subprocess.output(of: ["gpgconf", "--homedir", home, "--kill", "gpg-agent"])
    }

    /// False once `mayfly lock` has wiped the home.
    public var isOpen: Bool { view.isOpen }

    private func configure() throws {
        let options = [
            "disable-dirmngr", "no-auto-check-trustdb", "no-random-seed-file",
            // A contact who states no preference would get 3DES.
            "cipher-algo AES256", "cert-notation \(Packet.notationName)=1",
        ]
        let lines = options + (mayHaveAgent ? [] : ["no-autostart"])
        try Files.write((lines.joined(separator: "\n") + "\n").bytes, to: "\(home)/gpg.conf", replacing: true)
    }

    /// - Parameter usingSecrets: lets the agent start, which public operations do without.
    func context(usingSecrets: Bool = false) throws -> Context {
        if usingSecrets, !mayHaveAgent {
            try Installation.requireAgent()
            mayHaveAgent = true
            try configure()
        }
        return try Context(home: home)
    }

    /// Merges public packets into the home. GnuPG reports success even for junk: `examine` tells what came of it.
    public func add(_ block: Bytes) throws {
        let context = try context()
        try Deadline.enforce(seconds: Self.secondsForKeys) {
            try withInput(block) { try check(gpgme_op_import(context.pointer, $0), "import a key") }
        }
    }

    public func add(secret block: Secret) throws {
        let context = try context(usingSecrets: true)
        try Deadline.enforce(seconds: Self.secondsForKeys) {
            try withInput(block) { try check(gpgme_op_import(context.pointer, $0), "import a secret key") }
        }
        // When the agent does not start, GnuPG takes the public half alone and reports success.
        let result = try require(gpgme_op_import_result(context.pointer), "import a secret key").pointee
        let tookPublicHalf = result.secret_read > 0 && result.imported + result.unchanged > 0
        guard !tookPublicHalf || result.secret_imported + result.secret_unchanged > 0 else {
            throw Failure(
                .tryAgain, "gpg-agent did not take the secret key",
                hint: "check that gpg-agent can start, and the free space on tmpfs")
        }
    }

    public func removePublicKeys() throws { try Files.remove("\(home)/pubring.kbx") }

    func export(_ fingerprint: String, mode: Int32 = 0) throws -> Bytes {
        let context = try context()
        return try collect {
            try check(gpgme_op_export(context.pointer, fingerprint, gpgme_export_mode_t(mode), $0), "export a key")
        }
    }
}
