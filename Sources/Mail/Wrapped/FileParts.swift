import Octets

extension Part {
    /// An attachment that came with no media type, which its name and its first bytes then tell.
    public init(file bytes: Blob, named name: String) throws {
        try self.init(unlabelled: bytes)
        mediaType = AttachmentNames.mediaType(ofName: name) ?? mediaType
        // The limit is far more than a file system takes, and little enough for a header field.
        fileName = name.isEmpty ? nil : name.utf8.suffix(1024).text
        isAttachment = true
    }

    /// A file as a MIME entity that keeps its bytes exact. It needs no parser.
    public func asEntity() throws -> Message {
        let name = fileName.map { "; filename*=utf-8''" + $0.utf8.map { "%" + [$0].hex }.joined() } ?? ""
        let fields = [
            "Content-Type: \(mediaType)", "Content-Disposition: attachment\(name)", "Content-Transfer-Encoding: base64",
        ]
        let entity = Buffer("\(fields.joined(separator: "\n"))\n\n".bytes)
        let base64 = Base64Writer(to: entity)
        try source().copy(to: base64)
        try base64.finish()
        return try Message(entity.blob)
    }
}
