internal import CICU
import Octets

/// Has ICU say what Windows means by its numbers for charsets and its names for time zones.
enum WindowsNames {
    static let westernCodePage = 1252

    /// By a guess if the code page is unknown.
    static func text(_ bytes: Bytes, codePage: Int) -> String {
        guard bytes.contains(where: { $0 >= 0x80 }), let length = Int32(exactly: bytes.count),
            let room = Int32(exactly: 4 * bytes.count)
        else { return bytes.text }
        var result = Bytes(zeros: Int(room))
        let count = mf_to_utf8("windows-\(codePage)", bytes, length, &result, room)
        return count >= 0 ? result.prefix(Int(count)).text : CharsetLabel.guess(bytes[...])
    }

    /// Such as "Europe/Berlin" for "W. Europe Standard Time".
    static func zone(for name: String) -> String? {
        let units = Array(name.utf16.prefix(100))
        var zone = [UInt16](repeating: 0, count: 100)
        let count = mf_zone_for_windows_name(units, Int32(units.count), &zone, Int32(zone.count))
        return count > 0 ? String(decoding: zone.prefix(Int(count)), as: UTF16.self) : nil
    }
}
