internal import CGumbo
import Octets
import WorkerProtocol

/// Has Gumbo parse a page as a browser would. One walk gives both the words that a search finds and the markup that
/// w3m lays out, so that the two cannot disagree.
struct HTMLParser {
    private enum Role {
        /// A browser shows nothing of it.
        case hidden
        /// It starts a line, under this name in the markup.
        case block(String)
        case cell
        /// It stays in the markup and breaks no word. Elements with no role leave only their contents.
        case inline
    }

    private enum Step {
        case enter(UnsafeMutablePointer<GumboNode>)
        case leave(String, Role)
    }

    private static let roles: [String: Role] = {
        let kept = "p div br hr h1 h2 h3 h4 h5 h6 blockquote pre ul ol li dl dt dd table caption tr center"
        let others = """
            section article header footer nav aside main address figure figcaption form fieldset legend details summary
            option button
            """
        return Dictionary(
            uniqueKeysWithValues: "script style title".words.map { ($0, .hidden) } + kept.words.map { ($0, .block($0)) }
                + others.words.map { ($0, .block("div")) }
                + "xmp plaintext listing textarea".words.map { ($0, .block("pre")) }
                + "td th".words.map { ($0, .cell) } + "a base del s strike ins sup sub".words.map { ($0, .inline) })
    }()

    private static let layoutAttributes: Set = ["href", "colspan", "rowspan", "align", "border", "start", "type"]

    private var page = HTMLPage()
    private var text = Bytes()
    private var markup = Bytes()
    private var preformattedDepth = 0
    /// Each may read the rest of the page again.
    private var reparsingsLeft = 16

    static func page(of html: Bytes) throws -> HTMLPage {
        var parser = HTMLParser()
        try parser.add(html)
        parser.page.text = parser.text[...].trimmed.text
        parser.page.markup = parser.markup.text
        return parser.page
    }

    private mutating func add(_ html: Bytes) throws {
        var options = mf_gumbo_options().pointee
        options.max_errors = 0
        // The tree points into the input.
        try GMime.cString(html).withUnsafeBufferPointer { input in
            let output = try required(gumbo_parse_with_options(&options, input.baseAddress, html.count))
            defer { gumbo_destroy_output(&options, output) }
            var steps: [Step] = [.enter(try required(output.pointee.root))]
            while let step = steps.popLast() { try take(step, next: &steps) }
        }
    }

    /// Returns markup that a browser would take for the bare text of an element. An element such as <title/> that is
    /// never closed would otherwise swallow the rest of the mail.
    private func swallowedMarkup(in element: GumboElement, named name: String) -> Bytes? {
        let start = UnsafeRawBufferPointer(start: element.original_tag.data, count: element.original_tag.length)
        let isUnclosed = element.original_end_tag.length == 0 || start.suffix(2).elementsEqual("/>".utf8)
        let holdsMarkup =
            ["iframe", "noembed", "noframes"].contains(name)
            || (isUnclosed && ["script", "style", "title"].contains(name))
        guard holdsMarkup, reparsingsLeft > 0, element.children.length == 1,
            let node = element.children.data[0]?.assumingMemoryBound(to: GumboNode.self),
            node.pointee.type == GUMBO_NODE_TEXT
        else { return nil }
        let source = node.pointee.v.text.original_text
        return Bytes(UnsafeRawBufferPointer(start: source.data, count: source.length))
    }

    private mutating func take(_ step: Step, next steps: inout [Step]) throws {
        switch step {
        case .leave(let name, let role):
            if name == "pre" { preformattedDepth -= 1 }
            markup += "</\(name)>".utf8
            separate(as: role)
        case .enter(let node) where [GUMBO_NODE_ELEMENT, GUMBO_NODE_TEMPLATE].contains(node.pointee.type):
            try enter(node.pointee.v.element, next: &steps)
        case .enter(let node):
            if node.pointee.type != GUMBO_NODE_COMMENT { say(String(cString: node.pointee.v.text.text)) }
        }
    }

    private mutating func enter(_ element: GumboElement, next steps: inout [Step]) throws {
        var name = String(cString: gumbo_normalized_tagname(element.tag))
        let attributes = Self.attributes(of: element)
        note(name, attributes)
        if let inner = swallowedMarkup(in: element, named: name) {
            reparsingsLeft -= 1
            return try add(inner)
        }
        if let role = Self.roles[name] {
            if case .hidden = role { return }
            if case .block(let shownAs) = role { name = shownAs }
            if name == "pre" { preformattedDepth += 1 }
            markup += "<\(name)".utf8
            for (key, value) in attributes where Self.layoutAttributes.contains(key) {
                markup += " \(key)=\"".utf8
                addMarkup(escaping: value)
                markup += "\"".utf8
            }
            markup += ">".utf8
            separate(as: role)
            if !["br", "hr", "base"].contains(name) { steps.append(.leave(name, role)) }
        }
        let children = UnsafeBufferPointer(start: element.children.data, count: Int(element.children.length))
        for case let child? in children.reversed() {
            steps.append(.enter(child.assumingMemoryBound(to: GumboNode.self)))
        }
    }

    /// Takes what an element says by its attributes.
    private mutating func note(_ name: String, _ attributes: [String: String]) {
        if let link = attributes["href"], page.links.count < HTMLPage.mostLinks { page.links.append(link) }
        if let picture = attributes["src"] ?? attributes["background"], page.pictures.count < HTMLPage.mostLinks {
            page.pictures.append(picture)
        }
        let isField = name == "input" && attributes["type"]?.lowercased() != "hidden"
        let standIn = isField ? attributes["value"] : name == "img" ? attributes["title"] : nil
        if let words = attributes["alt"] ?? standIn, !words.utf8.isBlank {
            say("[\(words)]")
        }
        guard name == "meta", page.charset == nil else { return }
        let isType = attributes["http-equiv"]?.lowercased() == "content-type"
        page.charset = attributes["charset"] ?? (isType ? attributes["content"].flatMap(FieldParser.charset) : nil)
    }

    private mutating func say(_ words: String) {
        addMarkup(escaping: words)
        for scalar in words.unicodeScalars {
            let isBlank = scalar.isASCII && UInt8(scalar.value).isSpace
            if isBlank, preformattedDepth == 0 {
                if text.last?.isSpace == false { text.append(ASCII.space) }
            } else {
                text += scalar == "\u{A0}" ? Unicode.Scalar(ASCII.space).utf8 : scalar.utf8
            }
        }
    }

    private mutating func addMarkup(escaping words: String) {
        for byte in words.utf8 {
            switch Unicode.Scalar(byte) {
            case "<", ">", "&", "\"": markup += "&#\(byte);".utf8
            default: markup.append(byte)
            }
        }
    }

    private mutating func separate(as role: Role) {
        switch role {
        // To compare with `==` would choose the `suffix` that makes an array, which walks all the text.
        case .block where !text.suffix(2).elementsEqual("\n\n".utf8): text.append(ASCII.lineFeed)
        case .cell where text.last?.isSpace == false: text.append(ASCII.space)
        default: break
        }
    }

    private static func attributes(of element: GumboElement) -> [String: String] {
        var values: [String: String] = [:]
        for case let pointer? in UnsafeBufferPointer(
            start: element.attributes.data, count: Int(element.attributes.length))
        {
            let attribute = pointer.assumingMemoryBound(to: GumboAttribute.self).pointee
            values[String(cString: attribute.name)] = String(cString: attribute.value).withAccentRunsBroken
        }
        return values
    }
}
