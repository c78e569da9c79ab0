import Platform

/// The words of an HTML body, without layout. It serves searching, and reading where w3m is missing.
public enum HTML {
    private static let hidden: Set = ["script", "style", "title"]
    private static let breaking: Set = [
        "br", "p", "div", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "pre", "hr",
    ]

    public static func text(_ html: String) -> String {
        let source = html.chunk
        let lowered = source.map(\.lowercased)[...]
        var text = Bytes()
        var index = 0
        var isPreformatted = false
        func skip(past ending: String) {
            index = lowered.find(ending.bytes, from: index).map { $0 + ending.utf8.count } ?? source.count
        }
        while index < source.count {
            let byte = source[index]
            index += 1
            if byte == UInt8(ascii: "&"), let (character, length) = entity(source[index...]) {
                text += character.utf8
                index += length
            } else if byte == UInt8(ascii: "<"), source[index...].starts(with: "!--".utf8) {
                skip(past: "-->")
            } else if byte == UInt8(ascii: "<"), let next = lowered[index...].first,
                (0x61...0x7A).contains(next) || "/!?".utf8.contains(next)
            {
                let isClosing = next == UInt8(ascii: "/")
                let name = lowered[(index + (isClosing ? 1 : 0))...].prefix(12).prefix {
                    (0x61...0x7A).contains($0) || (0x30...0x39).contains($0)
                }.text
                if hidden.contains(name), !isClosing { skip(past: "</\(name)") }
                skip(past: ">")
                if name == "pre" { isPreformatted = !isClosing }
                if breaking.contains(name), !text.isEmpty, text.suffix(2) != [10, 10] { text.append(ASCII.lineFeed) }
                if name == "td" { text.append(ASCII.space) }
            } else if !byte.isSpace || isPreformatted {
                text.append(byte)
            } else if text.last?.isSpace == false {
                text.append(ASCII.space)
            }
        }
        return text.text
    }

    /// The character that the text after an ampersand stands for, and that text's length.
    private static func entity(_ text: Chunk) -> (String, Int)? {
        guard let end = text.prefix(10).firstIndex(of: UInt8(ascii: ";")) else { return nil }
        let name = text[..<end].text
        let code =
            name.lowercased().hasPrefix("#x")
            ? UInt32(name.dropFirst(2), radix: 16) : name.hasPrefix("#") ? UInt32(name.dropFirst()) : named[name]
        return code.flatMap(Unicode.Scalar.init).map { ($0 == "\u{A0}" ? " " : String($0), name.utf8.count + 1) }
    }

    private static let named: [String: UInt32] = {
        let latin1 = """
            nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute
            micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring
            AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml
            times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil
            egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash
            ugrave uacute ucirc uuml yacute thorn yuml
            """
        let others: [String: UInt32] = [
            "quot": 34, "amp": 38, "apos": 39, "lt": 60, "gt": 62, "ndash": 0x2013, "mdash": 0x2014, "lsquo": 0x2018,
            "rsquo": 0x2019, "ldquo": 0x201C, "rdquo": 0x201D, "bull": 0x2022, "hellip": 0x2026, "euro": 0x20AC,
        ]
        return others.merging(zip(latin1.words, 0xA0...)) { $1 }
    }()
}
