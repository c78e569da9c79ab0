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

func program(_ name: String, uses: String, path: String? = nil) -> Target {
    .executableTarget(
        name: name, dependencies: dependencies(uses), path: path, swiftSettings: strictImports,
        linkerSettings: linking + [.unsafeFlags(releaseLinking, .when(configuration: .release))])
}

func system(_ name: String, pkgConfig: String, debian: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([debian])])
}

let recipes = [
    "procmail", "fetchmail", "getmail", "msmtp", "neomutt", "aerc",
    "dovecot", "dovecot-plugin.c", "postfix", "systemd", "sync.service",
]

let tested = [
    "mayfly", "Inbox", "Workflows", "Keys", "Envelope", "KeyBlock", "Crypto", "Maildir", "View", "Settings",
    "Policy", "Platform", "Octets", "Store", "OpenPGP", "Network",
]

let package = Package(
    name: "mayfly",

    targets: [
        program(
            "mayfly",
            uses:
                "Inbox Keys Mail Maildir Model Octets Platform Policy Recipes Settings View Workflows"
        ),
        module(
            "Inbox", uses: "CCurses Maildir Model Octets Platform Policy Workflows",
            linking: heldInRelease("ncursesw", "tinfo")),
        module(
            "Workflows",
            uses:
                "Fuse Index KeyBlock Keys Mail Maildir Model Network Octets Platform Policy Recipes Settings Sync View"),
        module("Sync", uses: "Keys Mail Maildir Model Network Octets Platform Policy Store View"),
        module("Network", uses: "Model NetworkProtocol Octets Platform"),
        module("NetworkProtocol", uses: "Octets"),
        program("mayfly-network", uses: "CTLS NetworkProtocol Octets Platform"),

        module("Keys", uses: "Crypto Envelope KeyBlock Model Octets OpenPGP Platform Store View"),
        module("Index", uses: "Maildir Model Octets Platform Store"),
        module("Store", uses: "CSQLite Crypto Octets Platform", linking: heldInRelease("sqlite3")),
        module("Envelope", uses: "Crypto Model Octets Platform"),
        module("Crypto", uses: "CCrypto Octets Platform"),

        module("OpenPGP", uses: "Crypto GnuPGProtocol KeyBlock Model Octets Platform View"),
        program("mayfly-gnupg", uses: "CGPGME GnuPGProtocol Model Octets Platform"),
        module("GnuPGProtocol", uses: "Model Octets"),
        module("KeyBlock", uses: "Crypto Octets"),

        module("Mail", uses: "Model Octets ParserProtocol Platform"),

        module("ParserProtocol", uses: "Octets"),
        program(
            "mayfly-parser", uses: "CGMime CGumbo CPNG CQREncode CUnicode Charsets Model Octets ParserProtocol Platform"
        ),
        program("mayfly-formats", uses: "CCMS CICal CICU CTNEF Charsets Octets ParserProtocol Platform"),
        module("Charsets", uses: "CICU Octets"),
        .testTarget(
            name: "MailTests", dependencies: dependencies("CGMime Mail Model ParserProtocol Support"),
            linkerSettings: linking),

        module("Maildir", uses: "Model Octets Platform Policy"),
        // Swift 6.3 crashes in the modules that import this one if it may inline from it.
        module("View", uses: "Octets Platform", flags: ["-disable-cmo"]),
        module("Fuse", uses: "CFuse Octets Platform", linking: heldInRelease("fuse3")),
        module("Settings", uses: "Model Octets Platform"),
        module("Recipes", uses: "Octets", resources: recipes.map { .embedInCode("setup/\($0)") }),
        module("Platform", uses: "CPlatform Octets"),
        module("Policy", uses: "Model Octets"),
        module("Model", uses: "Octets"),
        module("Octets", uses: "CPlatform"),

        .executableTarget(name: "mayfly-confine", linkerSettings: linkingC + [.linkedLibrary("seccomp")]),
        .executableTarget(name: "mayfly-mount", linkerSettings: linkingC + [.linkedLibrary("fuse3")]),
        .target(name: "CPlatform"),
        system("CCMS", pkgConfig: "libcrypto", debian: "libssl-dev"),
        system("CCrypto", pkgConfig: "libcrypto", debian: "libssl-dev"),
        .systemLibrary(name: "CCurses", providers: [.apt(["libncurses-dev"])]),
        .systemLibrary(name: "CFuse", providers: [.apt(["libfuse3-dev"])]),
        .systemLibrary(name: "CSQLite", providers: [.apt(["libsqlite3-dev"])]),
        system("CGMime", pkgConfig: "gmime-3.0", debian: "libgmime-3.0-dev"),
        system("CGPGME", pkgConfig: "gpgme", debian: "libgpgme-dev"),
        system("CGumbo", pkgConfig: "gumbo", debian: "libgumbo-dev"),
        system("CICal", pkgConfig: "libical", debian: "libical-dev"),
        system("CICU", pkgConfig: "icu-i18n", debian: "libicu-dev"),
        system("CPNG", pkgConfig: "libpng", debian: "libpng-dev"),
        system("CQREncode", pkgConfig: "libqrencode", debian: "libqrencode-dev"),
        system("CTNEF", pkgConfig: "libytnef", debian: "libytnef0-dev"),
        system("CTLS", pkgConfig: "openssl", debian: "libssl-dev"),
        system("CUnicode", pkgConfig: "libutf8proc", debian: "libutf8proc-dev"),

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
