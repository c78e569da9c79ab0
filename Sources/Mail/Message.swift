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

    /// The MIME tree. Throws a `Failure` with `.pastLimit` past one of the limits.
    /// - Parameter memory: how much of the mail may be held while it is parsed.
    public func structure(memory: Int = MailLimit.structureSize) throws -> Part {
        if let carrier = try Carrier.structure(ofUntouched: self) { return carrier }
        try header.requireWhole()
        guard header.looksLikeMail || header.has("content-transfer-encoding") else {
            return try Part(unlabelled: header.fields.isEmpty ? body : bytes)
        }
        if let text = plainText() { return text }
        if namesNoType { return try Part(unlabelled: body) }
        let described = header.fields.filter { $0.name.hasPrefix("content-") }.distinct(by: \.name).prefix(32)
        let outline = try Outline(
            header: described.flatMap(\.normalized) + "X-End: -\n\n".utf8, body: isContainer ? body : Blob([]),
            limit: memory)
        var root = try MIMEParser(outline: outline, body: body).parse()
        if case .leaf(_, let encoding) = root.content { root.content = .leaf(body, encoding) }
        return root
    }

    /// `structure`, or past a limit the undecoded bytes as one part, with the limit that was passed.
    public func structureOrBytes(memory: Int = MailLimit.structureSize) throws -> (root: Part, limit: Failure?) {
        do {
            return (try structure(memory: memory), nil)
        } catch let failure as Failure where failure.kind == .pastLimit {
            return (try Part(unlabelled: header.isCutShort ? bytes : body), failure)
        }
    }

    /// A Content-Type of mere words says nothing of the body (RFC 2045 5.2), where GMime would make it an attachment.
    private var namesNoType: Bool {
        guard let type = header.value("content-type"), !header.has("content-transfer-encoding") else { return false }
        return !type.contains { "/;".utf8.contains($0) } && !header.has("content-disposition")
    }

    private var isContainer: Bool {
        let type = header.value("content-type")?.map(\.lowercased)[...] ?? []
        return type.find("multipart".bytes) != nil || type.find("message".bytes) != nil
    }

    /// The commonest headers of plain text, which need no parser.
    private func plainText() -> Part? {
        let type = header.value("content-type")?.filter { !$0.isSpace && $0 != UInt8(ascii: "\"") }.map(\.lowercased)
            .text
        let encoding = header.value("content-transfer-encoding")?.map(\.lowercased).text
        guard [nil, "text/plain", "text/plain;charset=utf-8", "text/plain;charset=us-ascii"].contains(type),
            [nil, "7bit", "8bit"].contains(encoding), !header.has("content-disposition")
        else { return nil }
        return Part(mediaType: "text/plain", content: .leaf(body, .identity))
    }
}
