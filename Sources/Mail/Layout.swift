import Model
import Octets
import WorkerProtocol

/// What a reader sees of a MIME tree, in order.
public struct Layout {
    public enum Item {
        case text(BodyText)
        /// The header of an attached message, whose items follow.
        case attachedHeader(HeaderBlock)
        /// `isInline` if it is among the other items too.
        case attachment(Part, isInline: Bool)
        /// The header of a part, whose items follow. Only an exhaustive layout has these.
        case partHeader(HeaderBlock)
        /// The limit that the next item is past.
        case limit(String)
        /// Why the next item is left as it was sent.
        case undecoded(String)
        /// Our own words about the items that follow.
        case remark(String)
    }

    public enum Page {
        case laidOut(String)
        /// There is no program for it, so we give its words.
        case unavailable
        case pastLimit(String)
    }

    /// Lays out the markup of a page.
    public typealias HTMLConverter = (String) throws -> Page

    /// Larger parts are neither laid out nor compared, which needs them whole.
    static let largestHeld = 4 << 20
    /// This limit has room for a few sentences and a link.
    private static let longestStub = 600

    /// The parts of a bounce or a receipt that are lines of text.
    private static let reportTypes: Set = Set(
        "delivery-status disposition-notification global-delivery-status global-disposition-notification global-headers"
            .words.map { "message/\($0)" })

    public private(set) var items: [Item] = []
    /// Whether an alternative was passed over in favour of another.
    private var omitsAlternatives = false
    private let isExhaustive: Bool
    private let html: HTMLConverter?
    private let unwrapper: Unwrapper?
    /// How many wrapped files are around the part that is being added.
    private var wrappings = 0
    private var said = ShownWords()

    /// - Parameter isExhaustive: for mail that is about to be destroyed. It adds what readers leave out: text outside
    ///   the parts, their headers, the other alternatives, and the source of HTML, of which any layout may drop some.
    /// - Parameter unwrapper: nil to leave every attachment closed.
    public init(_ root: Part, isExhaustive: Bool = false, html: HTMLConverter? = nil, unwrapper: Unwrapper? = nil)
        throws
    {
        self.unwrapper = unwrapper
        self.isExhaustive = isExhaustive
        self.html = html
        try add(root)
    }

    public var attachments: [Part] { items.compactMap { if case .attachment(let part, _) = $0 { part } else { nil } } }
    /// Whether its text is all there is to it.
    public var isAllText: Bool { attachments.isEmpty && !omitsAlternatives }
    public var texts: [BodyText] { items.compactMap { if case .text(let text) = $0 { text } else { nil } } }

    /// All of its texts in memory, one after another.
    /// - Parameter width: that of the lines of a format=flowed paragraph, which is otherwise one line.
    public func string(flowingTo width: Int? = nil) throws -> String {
        try texts.map { try $0.string(flowingTo: width) }.joined(separator: "\n")
    }

    private mutating func add(_ part: Part, isInMessage: Bool = false) throws {
        if isExhaustive, !isInMessage, let start = part.headerStart {
            items.append(.partHeader(try HeaderBlock(start)))
        }
        switch part.content {
        case .leaf:
            let isBody = Self.isBody(part)
            if isBody { items += try text(of: part) }
            if isBody, isExhaustive, part.mediaType == "text/html" { try addSource(of: part) }
            if !isBody || part.fileName != nil { try add(file: part, isInline: isBody) }
        case .message(let header, let body, _):
            if part.fileName != nil { items.append(.attachment(part, isInline: true)) }
            items.append(.attachedHeader(header))
            try add(body, isInMessage: true)
        case .multipart(let children, let strayText):
            // With a wrong boundary, the whole body is stray.
            if children.isEmpty || (isExhaustive && !Self.isUsualPreamble(strayText)) {
                items.append(.text(BodyText(strayText)))
            }
            try add(children, areAlternatives: part.mediaType == "multipart/alternative")
        }
    }

    private mutating func add(_ children: [Part], areAlternatives: Bool) throws {
        let chosen = areAlternatives ? try Self.best(of: children) : nil
        for (index, child) in children.enumerated() {
            let isWanted = try chosen.map { try $0 == index || Self.isStub(children[$0], for: child) } ?? true
            if isExhaustive, !isWanted, child.mediaType != "text/html" || !Self.isBody(child) {
                items.append(.remark("another form of the same text"))
                try add(child)
                continue
            }
            if isWanted {
                try add(child)
                continue
            }
            omitsAlternatives = true
            if isExhaustive {
                if let start = child.headerStart { items.append(.partHeader(try HeaderBlock(start))) }
                try addSource(of: child)
            }
            let saysMore = try !isExhaustive && chosen.map { try Self.saysMore(child, than: children[$0]) } == true
            let files = child.leaves.filter { saysMore || !Self.isBody($0) || $0.fileName != nil }
            for file in files { try add(file: file, isInline: false) }
        }
    }

    private mutating func add(file: Part, isInline: Bool) throws {
        let findings = try unwrapper?.findings(in: file, depth: wrappings) ?? []
        wrappings += 1
        for finding in findings {
            switch finding {
            case .remark(let words): items.append(.remark(words))
            case .part(let part): try add(part)
            case .repetition(let part): if try isExhaustive || !said.cover(part, among: items) { try add(part) }
            }
        }
        wrappings -= 1
        items.append(.attachment(file, isInline: isInline))
    }

    /// A picture that a page embeds cannot be read in its source, so such a page counts as an attachment too.
    private mutating func addSource(of page: Part) throws {
        let text = try BodyText(page)
        items += [.remark("the source of the HTML"), .text(text.sourceText)]
        let targets = text.page.map { $0.links + $0.pictures }
        if targets?.contains(where: { $0.trimmed.chunk.starts(caseless: "data:") }) != false {
            items.append(.attachment(page, isInline: false))
        }
    }

    /// Whether a leaf is shown as text.
    public static func isBody(_ part: Part) -> Bool {
        return !part.isAttachment && part.mediaType != "text/calendar"
            && (part.isText || reportTypes.contains(part.mediaType))
    }

    private static func isUsualPreamble(_ text: String) -> Bool {
        text.isEmpty || (text.utf8.count <= 80 && text.hasPrefix("This is a") && text.chunk.find("MIME".bytes) != nil)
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

    /// Some senders put only "This mail needs HTML" in the plain part.
    private static func isStub(_ chosen: Part, for other: Part) throws -> Bool {
        guard chosen.mediaType == "text/plain", chosen.encodedSize <= longestStub else { return false }
        guard let few = try words(in: chosen), let many = try words(in: other) else { return false }
        let differs = 2 * few.intersection(many).count < few.count
        return many.count > (differs ? few.count : 4 * few.count + 20)
    }

    /// An alternative with words of its own is offered as a file, so that nothing in the mail is out of reach.
    private static func saysMore(_ other: Part, than chosen: Part) throws -> Bool {
        guard let shown = try words(in: chosen), let own = try words(in: other) else { return true }
        return !own.isSubset(of: shown)
    }

    /// Returns nil if it is too large to tell.
    private static func words(in part: Part) throws -> Set<Chunk>? {
        let bodies = part.leaves.filter(isBody)
        guard bodies.map(\.encodedSize).reduce(0, +) <= largestHeld else { return nil }
        let text = try bodies.map { try BodyText($0).string() }.joined(separator: " ").chunk
        return Set(text.split { $0 < 0x80 && !Base64.isDigit($0) })
    }

    private func text(of part: Part) throws -> [Item] {
        let words = try BodyText(part)
        if let failure = words.failure { return [.undecoded(failure.what), .text(words)] }
        if let page = words.page, page.text.isEmpty, !page.pictures.isEmpty {
            return [.remark("this page has only pictures, which are not fetched")]
        }
        guard let markup = words.page?.markup, let html else { return [.text(words)] }
        switch try markup.utf8.count <= Self.largestHeld ? html(markup) : .pastLimit("\(Self.largestHeld >> 20) MiB") {
        case .laidOut(let text): return [.text(BodyText(text))]
        case .unavailable: return [.text(words)]
        case .pastLimit(let limit):
            return [.limit("\(limit) for laying out HTML, so only its words are shown"), .text(words)]
        }
    }
}
