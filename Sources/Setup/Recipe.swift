import Octets

/// Settings for another program. Their sources are in contrib/setup, and are built into the binary.
public struct Recipe {
    private static var sources: KeyValuePairs<String, Bytes> {
        [

            "aerc": PackageResources.aerc, "procmail": PackageResources.procmail,
            "fetchmail": PackageResources.fetchmail, "getmail": PackageResources.getmail,
            "msmtp": PackageResources.msmtp, "neomutt": PackageResources.neomutt,
            "dovecot": PackageResources.dovecot, "postfix": PackageResources.postfix,
            "systemd": PackageResources.systemd,
        ]
    }

    public static var names: [String] { sources.map(\.key) }

    public static var syncService: Recipe { Recipe(PackageResources.sync_service) }

    private let template: String

    private init(_ source: Bytes) { template = source.text }

    public init?(named name: String) {
        guard let source = Self.sources.first(where: { $0.key == name }) else { return nil }
        self.init(source.value)
    }

    /// Returns the recipe with each "@NAME@" replaced, in one pass, so that no value is taken for a blank.
    public func filled(for recipeValues: RecipeValues) -> String {
        var values = recipeValues.blanks
        values["PLUGIN"] = PackageResources.dovecot_plugin_c.text.trimmed
        var pieces = template.split(separator: "@", omittingEmptySubsequences: false)[...]
        var text = String(pieces.popFirst() ?? "")
        while let piece = pieces.popFirst() {
            if let value = values[String(piece)], let following = pieces.popFirst() {
                text += value + following
            } else {
                text += "@" + piece
            }
        }
        return text
    }
}
