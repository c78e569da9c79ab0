import Glibc
import Model
import Octets
import Platform

/// The user's own GnuPG keyring. It is asked only for a message's session key: decrypting and verifying happen in our
/// own home.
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
        let command = [try Installation.gpg()] + arguments(home: home, mayPrompt: mayPrompt)
        let seconds = PGPLimit.seconds(for: message.count) + (mayPrompt ? secondsForPinentry : 0)
        let status = try run(command, on: message, seconds: seconds)
        return try sessionKey(inStatus: status)
    }

    private static func arguments(home: String, mayPrompt: Bool) -> [String] {
        var arguments = ["--no-options", "--homedir", home] + options(in: "\(home)/gpg.conf")
        arguments += ["--batch", "--no-tty", "--disable-dirmngr", "--no-auto-check-trustdb"]
        // Later versions also take a log file from common.conf.
        arguments += ["--log-file", "/dev/null"]
        if !mayPrompt {
            arguments += ["--pinentry-mode", "error"]
        } else if Environment["GPG_TTY"] == nil, let terminal = ttyname(STDOUT_FILENO) {
            arguments += ["--ttyname", String(system: terminal)]
        }
        // Unwrapping stops short of decompressing, which is where bombs go off.
        return arguments + ["--status-fd", "1", "--show-session-key", "--output", "/dev/null", "--unwrap", "--decrypt"]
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

    /// Returns gpg's status lines, in locked memory.
    private static func run(_ command: [String], on message: Bytes, seconds: Int) throws -> Secret {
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
            try? child.input?.write(message)
            child.input = nil
        } during: {
            defer { gpg.end() }
            return try read(status, of: gpg, seconds: seconds)
        }
    }

    /// Ending gpg closes its pipe, which ends the wait for it.
    private static func read(_ status: File, of gpg: Subprocess, seconds: Int) throws -> Secret {
        let done = try File.pipe()
        var isOverdue = false
        let lines = try Threads.run {
            isOverdue = !done.reading.isReadable(withinMilliseconds: seconds * 1000)
            if isOverdue { ProcessTable.end(gpg.id) }
        } during: {
            defer { try? done.writing.write("\n") }
            return try status.readSecret(limit: maximumStatusSize)
        }
        guard !isOverdue else { throw Failure.gnupgOverdue(seconds: seconds) }
        return lines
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
