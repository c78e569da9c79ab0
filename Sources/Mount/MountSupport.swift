import Platform

/// How this system lets the user mount the maildir.
public enum MountSupport: Sendable {
    /// At its own path, where no other process sees it.
    case privately
    /// In a view, since user namespaces are denied.
    case inView
    case unavailable

    public static func probe() throws -> MountSupport {
        guard Mount.hasDevice else { return .unavailable }
        if try Mount.canBePrivate(at: "/") { return .privately }
        return Subprocess.locate("fusermount3") == nil ? .unavailable : .inView
    }
}
