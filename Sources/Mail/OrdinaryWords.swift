import Octets

/// Encoded words (RFC 2047) that are exactly by the book and in the commonest charsets, which need no parser.
enum OrdinaryWords {
    /// Nil if the value holds anything else.
    static func decode(_ value: Chunk) -> String? {
        guard value.allSatisfy({ ($0 >= ASCII.space && $0 < 0x7F) || $0 == ASCII.tab }) else { return nil }
        var text = Bytes()
        var rest = value
        var followsWord = false
        while !rest.isEmpty {
            let blanks = rest.prefix(while: \.isSpace)
            let token = rest[blanks.endIndex...].prefix { !$0.isSpace }
            rest = rest[token.endIndex...]
            guard token.find("=?".bytes) != nil else {
                text += blanks + token
                followsWord = false
                continue
            }
            guard let word = word(token) else { return nil }
            // Blanks between two words are no part of the text.
            if !followsWord { text += blanks }
            text += word.utf8
            followsWord = true
        }
        return text.text
    }

    private static func word(_ token: Chunk) -> String? {
        let pieces = token.split(separator: UInt8(ascii: "?"), omittingEmptySubsequences: false)
        guard pieces.count == 5, pieces[0] == "=".chunk, pieces[4] == "=".chunk else { return nil }
        guard let bytes = bytes(pieces[3], encoding: pieces[2]), !bytes.isEmpty, !bytes.contains(0) else { return nil }
        switch pieces[1].lowercasedASCII {
        case "utf-8": return String(validating: bytes, as: UTF8.self)
        case "us-ascii": return bytes.allSatisfy { $0 < 0x80 } ? bytes.text : nil
        case "iso-8859-1", "windows-1252", "x-unknown":
            return CharsetLabel(pieces[1].text).decodedWithoutConverter(bytes[...])
        default: return nil
        }
    }

    private static func bytes(_ digits: Chunk, encoding: Chunk) -> Bytes? {
        switch encoding.lowercasedASCII {
        case "b":
            let bytes = Base64.decode(digits)
            return Base64.encode(bytes).utf8.elementsEqual(digits) ? bytes : nil
        case "q":
            var decoder = QuotedPrintableDecoder()
            let bytes = decoder.decode(digits.map { $0 == UInt8(ascii: "_") ? ASCII.space : $0 }[...])
            // Each sound escape is two bytes shorter now. One that is cut short is not there at all.
            let marks = digits.count { $0 == UInt8(ascii: "=") }
            let isCutShort = digits.suffix(2).contains(UInt8(ascii: "="))
            return !isCutShort && bytes.count == digits.count - 2 * marks ? bytes : nil
        default: return nil
        }
    }
}
