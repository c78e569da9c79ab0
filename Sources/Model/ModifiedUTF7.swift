import Octets

/// How IMAP spells a folder's name in ASCII (RFC 3501 5.1.3). Dovecot and most sync tools keep that spelling on the
/// disk.
public enum ModifiedUTF7 {
    public static func encode(_ name: String) -> String {
        var rest = Array(name.utf16)[...]
        var spelled = ""
        while let unit = rest.first {
            let run = rest.prefix { !(0x20...0x7E).contains($0) }
            if run.isEmpty {
                spelled += unit == UInt8(ascii: "&") ? "&-" : [UInt8(unit)].text
            } else {
                let digits = Base64.encode(run.flatMap(\.bigEndianBytes)).filter { $0 != "=" }
                spelled += "&\(digits.replacing("/", with: ","))-"
            }
            rest = rest.dropFirst(max(run.count, 1))
        }
        return spelled
    }

    /// A name that is not spelled so, such as "R&D", stands for itself.
    public static func decode(_ spelled: String) -> String {
        guard spelled.utf8.contains(UInt8(ascii: "&")) else { return spelled }
        let pieces = spelled.split(separator: "&", omittingEmptySubsequences: false)
        var name = String(pieces[0])
        for piece in pieces.dropFirst() {
            let digits = piece.prefix { $0 != "-" }
            let bytes = Base64.decode(String(digits).replacing(",", with: "/").chunk)
            let units = bytes.batches(of: 2).map { $0.reduce(UInt16(0)) { $0 << 8 | UInt16($1) } }
            name += (digits.isEmpty ? "&" : String(decoding: units, as: UTF16.self)) + piece.dropFirst(digits.count + 1)
        }
        return encode(name) == spelled && name == name.safeLine ? name : spelled
    }
}
