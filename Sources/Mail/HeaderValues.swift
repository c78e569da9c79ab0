internal import CGMime
import Platform

/// A mailbox in a header.
public struct Address: Hashable, Sendable {
    public let name: String
    /// With its domain in ASCII, where look-alike letters cannot pass for others.
    public let address: String

    public init(name: String = "", address: String) {
        self.name = name
        self.address = address
    }

    /// The mailboxes of an address list, those in groups included. Nil if it does not parse.
    public static func list(_ text: Bytes) -> [Address]? {
        guard !text.isBlank else { return [] }
        return Address(plain: text[...]).map { [$0] } ?? parsed(text)
    }

    static func parsed(_ text: Bytes) -> [Address]? {
        guard text.count(where: { $0 == UInt8(ascii: ":") }) <= MailLimit.addressColons, MailLimit.isCheapToDecode(text)
        else { return nil }
        GMime.start()
        guard let list = internet_address_list_parse(nil, GMime.cString(EncodedWords.withoutBase64(text))) else {
            return nil
        }
        defer { g_object_unref(list) }
        return mailboxes(in: list)
    }

    /// "name@example.org", or that in angle brackets after plain words. Most fields are no more, and need no parser.
    init?(plain text: Chunk) {
        func areWords(_ text: Chunk, between separator: Character) -> Bool {
            text.split(separator: separator.asciiValue ?? 0, omittingEmptySubsequences: false).allSatisfy { word in
                !word.isEmpty
                    && word.allSatisfy { (Base64.isDigit($0) && $0 != UInt8(ascii: "/")) || "-_".utf8.contains($0) }
            }
        }
        let open = text.last == UInt8(ascii: ">") ? text.find(UInt8(ascii: "<")) : nil
        let (name, address) = open.map { (text[..<$0].trimmed, text[($0 + 1)...].dropLast()) } ?? ([], text)
        let halves = address.split(separator: UInt8(ascii: "@"), omittingEmptySubsequences: false)
        guard name.isEmpty || areWords(name, between: " "), address.find("--".bytes) == nil, halves.count == 2,
            halves.allSatisfy({ areWords($0, between: ".") })
        else { return nil }
        self.init(name: name.text, address: address.text)
    }

    /// One bare address with a domain, in the form that contacts are found by; nil if `text` is anything else.
    public static func normalized(_ text: String) -> String? {
        guard let list = list(text.bytes), list.count == 1, list[0].name.isEmpty, !list[0].address.hasPrefix("-"),
            list[0].address.split(separator: "@").count == 2,
            !text.trimmed.unicodeScalars.contains(where: { $0.isUnsafeToShow || " ,;".unicodeScalars.contains($0) })
        else { return nil }
        return list[0].address.lowercased()
    }

    private static func mailboxes(in list: UnsafeMutablePointer<InternetAddressList>?) -> [Address] {
        (0..<max(internet_address_list_length(list), 0)).flatMap { index -> [Address] in
            let item = internet_address_list_get_address(list, index)
            if let group = mf_as_group(item) { return mailboxes(in: internet_address_group_get_members(group)) }
            guard let address = GMime.copy(mf_as_mailbox(item).flatMap(internet_address_mailbox_get_idn_addr)) else {
                return []
            }
            return [Address(name: GMime.copy(internet_address_get_name(item)) ?? "", address: address)]
        }
    }

    /// As a person would type it in a draft.
    public var typed: String { render(encoding: false) }
    /// As a header carries it.
    public var encoded: String { render(encoding: true) }

    private func render(encoding: Bool) -> String {
        GMime.start()
        guard let mailbox = internet_address_mailbox_new(name.safeLine, address.safeLine) else {
            return address.safeLine
        }
        defer { g_object_unref(mailbox) }
        return GMime.take(internet_address_to_string(mailbox, nil, encoding ? 1 : 0)) ?? address.safeLine
    }
}

extension HeaderBlock.Field {
    /// The value with its encoded words decoded. It may hold control characters.
    public var text: String {
        let value = value
        guard value[...].find("=?".bytes) != nil, MailLimit.isCheapToDecode(value) else {
            return Charset.decode(value[...], label: nil)
        }
        GMime.start()
        return GMime.take(g_mime_utils_header_decode_text(nil, GMime.cString(EncodedWords.withoutBase64(value)))) ?? ""
    }
}

extension HeaderBlock.Field {
    /// The value as one line that is safe to show. A sender's address that comments have broken up is put together.
    public var shown: String {
        let line = text.safeLine.trimmed
        guard name == "from", line.utf8.contains(UInt8(ascii: "(")), let list = Address.list(value),
            list.contains(where: { line.chunk.find($0.address.bytes) == nil })
        else { return line }
        return list.map(\.typed).joined(separator: ", ").safeLine
    }

    /// Whatever in the value a person could take for an address, in a name or a comment too, normalized.
    public var addressLikeWords: [String] {
        let words = text.safeLine.lowercased().split { $0.isWhitespace || "<>()[],;:\"".contains($0) }
        return words.filter { $0.drop { $0 != "@" }.contains(".") }.map { word in
            let bare = String(word.drop { $0 == "'" }.reversed().drop { $0 == "'" }.reversed())
            return bare.allSatisfy(\.isASCII) ? bare : Address.normalized(bare) ?? bare
        }
    }
}

extension HeaderBlock {
    public func shown(_ name: String) -> String? { fields.first { $0.name == name }?.shown }

    /// The mailboxes of every field with one of these names. Nil if one of them does not parse.
    public func addresses(_ names: String...) -> [Address]? {
        let lists = names.flatMap(fields).map { Address.list($0.value) }
        return lists.contains(nil) ? nil : lists.flatMap { $0 ?? [] }
    }

    public var date: Seconds? {
        guard let value = value("date") else { return nil }
        GMime.start()
        guard let date = g_mime_utils_header_decode_date(GMime.cString(value.prefix(200))) else { return nil }
        defer { g_date_time_unref(date) }
        return Seconds(g_date_time_to_unix(date))
    }

    /// The message IDs in a field, each in its angle brackets.
    public func messageIDs(_ name: String) -> [String] {
        guard let value = value(name) else { return [] }
        GMime.start()
        guard let references = g_mime_references_parse(nil, GMime.cString(value.suffix(8 << 10))) else { return [] }
        defer { g_mime_references_free(references) }
        return (0..<max(g_mime_references_length(references), 0)).compactMap {
            GMime.copy(g_mime_references_get_message_id(references, $0)).map { "<\($0.safeLine)>" }
        }
    }

    /// The key in each Autocrypt field.
    public var autocryptKeys: [Bytes] {
        GMime.start()
        return fields("autocrypt").compactMap { field in
            guard let header = g_mime_autocrypt_header_new_from_string(GMime.cString(field.value)) else { return nil }
            defer { g_object_unref(header) }
            var count: gsize = 0
            guard let key = g_mime_autocrypt_header_get_keydata(header), let start = g_bytes_get_data(key, &count)
            else { return nil }
            return Bytes(UnsafeRawBufferPointer(start: start, count: Int(count)))
        }
    }
}
