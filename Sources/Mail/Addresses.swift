import Model
import Octets

extension AddressEntry {
    /// A list that the user wrote, in which all that could be a recipient counts as one.
    public static func typed(_ text: Bytes) -> [AddressEntry] {
        AddressScanner.entries(in: text[...]).flatMap(separated).map { scanned in
            // A comment is no name here, since names stand outside the envelope.
            var entry = scanned
            entry.firstComment = nil
            let read = AddressEntry(entry)
            guard entry.bracketed != nil, entry.hasAtSign else { return read }
            // Before the brackets stands an address: the same again, or another with its comma missing.
            let words = entry.words.split { $0.isSpace || "'\"".utf8.contains($0) }
            let addresses = words.filter { $0.contains(UInt8(ascii: "@")) }.map(\.lowercasedASCII)
            let isSame = addresses.allSatisfy { $0 == read.mailbox?.address.lowercased() }
            return isSame ? read : .unreadable(entry.raw.text)
        }
    }

    /// A list in mail that came. Careless mailers leave the comma of "Lee, Kim <kim@example.org>" unquoted.
    public static func received(_ text: Bytes) -> [AddressEntry] {
        var entries: [AddressEntry] = []
        var names: [String] = []
        for entry in AddressScanner.entries(in: text[...]).flatMap(separated).map(AddressEntry.init) {
            switch entry {
            case .name(let name):
                names.append(name)
                continue
            case .mailbox(let mailbox) where !mailbox.name.isEmpty:
                let name = (names + [mailbox.name]).joined(separator: ", ")
                entries.append(.mailbox(Address(name: name, address: mailbox.address)))
            case .mailbox, .unreadable: entries += names.map(AddressEntry.name) + [entry]
            }
            names = []
        }
        return entries + names.map(AddressEntry.name)
    }

    /// Bare addresses may have only blanks between them.
    private static func separated(_ entry: WrittenAddress) -> [WrittenAddress] {
        let words = entry.words.split(whereSeparator: \.isSpace)
        guard entry.bracketed == nil, !entry.isBroken, words.count > 1 else { return [entry] }
        guard words.allSatisfy({ AddressSpelling.canonical($0) != nil }) else { return [entry] }
        return words.map { WrittenAddress(raw: $0, words: Bytes($0), hasAtSign: true) }
    }

    init(_ entry: WrittenAddress) {
        let written = (entry.bracketed ?? entry.words)[...].trimmed
        let name = entry.bracketed == nil ? entry.firstComment : entry.words[...]
        let hasDomain = written.contains(UInt8(ascii: "@"))
        if entry.isBroken || written.isEmpty {
            self = .unreadable(entry.raw.text)
        } else if !hasDomain {
            self = .name(Self.decoded(written))
        } else if let address = AddressSpelling.canonical(written) {
            self = .mailbox(Address(name: Self.decoded(name ?? []), address: address))
        } else {
            self = .unreadable(entry.raw.text)
        }
    }

    private static func decoded(_ phrase: Chunk) -> String {
        var unquoted = Bytes()
        var rest = phrase.trimmed
        while let byte = rest.popFirst() {
            if byte == UInt8(ascii: "\\"), let escaped = rest.popFirst() {
                unquoted.append(escaped)
            } else if byte != UInt8(ascii: "\"") {
                unquoted.append(byte)
            }
        }
        return EncodedWords.decode(unquoted)
    }

    /// The entry as a user would type it in a draft.
    public var typed: String { spelled(by: \.typed) }
    /// The entry as a header carries it.
    public var encoded: String { spelled(by: \.encoded) }

    private func spelled(by spell: (Address) -> String) -> String {
        switch self {
        case .mailbox(let mailbox): spell(mailbox)
        case .name(let name): name.asPhrase
        case .unreadable(let text): text.safeLine
        }
    }
}

extension Address {
    /// One bare address with a domain, in the form that contacts are found by; nil if `text` is anything else.
    public static func normalized(_ text: String) -> String? {
        let written = text.chunk.trimmed
        guard !written.contains(where: " ,;".utf8.contains), written.first != UInt8(ascii: "-") else { return nil }
        let entries = AddressEntry.typed(Bytes(written))
        guard entries.count == 1, let mailbox = entries[0].mailbox, mailbox.name.isEmpty else { return nil }
        return mailbox.address.lowercased()
    }

    /// The mailbox as a user would type it in a draft.
    public var typed: String { name.safeLine.isEmpty ? address : "\(name.asPhrase) <\(address)>" }

    /// The mailbox as a header carries it. A name is cut where it would pass the length of a line (RFC 5322 2.1.1).
    public var encoded: String {
        let short = Address(name: String(String.UnicodeScalarView(name.unicodeScalars.prefix(200))), address: address)
        guard short.name.utf8.contains(where: { $0 >= 0x80 }) else { return short.typed }
        return "\(EncodedWords.encode(short.name.safeLine)) <\(address)>"
    }
}

extension String {
    /// A name, in quotes if any of it would otherwise count as the syntax of the list (RFC 5322 3.2.5).
    fileprivate var asPhrase: String {
        let name = safeLine
        guard name.utf8.contains(where: "()<>[]:;@\\,.\"".utf8.contains) else { return name }
        let escaped = name.utf8.flatMap { "\"\\".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
        return "\"\(escaped.text)\""
    }
}
