import Model
import Octets

/// A mail with its header split off.
public struct Message {
    public let bytes: Blob
    public let header: HeaderBlock

    public init(_ bytes: Blob) throws {
        self.bytes = bytes
        header = try HeaderBlock(bytes)
    }

    /// A mail of these fields, with LF line ends, and this body.
    public init(header: HeaderBlock, body: Blob) throws {
        let buffer = Buffer(header.fields.flatMap(\.normalized) + [ASCII.lineFeed])
        try body.copy(to: buffer)
        try self.init(buffer.blob)
    }

    public var body: Blob { bytes.slice(from: header.bodyOffset) }

    /// The MIME tree. Throws a `Failure` with `.pastLimit` past one of the limits, and if the parser fails on it.
    /// - Parameter memory: how much of the mail may be held while it is parsed.
    public func structure(memory: Int = MailLimit.structureSize) throws -> Part {
        if let carrier = try Carrier.structure(ofUntouched: self) { return carrier }
        try header.requireWhole()
        guard header.looksLikeMail || header.has("content-transfer-encoding") else {
            return try Part(unlabelled: header.fields.isEmpty ? body : bytes)
        }
        if let text = plainText() { return text }
        if namesNoType { return try Part(unlabelled: body) }
        return try OrdinaryAlternatives.structure(of: self) ?? parsedStructure(memory: memory)
    }

    /// With no shortcut. `ShortcutTests` holds each of them to this.
    func parsedStructure(memory: Int = MailLimit.structureSize) throws -> Part {
        let described = header.fields.filter { $0.name.hasPrefix("content-") }.distinct(by: \.name).prefix(32)
        let entityHeader = described.flatMap(\.normalized) + "X-End: -\n\n".utf8
        let outline = try Outline(header: entityHeader, body: isContainer ? body : Blob([]), limit: memory)
        var root = try PartTree.root(of: body, outline: outline)
        if case .leaf(_, let encoding) = root.content { root.content = .leaf(body, encoding) }
        return root
    }

    /// `structure`, or else the undecoded bytes as one part, with the limit that was passed or the parser's failure.
    public func structureOrBytes(memory: Int = MailLimit.structureSize) throws -> (root: Part, limit: Failure?) {
        do {
            return (try structure(memory: memory), nil)
        } catch let failure as Failure where failure.kind == .pastLimit {
            return (try Part(unlabelled: header.isCutShort ? bytes : body), failure)
        }
    }

    /// A Content-Type of mere words says nothing of the body (RFC 2045 5.2), where GMime would make it an attachment.
    var namesNoType: Bool {
        guard let type = header.value("content-type"), !header.has("content-transfer-encoding") else { return false }
        return !type.contains { "/;".utf8.contains($0) } && !header.has("content-disposition")
    }

    private var isContainer: Bool {
        let type = header.value("content-type")?.map(\.lowercased)[...] ?? []
        return type.find("multipart".bytes) != nil || type.find("message".bytes) != nil
    }

    /// The commonest headers of plain text, which need no parser.
    func plainText() -> Part? {
        let type = header.value("content-type")?[...].lowercasedASCII ?? "text/plain"
        let encoding = header.value("content-transfer-encoding")?[...].lowercasedASCII ?? "7bit"
        guard Self.plainTypes.contains(type), ["7bit", "8bit"].contains(encoding), !header.has("content-disposition")
        else { return nil }
        return Part(mediaType: "text/plain", content: .leaf(body, .identity))
    }

    private static let plainTypes = Set(
        ["text/plain"]
            + ["utf-8", "us-ascii", "\"utf-8\"", "\"us-ascii\""].flatMap { charset in
                ["text/plain;charset=\(charset)", "text/plain; charset=\(charset)", "text/plain;\tcharset=\(charset)"]
            })
}
