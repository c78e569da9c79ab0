import Model
import Octets

/// A mailto: link (RFC 6068).
public enum MailLink {
    private static let scheme = "mailto:"

    /// The address of the first in a text, such as a List-Post field. What follows a ? is left out.
    public static func first(in text: Bytes) -> AddressEntry? {
        guard let start = text.map(\.lowercased)[...].find(scheme.bytes) else { return nil }
        let address = text[(start + scheme.utf8.count)...].prefix { !"?>".utf8.contains($0) }.filter { !$0.isSpace }
        return AddressEntry.received(address[...].percentDecoded).first { $0.mailbox != nil }
    }
}
