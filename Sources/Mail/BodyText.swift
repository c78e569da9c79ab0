import Octets

/// The text of a part, which is decoded only as it is read. It is not yet safe for a terminal.
public struct BodyText {
    private let part: Part
    private let keepsMarkup: Bool

    public init(_ part: Part, keepsMarkup: Bool = false) { (self.part, self.keepsMarkup) = (part, keepsMarkup) }
    init(_ text: String) { self.init(Part(text: text.bytes)) }

    /// UTF-8, in pieces that split no character. HTML gives its words.
    public func source() throws -> any ByteSource {
        if keepsMarkup { return try decoded() }
        if part.mediaType == "text/html" { return HTML.text(streaming: try decoded()) }
        guard part.parameters["format"]?.lowercased() == "flowed" else { return try decoded() }
        var flow = Flow(deletesSpace: part.parameters["delsp"]?.lowercased() == "yes")
        let lines = try decoded().inWholeLines()
        return Producer { try lines.next().map { flow.join($0)[...] } }
    }

    public func string() throws -> String { try source().readAll(limit: .max)?.text ?? "" }

    /// With any markup still in it.
    func decoded() throws -> any ByteSource {
        let label = try part.parameters["charset"] ?? declaredCharset()
        return try Charset.decoding(label: label) { try part.source() }
    }

    /// What an HTML meta tag names.
    private func declaredCharset() throws -> String? {
        guard part.mediaType == "text/html" else { return nil }
        var start = Bytes(try BufferedSource(try part.source(chunkSize: 4096)).read(2048))
        start.foldASCII()
        let head = start[...]
        return head.find("charset=".bytes).map { start in
            head[(start + 8)...].drop { "\"'".utf8.contains($0) }.prefix { !"\"'; />".utf8.contains($0) }.text
        }
    }
}

/// Joins the lines of each format=flowed paragraph (RFC 3676).
struct Flow {
    let deletesSpace: Bool
    /// The quote depth of a paragraph that goes on.
    private var openDepth: Int?

    init(deletesSpace: Bool) { self.deletesSpace = deletesSpace }

    mutating func join(_ lines: Chunk) -> Bytes {
        var result = Bytes()
        for ended in lines.lines {
            let line = ended.withoutLineEnd
            let depth = line.prefix { $0 == UInt8(ascii: ">") }.count
            var content = line.dropFirst(depth)
            if content.first == ASCII.space { content = content.dropFirst() }
            let isSignatureMark = content.elementsEqual("-- ".utf8)
            if openDepth != depth || isSignatureMark {
                if openDepth != nil { result.append(ASCII.lineFeed) }
                if depth > 0 { result += line.prefix(depth) + [ASCII.space] }
            }
            let flows = content.last == ASCII.space && !isSignatureMark
            result += content.dropLast(flows && deletesSpace ? 1 : 0)
            if !flows { result.append(ASCII.lineFeed) }
            openDepth = flows ? depth : nil
        }
        return result
    }
}
