import Keys
import Mail
import Mailstore
import Octets
import Platform
import Read
import Settings
import View

/// The doctor's checks of what confines other programs.
extension Doctor {
    func sandbox() throws -> [Finding] {
        try HelperProgram.requireAll()
        try Parser.shared.start()
        try Parser(.formats).start()
        _ = try Worker(.network, within: .network(reading: []))
        // What GnuPG lacks is reported by the checks of views and programs.
        if (try? ViewRoot.configured.check()) != nil, (try? PGPKeys.requireAgent()) != nil { try PGPKeys.tryWorker() }
        return try SandboxSupport.probe().missing.map { Finding("walls", .advice, $0.consequence, remedy: $0.remedy) }
    }

    func readers() throws -> [Finding] {
        let settings = profile.settings
        guard settings.confinesReaders else {
            guard (try? SandboxSupport.probe())?.canConfineReaders == true else {
                return [
                    Finding(
                        "confine", .advice, Self.unconfined + ", since this kernel cannot confine them",
                        remedy: SandboxSupport.Feature.landlock.remedy)
                ]
            }
            let remedy = "remove 'confine = no' from \(profile.locations.settingsFile)"
            return [Finding("confine", .advice, Self.unconfined, remedy: remedy)]
        }
        try Readers(profile).requireSandbox()
        return settings.writableForReaders.filter { !Files.exists($0) }.map {
            Finding(
                "confine", .advice, "confine-writable lists \($0), which is not there",
                remedy: "make it, or mend the setting")
        }
    }

    private static let unconfined =
        "pagers, editors and mail readers are not confined, and can write plaintext to a disk"
}

extension SandboxSupport.Feature {
    public var consequence: String {
        switch self {
        case .landlock: "the kernel has no Landlock, so a parser that a mail takes over can reach your files"
        case .seccomp:
            "the kernel has no seccomp, so a parser that a mail takes over can reach the keyring and the network"
        }
    }

    public var remedy: String {
        switch self {
        case .landlock: "use Linux 5.19 or later, with landlock in its lsm= option and allowed by any container"
        case .seccomp: "use a kernel with CONFIG_SECCOMP_FILTER"
        }
    }
}
