import Glibc
import Model
import Octets
import Platform

/// The user's own GnuPG keyring. It is asked only for session keys, signatures and public keys: decrypting,
/// encrypting and verifying happen in our own home.
///
/// GPGME would obey the user's gpg.conf, where a log file gets the session key and a debug option gets the plaintext.
/// So gpg is run here, without that file. It is not confined, since it needs the user's agent, pinentry and cards.
public enum UserKeyring {
    /// All that is taken from gpg.conf: where the keys are, and how they are unlocked.
    private static let harmlessOptions: Set<String> = [
        "keyring", "primary-keyring", "no-default-keyring", "use-keyboxd", "default-key", "try-secret-key",
        "try-all-secrets", "agent-program", "no-autostart", "pinentry-mode", "passphrase-file",
    ]
    /// This limit has room for the lines of a thousand recipients.
    private static let maximumStatusSize = 256 << 10
    private static let secondsForPinentry = 300
    /// The errors are as gpg-error(1) numbers them: a bad passphrase, no pinentry, and two ways to cancel.
    private static let passphraseErrors: Set<UInt16> = [11, 85, 99, 198]

    /// `home` is nil if the user has none.
    private static var home: String? {
        let path = Environment["GNUPGHOME"] ?? "\(Environment.home)/.gnupg"
        return Files.isFolder(path) ? path : nil
    }

    /// Returns the home that they serve. One that fails to start is left for the user's gpg to complain of.
    public static func startAgents() -> String? {
        guard let home else { return nil }
        // The socket is then for an agent on another machine.
        guard !options(in: "\(home)/gpg.conf").contains("--no-autostart") else { return home }
        for agent in ["gpg-agent"] + (Files.isFolder("\(home)/public-keys.d") ? ["keyboxd"] : []) {
            _ = try? Subprocess(["gpgconf", "--launch", agent], descriptors: try Subprocess.silence()).wait()
        }
        return home
    }

    /// - Parameter mayPrompt: whether a user is there to answer pinentry.
    public static func sessionKey(of message: Bytes, mayPrompt: Bool) throws -> Secret {
        guard let home else { throw PGPFault.noSecretKey }
        // Unwrapping stops short of decompressing, which is where bombs go off.
        let request = ["--status-fd", "1", "--show-session-key", "--output", "/dev/null", "--unwrap", "--decrypt"]
        let command = try gpg(home: home, mayPrompt: mayPrompt) + request
        let seconds = PGPLimit.seconds(for: message.count) + (mayPrompt ? secondsForPinentry : 0)
        let status = try run(command, on: Blob(message).source(), seconds: seconds) {
            try $0.readSecret(limit: maximumStatusSize)
        }
        return try sessionKey(inStatus: status.output)
    }

    /// Writes a signature, by itself and armored, or else as a binary message that holds the text.
    public static func sign(_ text: any ByteSource, by fingerprint: String, isDetached: Bool, to output: any ByteSink)
        throws
    {
        let request =
            ["--local-user", fingerprint, "--compress-algo", "none"]
            + (isDetached ? ["--armor", "--detach-sign"] : ["--sign"])
        let command = try home.map { try gpg(home: $0, mayPrompt: true) + request }
        guard let command,
            try run(command, on: text, seconds: secondsForPinentry, read: { try $0.copy(to: output) }).status == 0
        else {
            throw Failure(
                .tryAgain, "GnuPG did not sign with the key \(fingerprint); nothing was sent",
                hint:
                    "give its passphrase or put in its card; 'echo | gpg --clearsign -u \(fingerprint)' shows what is wrong"
            )
        }
    }

    /// Returns the public keys that a fingerprint or an "<address>" names, without others' signatures.
    public static func publicKeys(named name: String) throws -> Bytes {
        try output(of: ["--export-options", "export-minimal", "--export", "--", name])
    }

    /// Returns the fingerprint of the newest key of this address that has a secret and can sign.
    public static func signingKey(for address: String) throws -> String? {
        let rows = try output(of: ["--with-colons", "--list-secret-keys", "--", "<\(address)>"]).text.lines.map {
            $0.split(separator: ":", omittingEmptySubsequences: false)
        }
        let usable = zip(rows, rows.dropFirst()).filter { key, next in
            key.count > 11 && key[0] == "sec" && key[11].contains("S") && !key[11].contains("D") && next.count > 9
                && next[0] == "fpr"
        }
        return usable.max { Int($0.0[5]) ?? 0 < Int($1.0[5]) ?? 0 }.map { String($0.1[9]) }
    }

    private static func output(of request: [String]) throws -> Bytes {
        try home.flatMap { try Subprocess.output(of: try gpg(home: $0, mayPrompt: false) + request) } ?? []
    }

    private static func gpg(home: String, mayPrompt: Bool) throws -> [String] {
        var arguments = [try Installation.gpg(), "--no-options", "--homedir", home] + options(in: "\(home)/gpg.conf")
        arguments += ["--batch", "--no-tty", "--disable-dirmngr", "--no-auto-check-trustdb"]
        // Later versions also take a log file from common.conf.
        arguments += ["--log-file", "/dev/null"]
        if !mayPrompt {
            arguments += ["--pinentry-mode", "error"]
        } else if Environment["GPG_TTY"] == nil, let terminal = (0...2).lazy.compactMap({ ttyname($0) }).first {
            arguments += ["--ttyname", String(system: terminal)]
        }
        return arguments
    }

    private static func options(in path: String) -> [String] {
        let lines = (try? Files.read(path))?.text.lines ?? []
        return lines.map(\.trimmed).compactMap { line in
            let name = line.prefix { !$0.isWhitespace }
            guard harmlessOptions.contains(String(name)) else { return nil }
            let value = line.dropFirst(name.count).trimmed.filter { $0 != "\"" }
            return value.isEmpty ? "--\(name)" : "--\(name)=\(value)"
        }
    }

    /// Feeds gpg, while `read` takes its output.
    private static func run<Output>(
        _ command: [String], on input: any ByteSource, seconds: Int, read: (File) throws -> Output
    ) throws -> (output: Output, status: Int32) {
        func start() throws -> (gpg: Subprocess, input: File?, status: File) {
            let input = try File.pipe()
            let status = try File.pipe()
            let descriptors = try Subprocess.silence().merging([0: input.reading, 1: status.writing]) { $1 }
            return (try Subprocess(command, descriptors: descriptors), input.writing, status.reading)
        }
        var child = try start()
        let gpg = child.gpg
        let status = child.status
        return try Threads.run {
            // gpg stops reading when it has no key; its status says so.
            if let pipe = child.input, let failure = Result(catching: { try input.copy(to: pipe) }).failure,
                !failure.isBrokenPipe
            {
                // gpg is ended before its input is, or it would sign half a mail.
                ProcessTable.end(gpg.id)
            }
            child.input = nil
        } during: {
            defer { gpg.end() }
            return try within(seconds, ending: gpg) { (try read(status), try gpg.wait()) }
        }
    }

    /// Ending gpg closes its pipe, which ends the wait for it.
    private static func within<Output>(_ seconds: Int, ending gpg: Subprocess, _ read: () throws -> Output) throws
        -> Output
    {
        let done = try File.pipe()
        var isOverdue = false
        let output = try Threads.run {
            isOverdue = !done.reading.isReadable(withinMilliseconds: seconds * 1000)
            if isOverdue { ProcessTable.end(gpg.id) }
        } during: {
            defer { try? done.writing.write("\n") }
            return try read()
        }
        guard !isOverdue else { throw Failure.gnupgOverdue(seconds: seconds) }
        return output
    }

    /// The key as a C string.
    private static func sessionKey(inStatus status: Secret) throws -> Secret {
        let keyword = "[GNUPG:] SESSION_KEY ".bytes
        var recipients = 0
        var missing = 0
        var isLocked = false
        for line in status.lineRanges {
            let start = status.reveal(line.prefix(keyword.count))
            if start == keyword { return try Secret(try status.slice(line.dropFirst(keyword.count)), [0] as Bytes) }
            if start.starts(with: "[GNUPG:] ENC_TO ".utf8) { recipients += 1 }
            if start.starts(with: "[GNUPG:] NO_SECKEY ".utf8) { missing += 1 }
            if start.starts(with: "[GNUPG:] ERROR ".utf8), saysLocked(status.reveal(line)) { isLocked = true }
        }
        throw isLocked || missing < recipients ? PGPFault.keyLocked : PGPFault.noSecretKey
    }

    /// GnuPG 2.5 counts a locked key as missing, and gives the reason only here.
    private static func saysLocked(_ errorLine: Bytes) -> Bool {
        let words = errorLine.text.words
        guard words.count == 4, words[2] == "pkdecrypt_failed", let error = UInt32(words[3]) else { return false }
        return passphraseErrors.contains(UInt16(truncatingIfNeeded: error))
    }
}

extension Secret {
    fileprivate var lineRanges: [Range<Int>] { (0..<count).split { self[$0] == ASCII.lineFeed } }
}
