import Octets
import Platform

enum Swap {
    /// The areas in the text of /proc/swaps that are neither in memory nor under dm-crypt.
    static func unencrypted(table: String, sysfs: String = "/sys") -> [String] {
        table.lines.dropFirst().map(\.words).filter { $0.count > 1 }.filter { fields in
            let device = FileInfo(fields[0])?.device ?? 0
            let (major, minor) = (device >> 8 & 0xFFF, device & 0xFF | device >> 12 & 0xFFF00)
            let name = Files.name(of: Files.resolved(fields[0]))
            return !isProtected(
                fields[1] == "file" ? "\(sysfs)/dev/block/\(major):\(minor)" : "\(sysfs)/class/block/\(name)")
        }.map { $0[0] }
    }

    /// `device` is its folder in sysfs. A logical volume is as safe as all that it lies on.
    private static func isProtected(_ device: String) -> Bool {
        if Files.name(of: device).hasPrefix("zram") { return true }
        if (try? Files.read("\(device)/dm/uuid"))?.starts(with: "CRYPT-".utf8) == true { return true }
        let below = (try? Files.list("\(device)/slaves")) ?? []
        return !below.isEmpty && below.allSatisfy { isProtected("\(device)/slaves/\($0)") }
    }
}
