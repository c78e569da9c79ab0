import Mail
import Model
import Octets

/// Who a mail is for, as it was typed.
public struct Addressees {
    var open: [AddressEntry] = []
    var blind: [AddressEntry] = []
    /// Names that stand right before another in a list, as Lee does in "Lee, Kim <kim@example.org>".
    var surnames: Set<String> = []

    /// Command-line arguments: contacts, groups, addresses or lists of addresses.
    public init(arguments: [String]) { self.init(open: arguments.map(Self.entries), blind: []) }

    init(list: Bytes) { self.init(open: [AddressEntry.typed(list)], blind: []) }

    /// Those of a header, or of its Resent fields if it has any.
    init(header: HeaderBlock) {
        let prefix = ["resent-to", "resent-cc", "resent-bcc"].contains(where: header.has) ? "resent-" : ""
        let lists = { (name: String) in header.fields(prefix + name).map { AddressEntry.typed($0.value) } }
        self.init(open: lists("to") + lists("cc"), blind: lists("bcc"))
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
        let entries = AddressEntry.typed(argument.bytes).map { entry in
            // An argument that is no address has always been "no such contact".
            if case .unreadable(let text) = entry { AddressEntry.name(text) } else { entry }
        }
        return entries.isEmpty ? [.name(argument)] : entries
    }
}
