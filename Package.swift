// swift-tools-version: 6.0
import PackageDescription

/// A file sees only what it imports, so `ModuleTests` can tell what each module reaches.
let strictImports: [SwiftSetting] = [.enableUpcomingFeature("MemberImportVisibility")]

/// A release holds the Swift and C++ runtimes, since loading them would slow every delivery. So would
/// its own symbols, which the loader would search before those of each library.
let releaseLinking = [
    "-static-stdlib", "-lswiftSynchronization", "-L\(Context.packageDirectory)/contrib/static", "-Xclang-linker",
    "-static-libgcc", "-no-toolchain-stdlib-rpath", "-Xlinker", "--no-export-dynamic",
]

/// It holds ncurses, libfuse and SQLite too. pkg-config would put the shared library first.
func heldInRelease(_ libraries: String...) -> [LinkerSetting] {
    libraries.flatMap {
        [
            .linkedLibrary(":lib\($0).a", .when(configuration: .release)),
            .linkedLibrary($0, .when(configuration: .debug)),
        ]
    }
}

/// The toolchain's own linker. Its default is ld.gold, which binutils has dropped.
let linking: [LinkerSetting] = [
    .unsafeFlags(["-use-ld=lld", "-Xlinker", "--as-needed", "-Xlinker", "-z", "-Xlinker", "now"])
]

/// swiftc links the C programs too. Without this they would need Swift's runtime to be installed, and load it.
let linkingC: [LinkerSetting] =
    linking + [.unsafeFlags(releaseLinking + ["-nostartfiles"], .when(configuration: .release))]

/// `uses` names every module that it imports, with spaces between.
func dependencies(_ uses: String) -> [Target.Dependency] {
    uses.split(separator: " ").map { .target(name: String($0)) }
}

func module(
    _ name: String, uses: String, resources: [Resource]? = nil, flags: [String] = [], linking: [LinkerSetting] = []
) -> Target {
    .target(
        name: name, dependencies: dependencies(uses), resources: resources,
        swiftSettings: strictImports + [.unsafeFlags(flags)], linkerSettings: linking)
}

/// A library of the workers, or of what passes to and from them.
func workerModule(_ name: String, uses: String) -> Target {
    .target(name: name, dependencies: dependencies(uses), path: "Sources/Workers/\(name)", swiftSettings: strictImports)
}

func worker(_ name: String, uses: String) -> Target { program(name, uses: uses, path: "Sources/Workers/\(name)") }

func workerInC(_ name: String, linking library: String) -> Target {
    .executableTarget(name: name, path: "Sources/Workers/\(name)", linkerSettings: linkingC + [.linkedLibrary(library)])
}

func program(_ name: String, uses: String, path: String? = nil) -> Target {
    .executableTarget(
        name: name, dependencies: dependencies(uses), path: path, swiftSettings: strictImports,
        linkerSettings: linking + [.unsafeFlags(releaseLinking, .when(configuration: .release))])
}

func system(_ name: String, pkgConfig: String? = nil, debian: String) -> Target {
    .systemLibrary(name: name, path: "Sources/C/\(name)", pkgConfig: pkgConfig, providers: [.apt([debian])])
}

let recipes = [
    "procmail", "fetchmail", "getmail", "msmtp", "neomutt", "aerc",
    "dovecot", "dovecot-plugin.c", "postfix", "systemd", "sync.service",
]

let tested = [
    "mayfly", "Inbox", "Setup", "Index", "Keys", "Envelope", "KeyBlock", "Crypto", "Maildir", "View", "Settings",
    "Policy", "Platform", "Octets", "Store", "OpenPGP", "Network",
]

let package = Package(
    name: "mayfly",

    targets: [
        program(
            "mayfly",
            uses:
                "Accounts Bridge Contacts Inbox Keys Mail Maildir Mailstore Model Mount Octets Platform Policy Read Search Send Settings Setup View"
        ),
        module(
            "Inbox",
            uses:
                "CCurses Contacts Index Keys Maildir Mailstore Model Octets Platform Policy Read Search Send Settings",
            linking: heldInRelease("ncursesw", "tinfo")),
        module(
            "Setup",
            uses:
                "Accounts Bridge Contacts KeyBlock Keys Mail Maildir Mailstore Model Mount Network Octets Platform Policy Read Send Settings Sync View",
            resources: recipes.map { .embedInCode("setup/\($0)") }),
        module("Contacts", uses: "KeyBlock Keys Mail Maildir Mailstore Model Network Octets Platform Policy View"),
        module(
            "Accounts", uses: "Keys Mail Maildir Mailstore Model Network Octets Platform Search Send Settings Sync View"
        ),
        module(
            "Bridge", uses: "Keys Mail Maildir Mailstore Model Octets Platform Policy Search Send Settings Sync View"),
        module(
            "Mount", uses: "CFuse Keys Mail Maildir Mailstore Model Octets Platform Policy Read Settings Sync View",
            linking: heldInRelease("fuse3")),
        module(
            "Send",
            uses:
                "KeyBlock Keys Mail Maildir Mailstore Model Network Octets Platform Policy Read Search Settings Sync View WorkerProtocol"
        ),
        module("Read", uses: "Keys Mail Maildir Mailstore Model Octets Platform Policy Search Settings Sync View"),
        module("Search", uses: "Index Keys Mail Maildir Mailstore Model Octets Platform Policy Settings Sync"),
        module("Mailstore", uses: "KeyBlock Keys Mail Maildir Model Octets Platform Policy Settings Sync View"),

        module("Sync", uses: "Keys Mail Maildir Model Network Octets Platform Policy Store View"),
        module("Network", uses: "Model Octets Platform WorkerProtocol"),
        module("Index", uses: "Maildir Model Octets Platform Store"),
        module("Keys", uses: "Crypto Envelope KeyBlock Model Octets OpenPGP Platform Store View"),
        module("OpenPGP", uses: "Crypto KeyBlock Model Octets Platform View WorkerProtocol"),
        module("KeyBlock", uses: "Crypto Octets"),
        module("Envelope", uses: "Crypto Model Octets Platform"),
        module("Store", uses: "CSQLite Crypto Octets Platform", linking: heldInRelease("sqlite3")),
        module("Crypto", uses: "CCrypto Octets Platform"),
        module("Mail", uses: "Model Octets Platform WorkerProtocol"),
        module("Maildir", uses: "Model Octets Platform Policy"),
        // Swift 6.3 crashes in the modules that import this one if it may inline from it.
        module("View", uses: "Octets Platform", flags: ["-disable-cmo"]),
        module("Settings", uses: "Model Octets Platform"),
        module("Platform", uses: "CPlatform Octets"),
        module("Policy", uses: "Model Octets"),
        module("Model", uses: "Octets"),
        module("Octets", uses: "CPlatform"),

        worker(
            "mayfly-parser", uses: "CGMime CGumbo CPNG CQREncode CUnicode Charsets Model Octets Platform WorkerProtocol"
        ),
        worker("mayfly-formats", uses: "CCMS CICU CICal CTNEF Charsets Octets Platform WorkerProtocol"),
        worker("mayfly-gnupg", uses: "CGPGME Model Octets Platform WorkerProtocol"),
        worker("mayfly-network", uses: "CTLS Octets Platform WorkerProtocol"),
        workerInC("mayfly-confine", linking: "seccomp"),
        workerInC("mayfly-mount", linking: "fuse3"),
        workerModule("WorkerProtocol", uses: "Model Octets"),
        workerModule("Charsets", uses: "CICU Octets"),

        .target(name: "CPlatform", path: "Sources/C/CPlatform"),
        system("CCMS", pkgConfig: "libcrypto", debian: "libssl-dev"),
        system("CCrypto", pkgConfig: "libcrypto", debian: "libssl-dev"),
        system("CCurses", debian: "libncurses-dev"),
        system("CFuse", debian: "libfuse3-dev"),
        system("CSQLite", debian: "libsqlite3-dev"),
        system("CGMime", pkgConfig: "gmime-3.0", debian: "libgmime-3.0-dev"),
        system("CGPGME", pkgConfig: "gpgme", debian: "libgpgme-dev"),
        system("CGumbo", pkgConfig: "gumbo", debian: "libgumbo-dev"),
        system("CICal", debian: "libical-dev"),
        system("CICU", pkgConfig: "icu-i18n", debian: "libicu-dev"),
        system("CPNG", pkgConfig: "libpng", debian: "libpng-dev"),
        system("CQREncode", pkgConfig: "libqrencode", debian: "libqrencode-dev"),
        system("CTNEF", pkgConfig: "libytnef", debian: "libytnef0-dev"),
        system("CTLS", pkgConfig: "openssl", debian: "libssl-dev"),
        system("CUnicode", pkgConfig: "libutf8proc", debian: "libutf8proc-dev"),

        .testTarget(
            name: "MailTests", dependencies: dependencies("CGMime Mail Model WorkerProtocol Support"),
            linkerSettings: linking),
        program("bench-filler", uses: "Keys Model Octets Platform", path: "contrib/bench/Filler"),
        // A release build takes it in too, and need not spend long on it.
        .target(
            name: "Support", dependencies: dependencies("Model Octets Platform"), path: "Tests/Support",
            swiftSettings: [.unsafeFlags(["-Onone"])]),
    ]
        + tested.map {
            .testTarget(
                name: "\($0)Tests", dependencies: dependencies("\($0) Support" + ($0 == "KeyBlock" ? " OpenPGP" : "")),
                linkerSettings: linking)
        }
)
