import Octets
import Platform

/// The folders that mayfly keeps things in.
public struct Locations: Sendable {
    public let config: String
    public let data: String
    public let state: String
    public let cache: String
    /// The folder that holds them all, if `--home` or MAYFLY_HOME named one.
    public let home: String?

    public init(home: String?) {
        self.home = (home ?? Environment["MAYFLY_HOME"]).map(Files.resolved)
        config = self.home ?? Self.usualConfig
        data = self.home.map { "\($0)/vault" } ?? Self.folder("XDG_DATA_HOME", ".local/share")
        state = self.home.map { "\($0)/state" } ?? Self.folder("XDG_STATE_HOME", ".local/state")
        cache = self.home.map { "\($0)/cache" } ?? Self.folder("XDG_CACHE_HOME", ".cache")
    }

    public static var usualConfig: String { folder("XDG_CONFIG_HOME", ".config") }

    private static func folder(_ variable: String, _ fallback: String) -> String {
        // The XDG specification says to ignore a relative path.
        let base = Environment[variable].flatMap { $0.hasPrefix("/") ? $0 : nil }
        return (base ?? "\(Environment.home)/\(fallback)") + "/mayfly"
    }

    public var settingsFile: String { "\(config)/config" }
    var vaultFile: String { "\(data)/vault.db" }

    /// Named for its vault, so that one vault never takes up or overwrites another's state.
    func stateFile(vault id: Bytes) -> String { "\(state)/tickets-\(id.hex).db" }

    /// Every file that holds keys, with journals and what a restore has set aside.
    public var keyFiles: [String] {
        let vaultFiles = [vaultFile, vaultFile + "-journal"].filter(Files.exists)
        return (vaultFiles + stateFiles + setAsideFiles).distinct
    }

    var stateFiles: [String] { files(in: state, startingWith: "tickets-") }

    func files(in folder: String, startingWith prefix: String) -> [String] {
        let names = (try? Files.list(folder)) ?? []
        return names.filter { $0.hasPrefix(prefix) }.sorted().map { "\(folder)/\($0)" }
    }

    /// Makes the state folder, tagged so that backup tools pass it over: a copy would bring burned keys back.
    func makeStateFolder() throws {
        try Files.makeFolder(state)
        let tag =
            "Signature: 8a477f597d28d172789f06886806bc55\n# Keys that mayfly destroys. A backup would keep them.\n"
        if !Files.exists("\(state)/CACHEDIR.TAG") {
            try Files.write(tag.bytes, to: "\(state)/CACHEDIR.TAG", replacing: true)
        }
    }
}
