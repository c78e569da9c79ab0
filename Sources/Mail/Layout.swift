import Model
import Platform

/// What a reader sees of a MIME tree, in order.
public struct Layout {
    public enum Item {
        /// Not yet safe for a terminal.
        case text(String)
        /// The header of an attached message, whose items follow.
        case attachedHeader(HeaderBlock)
        case attachment(Part)
    }

    public private(set) var items: [Item] = []
    /// Whether an alternative was passed over in favour of another.
    private var omitsAlternatives = false
    private let html: (String) throws -> String

    /// - Parameter html: turns an HTML body into text.
    public init(_ root: Part, html: @escaping (String) throws -> String = HTML.text) throws {
        self.html = html
        try add(root)
    }

    public var attachments: [Part] { items.compactMap { if case .attachment(let part) = $0 { part } else { nil } } }
    /// Whether its text is all there is to it.
    public var isAllText: Bool { attachments.isEmpty && !omitsAlternatives }
    public var texts: [String] { items.compactMap { if case .text(let text) = $0 { text } else { nil } } }

    private mutating func add(_ part: Part) throws {
        switch part.content {
        case .leaf:
            if Self.isBody(part) { items.append(.text(try text(of: part))) }
            if !Self.isBody(part) || part.fileName != nil { items.append(.attachment(part)) }
        case .message(let header, let body, _):
            if part.fileName != nil { items.append(.attachment(part)) }
            items.append(.attachedHeader(header))
            try add(body)
        case .multipart(let children, let strayText):
            // With a wrong boundary, the whole body is stray.
            if children.isEmpty { items.append(.text(strayText)) }
            let chosen = part.mediaType == "multipart/alternative" ? try Self.best(of: children) : nil
            for (index, child) in children.enumerated() {
                if chosen == nil || chosen == index {
                    try add(child)
                } else {
                    omitsAlternatives = true
                    items += child.leaves.filter { !Self.isBody($0) || $0.fileName != nil }.map(Item.attachment)
                }
            }
        }
    }

    private static func isBody(_ part: Part) -> Bool {
        let reports = ["message/delivery-status", "message/global-delivery-status", "message/disposition-notification"]
        return !part.isAttachment && part.mediaType != "text/calendar"
            && (part.isText || reports.contains(part.mediaType))
    }

    /// Plain text if there is any, else HTML.
    private static func best(of alternatives: [Part]) throws -> Int? {
        for type in ["text/plain", "text/html"] {
            let index = try alternatives.firstIndex { alternative in
                try alternative.leaves.contains { try $0.mediaType == type && isBody($0) && !$0.prefix(4096).isBlank }
            }
            if let index { return index }
        }
        return nil
    }

    private func text(of part: Part) throws -> String {
        if part.mediaType == "text/html" { return try html(try Self.decodeHTML(part)) }
        guard part.parameters["format"]?.lowercased() == "flowed" else { return try part.text() }
        return Self.unflowed(try part.text(), deletingSpace: part.parameters["delsp"]?.lowercased() == "yes")
    }

    /// Goes by a meta tag where the header names no charset.
    private static func decodeHTML(_ part: Part) throws -> String {
        let bytes = try part.bytes()
        let head = bytes.prefix(2048).map(\.lowercased)[...]
        let declared = head.find("charset=".bytes).map { start in
            head[(start + 8)...].drop { "\"'".utf8.contains($0) }.prefix { !"\"'; />".utf8.contains($0) }.text
        }
        return Charset.decode(bytes, label: part.parameters["charset"] ?? declared)
    }

    /// Joins the lines of each format=flowed paragraph (RFC 3676).
    static func unflowed(_ text: String, deletingSpace: Bool) -> String {
        var result = Bytes()
        var openDepth: Int?
        for line in text.chunk.lines.map(\.withoutLineEnd) {
            let depth = line.prefix { $0 == UInt8(ascii: ">") }.count
            var content = line.dropFirst(depth)
            if content.first == ASCII.space { content = content.dropFirst() }
            let isSignatureMark = content == "-- ".chunk
            if openDepth != depth || isSignatureMark {
                if openDepth != nil { result.append(ASCII.lineFeed) }
                if depth > 0 { result += line.prefix(depth) + [ASCII.space] }
            }
            let flows = content.last == ASCII.space && !isSignatureMark
            result += flows ? content.dropLast(deletingSpace ? 1 : 0) : content + [ASCII.lineFeed]
            openDepth = flows ? depth : nil
        }
        return result.text
    }
}
