import Octets

/// Settings for another program. Their sources are in contrib/setup, and are built into the binary.
public struct Recipe {
    private static var sources: KeyValuePairs<String, Bytes> {
        [
            "mbsync": PackageResources.mbsync, "offlineimap": PackageResources.offlineimap,
            "aerc": PackageResources.aerc, "procmail": PackageResources.procmail,
            "fetchmail": PackageResources.fetchmail,
            "getmail": PackageResources.getmail,
            "maildrop": PackageResources.maildrop, "msmtp": PackageResources.msmtp, "neomutt": PackageResources.neomutt,
            "mblaze": PackageResources.mblaze, "dovecot": PackageResources.dovecot, "postfix": PackageResources.postfix,
            "systemd": PackageResources.systemd,
        ]
    }

    public static var names: [String] { sources.map(\.key) }

    private let template: String

    public init?(named name: String) {
        guard let source = Self.sources.first(where: { $0.key == name }) else { return nil }
        template = source.value.text
    }

    /// With each "@NAME@" replaced by its value.
    public func filled(with values: [String: String]) -> String {
        values.reduce(template) { $0.replacing("@\($1.key)@", with: $1.value) }
    }
}
