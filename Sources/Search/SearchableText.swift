import Mail
import Mailstore
import Model
import Octets

/// All of a mail that a search looks at, folded: a line for each `Query.Field`, and then one for each text in it.
/// The index holds exactly this, so that it finds what opening would.
public struct SearchableText {
    private static let fieldNames: Set = ["from", "to", "cc", "bcc", "subject", "reply-to", "list-id", "message-id"]

    private let mail: OpenedMail
    /// The index outlasts a change of time zone.
    private let unwrapper = Unwrapper(showsTimes: false)
    private var texts: [BodyText] = []
    private var attachedFields: [String] = []
    private var fileNames: [String] = []

    init(_ mail: OpenedMail) throws {
        self.mail = mail
        let roots = try mail.readable.flatMap { [try $0.structure(), $0.relabelled] } + [mail.rest]
        for case let root? in roots { try add(root, wrappings: 0) }
    }

    /// The lines before the body.
    func head() -> Bytes {
        let header = mail.header
        func values(_ names: String...) -> [String] { names.flatMap(header.fields).map(\.text) }
        let lines = [
            values("from") + (mail.author.map { [$0.label] } ?? []), values("to", "cc", "bcc"), values("subject"),
            fileNames,
            values("message-id"), values("reply-to", "list-id"),
        ]
        return lines.reduce(into: Bytes()) { head, texts in
            head += Folding.fold(texts.joined(separator: ", "))
            head.append(ASCII.lineFeed)
        }
    }

    /// Each of the body's lines, in pieces and without its end.
    public func body() -> [() throws -> any ByteSource] {
        let links = texts.map { $0.links().joined(separator: " ") }
        let others = (links + attachedFields).map { text -> () throws -> any ByteSource in { Blob(text.bytes).source() }
        }
        return (texts.map { $0.source } + others).map { open in { Self.folded(try open()) } }
    }

    /// Returns nil if that is more than `limit` bytes.
    public func whole(limit: Int) throws -> Bytes? {
        var whole = head()
        var previous: Chunk = []
        for open in body() {
            guard let line = try open().readAll(limit: max(limit - whole.count, 0)) else { return nil }
            // A repeated text is left out, as an HTML alternative often is.
            guard !line.isEmpty, previous != line[...] else { continue }
            previous = line[...]
            whole += line
            whole.append(ASCII.lineFeed)
        }
        return whole
    }

    /// Every alternative counts, since the plain one may be a stub.
    private mutating func add(_ part: Part, wrappings: Int) throws {
        if let name = part.fileName { fileNames.append(name) }
        switch part.content {
        case .leaf:
            if part.isText || Layout.isBody(part) { texts.append(try BodyText(part)) }
            // A nameless file gets a blank name, so that it counts as an attachment.
            if part.fileName == nil, !Layout.isBody(part) { fileNames.append(" ") }
            for finding in try unwrapper.findings(in: part, depth: wrappings) {
                switch finding {
                case .part(let inner), .repetition(let inner): try add(inner, wrappings: wrappings + 1)
                case .remark: break
                }
            }
        case .message(let header, let body, _):
            attachedFields += header.fields.filter { Self.fieldNames.contains($0.name) }.map(\.text)
            try add(body, wrappings: wrappings)
        case .multipart(let children, let strayText):
            if children.isEmpty { texts.append(try BodyText(Part(text: strayText.bytes))) }
            for child in children { try add(child, wrappings: wrappings) }
        }
    }

    private static func folded(_ text: any ByteSource) -> any ByteSource {
        var folding = Folding()
        let lines = text.inWholeLines()
        var isInQuotation = false
        return Producer { try lines.next().map { folding.fold(joiningQuotations($0, &isInQuotation))[...] } }
    }

    /// Leaves only the first mark of a quotation, so that a phrase is found across its lines. `IndexFilter` looks for
    /// that one.
    private static func joiningQuotations(_ lines: Chunk, _ isInQuotation: inout Bool) -> Chunk {
        let mark = UInt8(ascii: ">")
        guard isInQuotation || lines.find(mark) != nil else { return lines }
        return lines.lines.flatMap { line in
            defer { isInQuotation = line.first == mark }
            return isInQuotation ? line.drop { $0 == mark || $0 == ASCII.space } : line
        }[...]
    }
}
