internal import CICU
import Charsets
import Octets

/// Has ICU say what Windows means by its numbers for charsets and its names for time zones.
enum WindowsNames {
    static let westernCodePage = 1252

    /// Reads the bytes as UTF-8 if the code page is unknown.
    static func text(_ bytes: Bytes, codePage: Int) -> String {
        Converter.convert(bytes, from: CharsetLabel("cp\(codePage)").name)?.text ?? bytes.text
    }

    /// Such as "Europe/Berlin" for "W. Europe Standard Time".
    static func zone(for name: String) -> String? {
        let units = Array(name.utf16.prefix(100))
        var zone = [UInt16](repeating: 0, count: 100)
        let count = mf_zone_for_windows_name(units, Int32(units.count), &zone, Int32(zone.count))
        return count > 0 ? String(decoding: zone.prefix(Int(count)), as: UTF16.self) : nil
    }
}
