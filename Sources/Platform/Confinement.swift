internal import CPlatform
import Octets

/// What a program that we start may do. mayfly-security(7) describes each profile, and the launcher enforces it.
public struct Confinement: Sendable {
    /// The launcher has a list of system calls for each.
    private enum Profile: String { case parser, converter, gnupg, network, reader, opener }

    private let profile: Profile
    private var readable: [String] = []
    private var writable: [String] = []
    private var memory: Int?
    private var cpuSeconds: Int?

    /// Where code and its data are kept, below any prefix. Never all of /usr or /etc, which may hold a home.
    private static let codeFolders = ["bin", "lib", "lib64", "libexec"]
    private static let systemPaths =
        ["", "/usr", "/usr/local"].flatMap { prefix in codeFolders.map { "\(prefix)/\($0)" } }
        + ["/usr/share", "/usr/local/share", "/nix/store", "/gnu/store", "/etc/ld.so.cache", "/etc/localtime"]

    private static let authorities = [
        "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates",
    ]

    /// Whether the network profile finds any certificate authority.
    public static var hasAuthorities: Bool {
        authorities.contains { FileInfo($0)?.kind == .regular || (try? Files.list($0))?.isEmpty == false }
    }

    /// This profile is for foreign formats: bytes in, bytes out. It can write no file, start no process and open no
    /// socket.
    public static let parser: Confinement = Confinement(profile: .parser, memory: 1 << 30)

    /// This profile is for a program that turns one file into text.
    /// - Parameter scratch: a folder in a view, if it must write somewhere.
    public static func converter(reading files: [String] = [], scratch: String? = nil, seconds: Int) -> Confinement {
        let settings = ["/etc/w3m", "/etc/ImageMagick-6", "/etc/ImageMagick-7", "/sys/devices/system/cpu"]
        return Confinement(
            profile: .converter, readable: files + settings + ["/dev/urandom"],
            writable: ["/dev/null"] + (scratch.map { [$0] } ?? []), memory: 4 << 30, cpuSeconds: 4 * seconds)
    }

    /// This profile is for GnuPG in a home of its own. Since it cannot write below /run/user, its agent's socket is
    /// there too; since it cannot read /etc/gnupg, no setting for the whole system sends its keys to keyboxd or its
    /// secrets to a log.
    /// - Parameter programs: the paths of gpg and the like, wherever they are installed.
    public static func gnupg(home: String, programs: [String]) -> Confinement {
        let settings = ["/etc/gcrypt", "/dev/urandom", "/dev/random"]
        return Confinement(
            profile: .gnupg, readable: programs.flatMap(paths(toRun:)) + settings, writable: ["/dev/null", home],
            memory: 4 << 30)
    }

    /// This profile is for one connection to a provider. It reads the authorities and the resolver's settings, and can
    /// write no file.
    public static func network(reading files: [String]) -> Confinement {
        let resolver = ["resolv.conf", "hosts", "host.conf", "nsswitch.conf", "gai.conf"].map { "/etc/\($0)" }
        return Confinement(
            profile: .network, readable: files + authorities + ["/etc/ssl/openssl.cnf"] + resolver, memory: 1 << 30)
    }

    /// For the user's own pager, editor or mail reader, which may read anything.
    /// - Parameter usesNetwork: for the opener, which is given web addresses.
    public static func reader(writing paths: [String], usesNetwork: Bool = false) -> Confinement {
        let devices = ["null", "zero", "full", "tty", "ptmx", "pts", "dri", "snd"].map { "/dev/\($0)" }
        return Confinement(profile: usesNetwork ? .opener : .reader, writable: paths + devices)
    }

    /// The command line that runs `arguments` within this sandbox. Only the standard three descriptors reach it.
    public func command(_ arguments: [String]) throws -> [String] {
        let program = try Subprocess.require(arguments.first ?? "")
        let code =
            [.reader, .opener].contains(profile)
            ? [] : Self.systemPaths + Self.libraryFolders + Self.paths(toRun: program)
        var command = [try HelperProgram.launcher.path(), profile.rawValue]
        command += (code + readable).distinct.flatMap { ["--read", $0] }
        command += writable.flatMap { ["--write", $0] }
        if let memory { command += ["--memory", String(memory)] }
        if let cpuSeconds { command += ["--cpu", String(cpuSeconds)] }
        return command + ["--", program] + arguments.dropFirst()
    }

    /// All that a helper needs of our environment, which may hold passwords.
    public static var environment: [String: String] {
        var kept: [String: String] = [:]
        for name in ["PATH", "LD_LIBRARY_PATH"] { kept[name] = Environment[name] }
        return kept
    }

    /// The program itself and, if it is in a bin folder, the code that was installed with it.
    private static func paths(toRun program: String) -> [String] {
        let real = Files.resolved(program)
        let folder = Files.parent(of: real)
        guard Files.name(of: folder) == "bin" else { return [real] }
        return [real] + codeFolders.map { "\(Files.parent(of: folder))/\($0)" }
    }

    /// The library folders that the user names, the portable archive's, and that of a Swift runtime which is not linked in.
    private static var libraryFolders: [String] {
        let named = (Environment["LD_LIBRARY_PATH"] ?? "").split(separator: ":").map { String($0) }
        let runtime = mf_runtime_library().map { [Files.parent(of: String(system: $0))] } ?? []
        return named.filter { $0.hasPrefix("/") } + ["\(HelperProgram.folder)/lib"] + runtime
    }
}
