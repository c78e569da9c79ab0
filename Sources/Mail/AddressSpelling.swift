import Model
import Octets
import WorkerProtocol

extension Address {
    /// Returns a domain or an address as a header spells it (IDNA), or nil if that is no different.
    public static func withASCIIDomain(_ text: String) -> String? {
        let domain = text.utf8.split(separator: UInt8(ascii: "@")).last.map { $0.text } ?? ""
        guard !domain.allSatisfy(\.isASCII), let address = AddressSpelling.canonical("a@\(domain)".chunk) else {
            return nil
        }
        let spelled = text.utf8.dropLast(domain.utf8.count).text + address.dropFirst(2)
        return spelled == text ? nil : spelled
    }
}

/// The one spelling of a mailbox, so that no other spelling of a contact's address passes for a stranger's.
enum AddressSpelling {
    /// Four times what SMTP allows (RFC 5321 4.5.3.1.3).
    private static let longest = 1024
    /// This parser sees nothing but domains, so that no mail can have made it turn one into another.
    private static let domainParser = Parser()

    /// Without needless quotes, a route, blanks or a final dot, and with its domain in ASCII. Nil if it is no address.
    static func canonical(_ written: Chunk) -> String? { try? canonicalUnlessParserFails(written) }

    static func canonicalUnlessParserFails(_ written: Chunk) throws -> String? {
        guard written.count <= longest, let at = written.lastIndex(of: UInt8(ascii: "@")) else { return nil }
        guard let local = localPart(withoutRoute(written[..<at].trimmed)),
            let domain = try domain(written[(at + 1)...].trimmed)
        else { return nil }
        return "\(local)@\(domain)"
    }

    private static func withoutRoute(_ local: Chunk) -> Chunk {
        guard local.first == UInt8(ascii: "@"), let colon = local.find(UInt8(ascii: ":")) else { return local }
        return local[(colon + 1)...].trimmed
    }

    private static func localPart(_ written: Chunk) -> String? {
        var local = Bytes()
        var rest = written
        var isQuoted = false
        while let byte = rest.popFirst() {
            if byte == UInt8(ascii: "\"") {
                isQuoted.toggle()
            } else if isQuoted {
                local.append(byte == UInt8(ascii: "\\") ? rest.popFirst() ?? byte : byte)
            } else if isAtomText(byte) || byte == dot {
                local.append(byte)
            } else {
                // Blanks may stand only around a dot (RFC 5322 4.4).
                guard byte.isSpace, local.last == dot || rest.trimmed.first == dot else { return nil }
            }
        }
        // Some servers route by an @ in quotes, which would reach a mailbox other than the one that we judged.
        guard !isQuoted, !local.isEmpty, !local.contains(UInt8(ascii: "@")), let text = plainText(local) else {
            return nil
        }
        if local.allSatisfy({ isAtomText($0) || $0 == dot }) { return text }
        let escaped = local.flatMap { "\"\\".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }
        return "\"\(escaped.text)\""
    }

    private static func domain(_ written: Chunk) throws -> String? {
        if written.first == UInt8(ascii: "["), written.last == UInt8(ascii: "]") {
            return written.contains(where: \.isSpace) ? nil : plainText(Bytes(written))
        }
        let name = written.last == dot ? written.dropLast() : written
        let labels = name.split(separator: dot, omittingEmptySubsequences: false).map(\.trimmed)
        guard labels.allSatisfy({ !$0.isEmpty && $0.allSatisfy(isAtomText) }),
            let text = plainText(Bytes(labels.joined(separator: [dot])))
        else { return nil }
        guard text.utf8.contains(where: { $0 >= 0x80 }) else { return text }
        let converted = try inASCII(text)
        // The conversion maps other scripts' full stops to ours, so the result is checked like any domain.
        return converted.utf8.allSatisfy { $0 < 0x80 } ? try domain(converted.chunk) : text
    }

    /// The form that contacts are found by (IDNA), or the domain as it is if it has none.
    private static func inASCII(_ domain: String) throws -> String {
        try domainParser.ask(Requests.asciiDomain, domain) ?? domain
    }

    private static func plainText(_ bytes: Bytes) -> String? {
        String(validating: bytes, as: UTF8.self).flatMap {
            $0.unicodeScalars.contains(where: \.isUnsafeToShow) ? nil : $0
        }
    }

    private static let dot = UInt8(ascii: ".")

    /// RFC 5322 3.2.3, with the UTF-8 of RFC 6532.
    private static func isAtomText(_ byte: UInt8) -> Bool {
        byte > ASCII.space && byte != 0x7F && !"()<>[]:;@\\,.\"".utf8.contains(byte)
    }
}
