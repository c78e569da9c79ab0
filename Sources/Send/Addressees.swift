import Mail
import Model
import Octets

/// Who a mail is for, as it was typed.
public struct Addressees {
    public var open: [AddressEntry] = []
    var blind: [AddressEntry] = []
    /// Names that stand right before another in a list, as Lee does in "Lee, Kim <kim@example.org>".
    var surnames: Set<String> = []

    /// Command-line arguments: contacts, groups, addresses or lists of addresses.
    public init(arguments: [String]) { self.init(open: arguments.map(Self.entries), blind: []) }

    /// Takes the addressees of a header, or of its Resent fields if it has any.
    init(header: HeaderBlock) { self.init { header.fields($0).map(\.value) } }

    /// - Parameter values: gives those of every field with a name, which is in lower case.
    init(fields values: (String) -> [Bytes]) {
        let lists = Self.fieldNames { !values($0).isEmpty }.map { values($0).map(AddressEntry.typed) }
        self.init(open: lists[0] + lists[1], blind: lists[2])
    }

    init(open: [[AddressEntry]], blind: [[AddressEntry]]) {
        self.open = Array(open.joined())
        self.blind = Array(blind.joined())
        for list in open + blind {
            for case (.name(let name), .mailbox(let next)) in zip(list, list.dropFirst()) where !next.name.isEmpty {
                surnames.insert(name)
            }
        }
    }

    /// These, with everyone blind whom `shown` does not name openly.
    func hiding(allBut shown: Addressees) -> Addressees {
        let spelling = { (entry: AddressEntry) in entry.text.lowercased() }
        let visible = Set(shown.open.map(spelling))
        let isVisible = { visible.contains(spelling($0)) }
        var split = self
        split.open = open.filter(isVisible)
        split.blind += open.filter { !isVisible($0) }
        return split
    }

    private static func entries(_ argument: String) -> [AddressEntry] {
        // A name is taken whole, since it may hold a comma.
        guard argument.utf8.contains(UInt8(ascii: "@")) else { return [.name(argument.trimmed)] }
        let entries = AddressEntry.typed(argument.bytes)
        return entries.isEmpty ? [.name(argument)] : entries
    }

    /// Returns To, Cc and Bcc in lower case, or their Resent forms if the header has any of those.
    static func fieldNames(where isPresent: (String) -> Bool) -> [String] {
        let resent = ["resent-to", "resent-cc", "resent-bcc"]
        return resent.contains(where: isPresent) ? resent : ["to", "cc", "bcc"]
    }
}
