import Glibc

public enum LocalAccounts {
    /// Whether the system has a user of this name.
    public static func has(_ name: String) -> Bool {
        var entry = passwd()
        var found: UnsafeMutablePointer<passwd>?
        var room = [CChar](repeating: 0, count: 16 << 10)
        return getpwnam_r(name, &entry, &room, room.count, &found) == 0 && found != nil
    }
}
