import Octets

extension Part {
    /// An attachment that came with no media type, which its name and its first bytes then tell.
    public init(file bytes: Blob, named name: String) throws {
        try self.init(unlabelled: bytes)
        mediaType = AttachmentNames.mediaType(ofName: name) ?? mediaType
        // Far more than a file system takes, and little enough for a header field.
        fileName = name.isEmpty ? nil : name.utf8.suffix(1024).text
        isAttachment = true
    }
}
