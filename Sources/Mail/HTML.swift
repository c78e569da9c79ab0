import Octets

/// The words of an HTML body, without layout. It serves searching, and reading where w3m is missing.
public enum HTML {
    public static func text(_ html: String) -> String {
        var stripper = TagStripper()
        return stripper.read(html.chunk, isLast: true).text
    }

    /// The same for UTF-8 of any length.
    static func text(streaming html: any ByteSource) -> any ByteSource {
        let input = BufferedSource(html)
        var stripper = TagStripper()
        return Producer { try input.next().map { stripper.read($0, isLast: try input.isAtEnd())[...] } }
    }

    /// Where a page's links and pictures lead, less what it embeds. Empty if it is too large to hold.
    public static func links(in page: Part, withPictures: Bool = true) throws -> [Chunk] {
        let html = try BodyText(page).decoded().readAll(limit: Layout.largestHeld) ?? []
        return targets(in: html[...], withPictures: withPictures).filter {
            !$0.starts(caseless: "cid:") && !$0.starts(caseless: "data:")
        }.distinct
    }

    /// The values of its href and src attributes.
    static func targets(in html: Chunk, withPictures: Bool = true) -> [Chunk] {
        var targets: [Chunk] = []
        var rest = html
        while let equals = rest.find(UInt8(ascii: "=")) {
            let name = rest[..<equals].trimmed.suffix(4).lowercasedASCII
            rest = rest[(equals + 1)...].drop(while: \.isSpace)
            guard name == "href" || (withPictures && name.hasSuffix("src")) else { continue }
            let quote = rest.first.flatMap { "\"'".utf8.contains($0) ? $0 : nil }
            let value = rest.dropFirst(quote == nil ? 0 : 1).prefix { byte in
                quote.map { byte != $0 } ?? (!byte.isSpace && byte != UInt8(ascii: ">"))
            }
            if !value.isEmpty { targets.append(text(value.text).chunk) }
            rest = rest[value.endIndex...]
        }
        return targets
    }
}
