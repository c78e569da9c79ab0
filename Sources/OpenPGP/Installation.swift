internal import CGPGME
import Octets
import Platform

/// Where GnuPG's programs are.
public enum Installation {
    private static let isGPGInstalled: Bool = {
        gpgme_check_version(nil)
        return gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP) == 0
    }()

    /// The path of gpg.
    @discardableResult
    static func gpg() throws -> String {
        guard Subprocess.locate("gpgconf") != nil || Files.exists("/usr/bin/gpg"), isGPGInstalled else {
            throw Failure(
                .programMissing, "the program gpg is missing", hint: "install GnuPG, as with 'apt install gnupg'")
        }
        return information("gpg-name") ?? "gpg"
    }

    /// Without its agent, gpg says of every secret key that there is none.
    public static func requireAgent() throws {
        let folder = Files.parent(of: try gpg())
        // gpg starts the agent from its own folder, whatever PATH says.
        guard Subprocess.locate("\(information("bindir") ?? folder)/gpg-agent") != nil else {
            throw Failure(
                .programMissing, "the program gpg-agent is missing", hint: "install it, as with 'apt install gpg-agent'"
            )
        }
    }

    private static func information(_ name: String) -> String? { gpgme_get_dirinfo(name).map { String(cString: $0) } }
}
