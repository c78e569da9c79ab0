internal import CGMime
import Model
import Platform

extension Address {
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
