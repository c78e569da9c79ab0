import Octets
import WorkerProtocol

/// The text of a part. It is not yet safe for a terminal.
///
/// UTF-8 stays in the mail until it is read. Other charsets and HTML go through the parser at once.
public struct BodyText {
    /// `page` is set for HTML that has been parsed.
    public private(set) var page: HTMLPage?
    /// Why it is left as it was sent, and read as UTF-8.
    public private(set) var failure: Failure?
    /// The part in UTF-8, with any markup still in it.
    private var decoded: Part

    public init(_ part: Part) throws {
        decoded = part
        do {
            let label = part.parameters["charset"]
            try decode(part, label: label)
            if label == nil, let declared = page?.charset, !CharsetLabel(declared).name.hasPrefix("utf-") {
                try decode(part, label: declared)
            }
        } catch let failure as Failure where failure.kind == .pastLimit {
            (page, self.failure) = (nil, failure)
        }
    }

    init(_ text: String) { decoded = Part(text: text.bytes) }

    /// The same text with its markup.
    var sourceText: BodyText {
        var text = self
        text.page = nil
        return text
    }

    /// Where a page's links and pictures lead, less what it embeds.
    public func links(withPictures: Bool = true) -> [String] {
        let all = page.map { $0.links + (withPictures ? $0.pictures : []) } ?? []
        return all.filter { !$0.isEmpty && !["cid:", "data:"].contains(where: $0.chunk.starts(caseless:)) }.distinct
    }

    /// UTF-8, in pieces that split no character. HTML gives its words.
    public func source() throws -> any ByteSource {
        if let page { return Blob(page.text.bytes).source().inWholeCharacters() }
        let text = try decoded.source().inWholeCharacters()
        guard isFlowed else { return text }
        var flow = Flow(deletesSpace: decoded.parameters["delsp"]?.lowercased() == "yes")
        let lines = text.inWholeLines()
        return Producer { try lines.next().map { flow.join($0)[...] } }
    }

    public func string() throws -> String { try source().readAll(limit: .max)?.text ?? "" }

    /// Breaks flowed paragraphs at blanks (RFC 3676 4.5). Other lines stay whole, since they may be those of a patch.
    func string(flowingTo width: Int?) throws -> String {
        guard isFlowed, let width else { return try string() }
        return try string().lines.flatMap { Flow.breaking($0, at: width) }.joined(separator: "\n")
    }

    private var isFlowed: Bool { page == nil && decoded.parameters["format"]?.lowercased() == "flowed" }

    private mutating func decode(_ part: Part, label: String?) throws {
        let charset = CharsetLabel(label)
        if !charset.isUTF8 {
            let input = NamedBytes(name: charset.name, bytes: try Self.whole(part))
            let text = try Parser.shared.ask(Requests.conversion, input)
            if let text { decoded.content = .leaf(Blob(text.bytes), .identity) }
        }
        if part.mediaType == "text/html" { page = try Parser.shared.ask(Requests.page, try Self.whole(decoded)) }
    }

    private static func whole(_ part: Part) throws -> Bytes {
        guard part.encodedSize <= MailLimit.convertedSize else {
            throw MailLimit.exceeded("\(MailLimit.convertedSize >> 20) MiB for HTML, or text that is not UTF-8")
        }
        return Bytes(try part.bytes())
    }
}

/// Joins the lines of each format=flowed paragraph (RFC 3676).
struct Flow {
    let deletesSpace: Bool
    /// The quote depth of a paragraph that goes on.
    private var openDepth: Int?

    init(deletesSpace: Bool) { self.deletesSpace = deletesSpace }

    /// Each line keeps the paragraph's quotation marks. A long word, such as a link, is never cut.
    static func breaking(_ paragraph: String, at width: Int) -> [String] {
        guard paragraph.count > width else { return [paragraph] }
        let marks = String(paragraph.prefix { $0 == ">" || $0 == " " }.prefix(width / 2))
        var lines: [String] = []
        var line = ""
        for word in paragraph.dropFirst(marks.count).split(separator: " ") {
            if !line.isEmpty, marks.count + line.count + 1 + word.count > width {
                lines.append(marks + line)
                line = ""
            }
            line += (line.isEmpty ? "" : " ") + word
        }
        return lines + [marks + line]
    }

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
