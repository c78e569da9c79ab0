internal import CICU
import Octets

/// Has ICU convert text. Unlike glibc, it knows what Windows adds to the East Asian charsets, such as ① and 髙.
public enum Converter {
    /// The bytes from A0 to FF of ISO 8859-16, which ICU lacks.
    private static let latin10 = Array(
        "\u{A0}ĄąŁ€„Š§š©Ș«Ź\u{AD}źŻ°±ČłŽ”¶·žčș»ŒœŸżÀÁÂĂÄĆÆÇÈÉÊËÌÍÎÏĐŃÒÓÔŐÖŚŰÙÚÛÜĘȚßàáâăäćæçèéêëìíîïđńòóôőöśűùúûüęțÿ"
            .unicodeScalars)

    /// Returns nil if a charset is unknown. Bytes that it cannot hold become a substitute character.
    public static func convert(_ bytes: Bytes, from source: String, to target: String = "utf-8") -> Bytes? {
        guard source != "iso-8859-16" else {
            return convert(
                bytes.flatMap { ($0 < 0xA0 ? Unicode.Scalar($0) : latin10[Int($0 - 0xA0)]).utf8 }, from: "utf-8",
                to: target)
        }
        // ICU takes what follows a comma for options, and any other name for that of a data file.
        let isName = source.utf8.allSatisfy { $0.isLetterOrDigit || "-_.:".utf8.contains($0) }
        guard isName, let length = Int32(exactly: bytes.count), let room = Int32(exactly: 4 * bytes.count + 16) else {
            return nil
        }
        var count: Int32 = -1
        let result = Bytes(unsafeUninitializedCapacity: Int(room)) { buffer, filled in
            count = mf_convert(source, bytes, length, target, buffer.baseAddress, room)
            filled = Int(max(count, 0))
        }
        return count >= 0 ? result : nil
    }
}
