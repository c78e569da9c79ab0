/// A made-up person with a home of their own, who runs the built binary.
public final class User {
    public let name: String
    public let scratch: Scratch
    public var environment: [String: String]
    var lease: Stock.Lease?

    public var address: String { "\(name.lowercased())@example.org" }
    public var home: String { scratch.disk }
    public var maildir: String { "\(home)/Maildir" }
    public var state: String { "\(home)/.local/state/mayfly" }
    public var viewRoot: String { "\(scratch.memory)/v" }
    public var views: [String] { ((try? Files.list(viewRoot)) ?? []).filter { $0.hasPrefix("view-") } }
    public var passphraseFile: String { "\(scratch.memory)/passphrase" }
    /// The files in the maildir, those in tmp included.
    public var mailFiles: [String] { files(under: maildir) }

    public enum Setup { case none, open, withPassphrase }

    public init(_ name: String, _ setup: Setup = .open) throws {
        self.name = name
        scratch = try Scratch()
        let transport = try put(Self.transport, at: "\(scratch.disk)/bin/transport")
        try Files.setPermissions(transport, 0o700)
        try Files.makeLink("\(scratch.disk)/bin/mayfly", to: binary)
        try Files.makeFolder("\(scratch.disk)/tmp")
        environment = [
            "HOME": scratch.disk, "PATH": "\(scratch.disk)/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin", "TZ": "UTC",
            "LANG": "C.UTF-8", "TMPDIR": "\(scratch.disk)/tmp", "MAYFLY_VIEW_DIR": "\(scratch.memory)/v",
            "MAYFLY_TRANSPORT": transport, "OUTBOX": "\(scratch.disk)/outbox", "MAYFLY_ALLOW_SWAP": "1",
        ]
        environment["LD_LIBRARY_PATH"] = Environment["LD_LIBRARY_PATH"]
        try put("correct horse\n", at: passphraseFile)
        try linkChosenGnuPG()
        // Copies of a vault would share its unlocked key in the kernel, so one with a passphrase is always new.
        try setup == .open ? Stock.shared.furnish([self]) { try makeVault(setup) } : makeVault(setup)
    }

    private func makeVault(_ setup: Setup) throws {
        guard setup != .none else { return }
        let options = setup == .open ? ["--no-passphrase"] : ["--passphrase-file", passphraseFile]
        try run(["init", "--name", name, "--email", address] + options)
    }

    deinit {
        _ = try? attempt("lock")
        if Files.exists("\(home)/.gnupg") { _ = try? shell("gpgconf --kill all") }
    }

    /// Two people who have each other's keys.
    /// - Parameter ticketed: whether each also holds a ticket from the other.
    public static func pair(ticketed: Bool = false, _ setup: Setup = .open) throws -> (alice: User, bob: User) {
        let (alice, bob) = (try User("Alice", .none), try User("Bob", .none))
        func acquaint() throws {
            try alice.makeVault(.open)
            try bob.makeVault(setup)
            try alice.meet(bob)
        }
        try setup == .open ? Stock.shared.furnish([alice, bob], by: acquaint) : acquaint()
        if ticketed {
            try alice.run("filter", input: try bob.letter(to: alice))
            try bob.run("filter", input: try alice.letter(to: bob))
        }
        return (alice, bob)
    }

    /// Bob, with a copy of the files that a release wrote.
    public static func fromRelease(_ release: String) throws -> User {
        let bob = try User("Bob", .none)
        try bob.shell("cp -r \"$1\"/. .; chmod -R go= .", "\(repository)/Tests/Data/releases/\(release)").checked()
        bob.environment["MAYFLY_HOME"] = "\(bob.home)/home"
        return bob
    }

    /// Gives the vault the passphrase in `passphraseFile`, and leaves it unlocked.
    public func setPassphrase() throws {
        try run("passwd", "--new-passphrase-file", passphraseFile)
        try run("unlock", "--passphrase-file", passphraseFile)
    }

    public func meet(_ other: User) throws {
        try run("contact", "import", input: try other.run("key", "export").bytes)
        try other.run("contact", "import", input: try run("key", "export").bytes)
    }

    public func attempt(_ arguments: [String], input: Bytes = []) throws -> Outcome {
        try execute([binary] + arguments, input: input, environment: environment, folder: home)
    }

    public func attempt(_ arguments: String..., input: Bytes = []) throws -> Outcome {
        try attempt(arguments, input: input)
    }

    @discardableResult
    public func run(_ arguments: [String], input: Bytes = []) throws -> Outcome {
        try attempt(arguments, input: input).checked("mayfly \(arguments.joined(separator: " "))")
    }

    @discardableResult
    public func run(_ arguments: String..., input: Bytes = []) throws -> Outcome { try run(arguments, input: input) }

    /// Makes `mayfly` in the user's shell a copy, with copies of its pieces beside it.
    public func copyInstallation() throws {
        try Files.remove("\(home)/bin/mayfly")
        let script = "for file in \"\" -confine -parser -formats -gnupg -mount -network; do cp \"$1$file\" bin/; done"
        try shell(script, binary).checked()
    }

    /// Runs a shell script, in which `mayfly` is the binary under test.
    public func shell(_ script: String, _ arguments: String..., input: Bytes = []) throws -> Outcome {
        try execute(Subprocess.shell(script, arguments), input: input, environment: environment, folder: home)
    }

    /// Starts mayfly in a process group of its own.
    public func start(_ arguments: String...) throws -> Subprocess {
        try Subprocess(
            [binary] + arguments, environment: environment, descriptors: try Subprocess.silence(), folder: home,
            detached: true)
    }

    public func configure(_ settings: String) throws { try put(settings, at: "\(home)/.config/mayfly/config") }

    public func draft(
        to other: User, _ body: String = "Noon at the bridge.", subject: String = "Plans", fields: String = ""
    ) -> Bytes {
        "From: \(name) <\(address)>\nTo: \(other.address)\nSubject: \(subject)\n\(fields)\n\(body)\n".bytes
    }

    public func letter(
        to other: User, _ body: String = "Noon at the bridge.", subject: String = "Plans", options: String...
    ) throws -> Bytes {
        try run(["seal"] + options, input: draft(to: other, body, subject: subject)).bytes
    }

    /// Delivers mail, and returns the path of its file.
    @discardableResult
    public func receive(_ mail: Bytes) throws -> String {
        let before = Set(mailFiles)
        try run("deliver", input: mail)
        return try #require(mailFiles.first { !before.contains($0) })
    }

    public func status(of mail: Bytes) throws -> String { try attempt("verify", input: mail).text.words.first ?? "" }
    public func opened(_ mail: Bytes) throws -> Bytes { try run("open", "--stdout", input: mail).bytes }
    public func listing(_ options: String...) throws -> [Parsed] { try run(["list", "--json"] + options).json.items }
    public func fingerprint() throws -> String {
        try #require(try run("key", "show", "--json").json.fingerprint.string)
    }

    /// What the transport was given, in order. Taking it empties the outbox.
    public func takeSent() throws -> [(arguments: [String], mail: Bytes)] {
        defer { try? FileManager.default.removeItem(atPath: "\(home)/outbox") }
        return try files(under: "\(home)/outbox").filter { $0.hasSuffix(".mail") }.map {
            (try contents($0.dropLast(5) + ".arguments").text.words, try contents($0))
        }
    }

    public func takeOneSent() throws -> (arguments: [String], mail: Bytes) {
        let sent = try takeSent()
        try #require(sent.count == 1)
        return sent[0]
    }

    /// Every file in the home with its contents, to show that nothing changed.
    public func snapshot() throws -> [String: Bytes] {
        try Dictionary(
            uniqueKeysWithValues: files(under: home).filter { !$0.contains("/.cache/") }.map { ($0, try contents($0)) })
    }

    private static let transport = """
        #!/bin/sh
        mkdir -p "$OUTBOX"
        name=$OUTBOX/$(date +%s%N)
        echo "$@" >"$name.arguments"
        cat >"$name.mail"

        """
}

/// Ordinary mail.
public func ordinary(_ body: String = "One lantern is on its way.", subject: String = "Your order", fields: String = "")
    -> Bytes
{
    "From: Shop <shop@example.net>\nTo: bob@example.org\nSubject: \(subject)\n\(fields)\n\(body)\n".bytes
}

/// A multipart mail of these parts, each with its own header.
public func multipart(
    _ parts: [String], type: String = "mixed", from: String = "alice@example.org", boundary: String = "outer"
) -> Bytes {
    let body = parts.map { "--\(boundary)\n\($0)\n" }.joined() + "--\(boundary)--\n"
    return
        "From: \(from)\nSubject: Parts\nMIME-Version: 1.0\nContent-Type: multipart/\(type); boundary=\(boundary)\n\n\(body)"
        .bytes
}

extension Bytes {
    public func replacing(_ old: String, _ new: String) -> Bytes { text.replacingOccurrences(of: old, with: new).bytes }

    /// The base64 of the envelope in a carrier.
    public var envelopeBase64: String {
        text.components(separatedBy: "base64\n\n").last?.components(separatedBy: "\n--").first ?? ""
    }

    /// A mail's Content-Type field and its body, to put inside another mail.
    public var asEntity: String {
        "Content-Type:"
            + text.components(separatedBy: "\nContent-Type:").dropFirst().joined(separator: "\nContent-Type:")
    }
}
