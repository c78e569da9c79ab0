import Glibc
import Octets

/// The processes that /proc shows.
public enum ProcessTable {
    private struct Row {
        let id: Int32
        let parent: Int32
        let isZombie: Bool

        init?(_ id: Int32) {
            // "ID (NAME) STATE PARENT …", where the name may hold anything.
            guard let line = try? Files.read("/proc/\(id)/stat"), let open = line.firstIndex(of: UInt8(ascii: "(")),
                let close = line.lastIndex(of: UInt8(ascii: ")")), open < close
            else { return nil }
            let fields = line[(close + 1)...].split(separator: ASCII.space, maxSplits: 2)
            guard fields.count > 1, let parent = Int32(fields[1].text) else { return nil }
            (self.id, self.parent) = (id, parent)
            isZombie = fields[0].text == "Z"
        }
    }

    private static var rows: [Row] {
        ((try? Files.list("/proc")) ?? []).compactMap { Int32($0).flatMap(Row.init) }
    }

    /// Whether this process, or thread, was started by ours or by one that it started.
    public static func isDescendant(_ id: Int32) -> Bool {
        let ancestors = sequence(first: id) { Row($0)?.parent }
        return ancestors.dropFirst().contains(getpid())
    }

    /// Returns an empty result if it has ended.
    public static func commandLine(of id: Int32) -> [String] {
        let line = (try? File(reading: "/proc/\(id)/cmdline").next()) ?? []
        return line.split(separator: 0).map(\.text)
    }

    /// Asks a process and its descendants to end, and after a second kills those that have not.
    public static func end(_ root: Int32) {
        let children = Dictionary(grouping: rows, by: \.parent)
        var family = [root]
        var next = 0
        while next < family.count {
            family += children[family[next], default: []].map(\.id)
            next += 1
        }
        for id in family { kill(id, SIGTERM) }
        for _ in 0..<100 {
            family.removeAll { Row($0)?.isZombie ?? true }
            if family.isEmpty { return }
            Clock.sleep(milliseconds: 10)
        }
        for id in family { kill(id, SIGKILL) }
    }
}
