internal import CPlatform

/// The user's keyring in the kernel, which procmail and cron reach with an empty environment.
public enum KernelKeyring {
    /// Returns false where the system has no keyring for us.
    public static func store(_ key: Secret, as name: String, seconds: Int) -> Bool {
        key.withRawBytes { mf_keyring_store(name, $0.baseAddress, $0.count, UInt32(clamping: seconds)) } == 0
    }

    public static func read(_ name: String, count: Int) throws -> Secret? {
        var found = false
        let key = try Secret(count: count) { found = mf_keyring_read(name, $0.baseAddress, count) == count }
        return found ? key : nil
    }

    public static func remove(_ name: String) throws {
        try systemCall("remove the key from the kernel keyring") { mf_keyring_remove(name) }
    }
}
