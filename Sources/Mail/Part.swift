import Model
import Octets

/// A node of a message's MIME tree. Bodies stay where they are, in the mail, until they are read.
public struct Part {
    public enum Content {
        case leaf(Blob, TransferEncoding)
        /// `strayText` is whatever stands before the first part and after the last.
        case multipart([Part], strayText: String)
        /// An attached message. `tail` runs from its header to the end of the mail.
        indirect case message(HeaderBlock, Part, tail: Blob)
    }

    /// In lower case, such as "text/plain".
    public var mediaType: String
    public var parameters: [String: String] = [:]
    /// The name is as the sender wrote it: not safe for a terminal or a file system.
    public var fileName: String?
    public var isAttachment = false
    public var content: Content
    /// The mail from somewhere before this part's first boundary to the end.
    var tail: Blob?
    /// The mail from this part's own header to the end. The outermost part's header is the mail's.
    var headerStart: Blob?
    /// The boundary of the nearest multipart around it.
    var enclosingBoundary: String?

    public init(mediaType: String, content: Content) {
        self.mediaType = mediaType
        self.content = content
    }

    public init(text: Bytes, charset: String? = nil) {
        self.init(mediaType: "text/plain", content: .leaf(Blob(text), .identity))
        parameters["charset"] = charset
    }

    public init(mixing parts: [Part]) {
        self.init(mediaType: "multipart/mixed", content: .multipart(parts, strayText: ""))
    }

    /// Any bytes at all, as text if they are text and else as an attachment.
    public init(unlabelled bytes: Blob) throws {
        let start = try bytes.prefix(4096)
        let isText = !start.contains(0) && start.count(where: { $0 < 0x20 && !$0.isSpace }) <= start.count / 16 + 4
        self.init(mediaType: isText ? "text/plain" : "application/octet-stream", content: .leaf(bytes, .identity))
    }

    public var children: [Part] {
        if case .multipart(let children, _) = content { children } else { [] }
    }

    public var isText: Bool { mediaType.hasPrefix("text/") }

    /// The size of a leaf before decoding, which is never less than after.
    public var encodedSize: Int {
        if case .leaf(let body, _) = content { body.count } else { 0 }
    }

    /// Every leaf, those of attached messages included.
    public var leaves: [Part] {
        switch content {
        case .leaf: [self]
        case .multipart(let children, _): children.flatMap(\.leaves)
        case .message(_, let body, _): body.leaves
        }
    }

    /// A leaf's decoded bytes, or an attached message as it was sent.
    public func source(chunkSize: Int = streamChunkSize) throws -> any ByteSource {
        switch content {
        case .leaf(let body, let encoding): encoding.decoding(body.source(chunkSize: chunkSize))
        case .message(_, _, let tail): try Delimiter(enclosingBoundary).split(tail).before.source()
        case .multipart: Producer { nil }
        }
    }

    public func bytes() throws -> Chunk {
        if case .leaf(let body, .identity) = content { return try body.read() }
        return (try source().readAll(limit: .max) ?? [])[...]
    }

    public func prefix(_ count: Int) throws -> Chunk { try BufferedSource(try source(chunkSize: 256)).read(count) }

    /// Whether a leaf holds nothing but its encoding's own characters, and so no text that decoding passes over.
    public func isCleanlyEncoded() throws -> Bool {
        guard case .leaf(let body, .base64) = content else { return true }
        var decoder = Base64Decoder()
        try body.copy(to: Consumer { _ = decoder.decode($0) })
        return !decoder.sawForeignText
    }

    /// A multipart's first part exactly as it was sent, header and all, which is what a signature covers.
    public func firstPartAsSent() throws -> Chunk? {
        guard let boundary = parameters["boundary"], let tail else { return nil }
        let delimiter = Delimiter(boundary)
        return try delimiter.split(tail).nextPart.map { try delimiter.split($0).before.read() }
    }
}
