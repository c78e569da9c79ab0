internal import CPlatform
import Glibc
import Octets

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

    /// A container or a service's sandbox may refuse every call.
    public static var isReachable: Bool { mf_keyring_remove("mayfly:none") == 0 }

    /// Returns false if the key may still be there.
    public static func remove(_ name: String) -> Bool {
        guard mf_keyring_remove(name) != 0 else { return true }
        let hasNoKeyring = errno == ENOSYS
        // A process outside the sandbox may have stored it, and the kernel's list tells.
        guard let listing = try? Files.read("/proc/keys", limit: 64 << 20) else { return hasNoKeyring }
        return listing[...].find(name.bytes) == nil
    }
}
