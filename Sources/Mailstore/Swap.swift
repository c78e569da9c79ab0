import Octets
import Platform

/// Which swap areas are neither in memory nor under dm-crypt.
struct Swap {
    /// The text of /proc/self/mountinfo.
    let mounts: String
    var sysfs = "/sys"

    /// - Parameter table: the text of /proc/swaps.
    func unencrypted(in table: String) -> [String] {
        let areas = table.lines.dropFirst().map(\.words).filter { $0.count > 1 }
        return areas.compactMap { fields in
            let path = Self.unescaped(fields[0])
            let devices = fields[1] == "file" ? devices(under: path) : [device(at: path)]
            return !devices.isEmpty && devices.allSatisfy(isProtected) ? nil : path
        }
    }

    /// Finds the devices by the mount table, since a swap file's folder is often closed to users.
    private func devices(under file: String) -> [String] {
        let holding = mounts.lines.map(\.words).filter {
            $0.count > 6 && Files.remainder(of: file, below: Self.unescaped($0[4])) != nil
        }
        // Of several mounts at one path, the last is on top.
        guard let mount = holding.reversed().max(by: { $0[4].utf8.count < $1[4].utf8.count }) else { return [] }
        let described = Array(mount.drop { $0 != "-" })
        guard described.count > 2, described[1] == "btrfs" else { return ["\(sysfs)/dev/block/\(mount[2])"] }

        // btrfs gives its files a device number that no device has, and may spread over several.
        let source = Files.name(of: device(at: Self.unescaped(described[2])))
        let pools = list("\(sysfs)/fs/btrfs").map { list("\($0)/devices") }
        return pools.first { $0.map(Files.name).contains(source) } ?? []
    }

    /// Returns the device's folder in sysfs.
    private func device(at path: String) -> String { "\(sysfs)/class/block/\(Files.name(of: Files.resolved(path)))" }

    /// A logical volume is as safe as all that it lies on.
    private func isProtected(_ device: String) -> Bool {
        if Files.name(of: device).hasPrefix("zram") { return true }
        let owner = (try? Files.read("\(device)/dm/uuid"))?.text ?? ""
        // cryptsetup also makes devices that only check their data.
        let isOnlyChecked = ["CRYPT-INTEGRITY", "CRYPT-VERITY", "CRYPT-SUBDEV"].contains(where: owner.hasPrefix)
        if owner.hasPrefix("CRYPT-"), !isOnlyChecked { return true }
        let below = list("\(device)/slaves")
        return !below.isEmpty && below.allSatisfy(isProtected)
    }

    private func list(_ folder: String) -> [String] { ((try? Files.list(folder)) ?? []).map { "\(folder)/\($0)" } }

    /// The kernel writes these four in octal.
    private static func unescaped(_ field: String) -> String {
        let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")]
        return escapes.reduce(field) { $0.replacing($1.0, with: $1.1) }
    }
}
