import Octets
import Platform

/// Where GnuPG's programs are.
public enum Installation {
    /// The folder that gpg starts its agent from, whatever PATH says. Nil without gpgconf.
    private static let programFolder: String? = {
        let listing = try? Subprocess.output(of: ["gpgconf", "--list-dirs"])
        let prefix = "bindir:"
        let line = listing?.text.lines.first { $0.hasPrefix(prefix) }
        return line.map { String($0.dropFirst(prefix.count)) }
    }()

    static let gpgMissing = Failure(
        .programMissing, "the program gpg is missing, or does not run",
        hint: "install GnuPG, as with 'apt install gnupg'")

    /// The absolute path of gpg.
    static func gpg() throws -> String {
        guard let path = Subprocess.locate("gpg") ?? installed("gpg") else { throw gpgMissing }
        return Files.resolved(path)
    }

    /// Where gpg looks for its agent, which need not be there.
    static func agent() throws -> String { "\(try programFolder ?? Files.parent(of: gpg()))/gpg-agent" }

    /// Without its agent, gpg says of every secret key that there is none.
    public static func requireAgent() throws {
        _ = try gpg()
        guard Subprocess.locate(try agent()) == nil else { return }
        throw Failure(
            .programMissing, "the program gpg-agent is missing", hint: "install it, as with 'apt install gpg-agent'")
    }

    private static func installed(_ name: String) -> String? {
        programFolder.flatMap { Subprocess.locate("\($0)/\(name)") }
    }
}
