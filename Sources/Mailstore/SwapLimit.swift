import Octets
import Platform

/// Keeps plaintext out of unencrypted swap, by running in a control group that may not swap. Locking pages would not
/// do: a user may lock only 8 MiB, and neither a view on tmpfs nor an editor would be covered.
public enum SwapLimit {
    /// systemd moves a process a moment after it has agreed to.
    private static let patienceMilliseconds = 2000

    /// The swap areas that this process's memory could be written to in the clear.
    public static func exposedAreas() throws -> [String] {
        // A kernel that cannot swap has no such file.
        let table = (try? Files.read("/proc/swaps"))?.text ?? ""
        guard table.trimmed.lines.count > 1, !isInForce else { return [] }
        return Swap(mounts: try Files.read("/proc/self/mountinfo", limit: 16 << 20).text).unencrypted(in: table)
    }

    /// Has systemd put this process in a scope that may not swap. What it has in memory already stays with the old
    /// group, so the caller must then start anew.
    public static func enter() -> Bool {
        let user = ThisProcess.userID
        let isUsers = group.hasPrefix("/user.slice/user-\(user).slice/")
        guard isUsers || user == 0, let unit = try? "mayfly-\(Bytes.random(6).hex).scope" else { return false }
        let manager = ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"]
        let properties = ["2", "PIDs", "au", "1", String(ThisProcess.id), "MemorySwapMax", "t", "0"]
        let call = ["call"] + manager + ["StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail"] + properties + ["0"]
        // Delivery agents clear the environment.
        let environment = Environment.all.merging(["XDG_RUNTIME_DIR": "/run/user/\(user)"]) { set, _ in set }
        let status = try? Subprocess(
            ["busctl", user == 0 ? "--system" : "--user", "--timeout=2"] + call, environment: environment,
            descriptors: try Subprocess.silence()
        ).wait()
        guard status == 0 else { return false }
        let deadline = Clock.uptimeMilliseconds + patienceMilliseconds
        while !isInForce, !group.hasSuffix(unit), Clock.uptimeMilliseconds < deadline { Clock.sleep(milliseconds: 2) }
        return isInForce
    }

    private static var group: String {
        let lines = ((try? Files.read("/proc/self/cgroup")) ?? []).text.lines
        return lines.first { $0.hasPrefix("0::/") }.map { String($0.dropFirst(3)) } ?? "/"
    }

    /// A limit holds for all the groups below it.
    private static var isInForce: Bool {
        sequence(first: group) { $0 == "/" ? nil : Files.parent(of: $0) }.contains {
            (try? Files.read("/sys/fs/cgroup\($0)/memory.swap.max"))?.text.trimmed == "0"
        }
    }
}
