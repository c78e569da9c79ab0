import Octets

/// The words of an HTML body, without layout. It serves searching, and reading where w3m is missing.
public enum HTML {
    private static let hidden: Set = ["script", "style", "title"]
    private static let breaking: Set = [
        "br", "p", "div", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "pre", "hr",
    ]

    public static func text(_ html: String) -> String {
        var reader = Reader()
        return reader.read(html.chunk, isLast: true).text
    }

    /// The same for UTF-8 of any length.
    static func text(streaming html: any ByteSource) -> any ByteSource {
        let input = BufferedSource(html)
        var reader = Reader()
        return Producer { try input.next().map { reader.read($0, isLast: try input.isAtEnd())[...] } }
    }

    /// The values of its href and src attributes.
    static func targets(in html: Chunk) -> [Chunk] {
        var targets: [Chunk] = []
        var rest = html
        while let equals = rest.find(UInt8(ascii: "=")) {
            let name = rest[..<equals].trimmed.suffix(4).lowercasedASCII
            rest = rest[(equals + 1)...].drop(while: \.isSpace)
            guard name == "href" || name.hasSuffix("src") else { continue }
            let quote = rest.first.flatMap { "\"'".utf8.contains($0) ? $0 : nil }
            let value = rest.dropFirst(quote == nil ? 0 : 1).prefix { byte in
                quote.map { byte != $0 } ?? (!byte.isSpace && byte != UInt8(ascii: ">"))
            }
            if !value.isEmpty { targets.append(text(value.text).chunk) }
            rest = rest[value.endIndex...]
        }
        return targets
    }

    private struct Reader {
        /// More than any tag name, entity or ending that is looked ahead for.
        private static let lookahead = 32

        private var held = Bytes()
        /// What must go by before text resumes, in order.
        private var endings: [Bytes] = []
        private var isPreformatted = false
        private var output = Bytes()
        private var lastTwo: (UInt8?, UInt8?) = (nil, nil)

        mutating func read(_ piece: Chunk, isLast: Bool) -> Bytes {
            let source = (held + piece)[...]
            let lowered = source.map(\.lowercased)[...]
            var end = isLast ? source.count : max(source.count - Self.lookahead, 0)
            while end > 0, end < source.count, source[end] & 0xC0 == 0x80 { end -= 1 }
            var index = 0
            while index < end {
                guard let ending = endings.first else {
                    index += take(source[index...], lowered: lowered[index...])
                    continue
                }
                let found = lowered.find(ending, from: index)
                if found != nil { endings.removeFirst() }
                index = found.map { $0 + ending.count } ?? end
            }
            held = Bytes(source[index...])
            defer { output = [] }
            return output
        }

        /// Returns how many bytes it has dealt with.
        private mutating func take(_ rest: Chunk, lowered: Chunk) -> Int {
            let byte = rest[rest.startIndex]
            if byte == UInt8(ascii: "&"), let (character, length) = entity(rest.dropFirst()) {
                for byte in character.utf8 { emit(byte) }
                return 1 + length
            }
            if byte == UInt8(ascii: "<"), openTag(lowered.dropFirst()) { return 1 }
            if !byte.isSpace || isPreformatted {
                emit(byte)
            } else if lastTwo.1?.isSpace == false {
                emit(ASCII.space)
            }
            return 1
        }

        /// False if what follows the < is no markup.
        private mutating func openTag(_ tag: Chunk) -> Bool {
            if tag.starts(with: "!--".utf8) {
                endings = ["-->".bytes]
                return true
            }
            guard let first = tag.first, (0x61...0x7A).contains(first) || "/!?".utf8.contains(first) else {
                return false
            }
            let isClosing = first == UInt8(ascii: "/")
            let letters = tag.dropFirst(isClosing ? 1 : 0).prefix(12)
            let name = letters.prefix { (0x61...0x7A).contains($0) || (0x30...0x39).contains($0) }.text
            endings = (hidden.contains(name) && !isClosing ? ["</\(name)".bytes] : []) + [">".bytes]
            if name == "pre" { isPreformatted = !isClosing }
            let isAfterEmptyLine = lastTwo == (ASCII.lineFeed, ASCII.lineFeed)
            if breaking.contains(name), lastTwo.1 != nil, !isAfterEmptyLine { emit(ASCII.lineFeed) }
            if name == "td" { emit(ASCII.space) }
            return true
        }

        private mutating func emit(_ byte: UInt8) {
            output.append(byte)
            lastTwo = (lastTwo.1, byte)
        }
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
