// swift-tools-version: 6.0
import PackageDescription

func system(_ name: String, pkgConfig: String, debian: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([debian])])
}

let recipes = [
    "procmail", "fetchmail", "getmail", "maildrop", "msmtp", "neomutt", "mblaze", "dovecot", "postfix", "systemd",
]

let tested = [
    "mayfly", "Inbox", "Workflows", "Vault", "Envelope", "KeyBlock", "Crypto", "Mail", "Maildir", "View", "Settings",
    "Policy", "Platform",
]

// A release holds the Swift and C++ runtimes. FoundationEssentials does not name the archives that it needs.
let releaseLinking = [
    "-static-stdlib", "-l_FoundationCollections", "-l_FoundationCShims", "-lswiftSynchronization", "-Xclang-linker",
    "--ld-path=\(Context.packageDirectory)/contrib/link",
    "-Xclang-linker", "-static-libgcc",
]

let package = Package(
    name: "mayfly",
    products: [.executable(name: "mayfly", targets: ["mayfly"])],
    targets: [
        .executableTarget(
            name: "mayfly", dependencies: ["Workflows", "Inbox", "Model", "Policy", "Recipes", "QRCode", "CLazy"],
            linkerSettings: [
                .unsafeFlags(releaseLinking, .when(configuration: .release))
            ]),
        .target(name: "Inbox", dependencies: ["Workflows", "Model", "Policy", "CCurses"]),
        .target(
            name: "Workflows", dependencies: ["Vault", "OpenPGP", "Mail", "Maildir", "Settings", "Policy", "Model"]),
        .target(name: "Vault", dependencies: ["Envelope", "KeyBlock", "Model", "View", "CSQLite"]),
        .target(name: "OpenPGP", dependencies: ["KeyBlock", "Model", "View", "CGPGME"]),
        .target(name: "Envelope", dependencies: ["Crypto"]),
        .target(name: "KeyBlock", dependencies: ["Crypto"]),
        .target(name: "Crypto", dependencies: ["Platform", "CCrypto"]),
        .target(name: "Mail", dependencies: ["Model", "Platform", "CGMime"]),
        .target(name: "Maildir", dependencies: ["Policy", "Model", "Platform"]),
        // Swift 6.3 crashes in the modules that import this one if it may inline from it.
        .target(name: "View", dependencies: ["Platform"], swiftSettings: [.unsafeFlags(["-disable-cmo"])]),
        .target(name: "Settings", dependencies: ["Platform", "CGLib"]),
        .target(name: "QRCode", dependencies: ["Platform", "CQREncode"]),
        .target(name: "Recipes", dependencies: ["Platform"], resources: recipes.map { .embedInCode("setup/\($0)") }),
        .target(name: "Policy", dependencies: ["Model", "Platform"]),
        .target(name: "Model", dependencies: ["Platform"]),
        .target(name: "Platform", dependencies: ["CPlatform"]),

        .target(name: "CPlatform"),
        .target(name: "CLazy"),
        system("CCrypto", pkgConfig: "libcrypto", debian: "libssl-dev"),
        system("CCurses", pkgConfig: "ncursesw", debian: "libncurses-dev"),
        system("CGLib", pkgConfig: "glib-2.0", debian: "libglib2.0-dev"),
        system("CGMime", pkgConfig: "gmime-3.0", debian: "libgmime-3.0-dev"),
        system("CGPGME", pkgConfig: "gpgme", debian: "libgpgme-dev"),
        system("CQREncode", pkgConfig: "libqrencode", debian: "libqrencode-dev"),
        system("CSQLite", pkgConfig: "sqlite3", debian: "libsqlite3-dev"),

        .executableTarget(name: "bench-filler", dependencies: ["Vault", "Model"], path: "contrib/bench/Filler"),
        .target(name: "Support", dependencies: ["Model", "Platform"], path: "Tests/Support"),
    ] + tested.map { .testTarget(name: "\($0)Tests", dependencies: [.target(name: $0), "Support"]) }
)
