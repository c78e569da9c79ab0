/// Dovecot and an SMTP sink, on loopback.
public final class Provider {
    public let folder: String
    private var values: [String: String] = [:]

    public init() throws {
        folder = "/tmp/hub" + (try Bytes.random(4).hex)
        // openssl(1) crashes on a libcrypto that is not its own.
        let environment = Environment.all.filter { $0.key != "LD_LIBRARY_PATH" }
        try execute(["\(repository)/contrib/mailhub", "start", folder], environment: environment).checked("mailhub")
        for pair in try contents("\(folder)/env").text.words.map({ $0.split(separator: "=") }) {
            values[String(pair[0])] = String(pair[1])
        }
    }

    deinit {
        _ = try? execute(["\(repository)/contrib/mailhub", "stop", folder], environment: Environment.all)
        try? FileManager.default.removeItem(atPath: folder)
    }

    public subscript(name: String) -> String { values["HUB_\(name)"] ?? "" }

    /// Bob's maildir on the server.
    public var mailbox: String { "\(folder)/mail/bob" }

    public var waiting: Int { ["new", "cur"].flatMap { files(under: "\(mailbox)/\($0)") }.count }

    /// Gives Bob a mail.
    public func receive(_ mail: Bytes, in folder: String = "") throws {
        let script = """
            umask 022; mkdir -p "$1$2/cur" "$1$2/new" "$1$2/tmp"; cat >"$1$2/new/$(date +%s.%N).x"
            chown -R --reference="$1" "$1"
            """
        let path = folder.isEmpty ? "" : "/.\(folder)"
        try execute(Subprocess.shell(script, [mailbox, path]), input: mail, environment: Environment.all).checked()
    }
}

extension User {
    /// Saves a recipe with its blanks filled in.
    public func install(_ program: String, at path: String, _ blanks: KeyValuePairs<String, String> = [:]) throws {
        try put(blanks.reduce(run("setup", program).bytes) { $0.replacing($1.key, $1.value) }, at: "\(home)/\(path)")
    }

    /// The path of the message with this subject.
    public func path(of subject: String) throws -> String {
        try #require(try listing().first { $0.subject.string == subject }?.path.string)
    }
}
