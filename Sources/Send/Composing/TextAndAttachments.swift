import Keys
import Mail
import Octets
import Read

/// The text and the files of a mail, as a new mail takes them over.
struct TextAndAttachments {
    /// They prove nothing once the text has been taken out.
    private static let signatureTypes: Set = [
        "application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature",
    ]

    let text: String
    let attachments: [OutgoingAttachment]

    /// - Parameter isForward: whether to take what a reader is shown, and not the text as it was typed.
    init(_ root: Part, isForward: Bool = false, html: Layout.HTMLConverter? = nil) throws {
        let layout = try Layout(
            try Self.withMessagesAsFiles(root), html: html, unwrapper: isForward ? Unwrapper() : nil)
        text = try layout.string(flowingTo: isForward ? 72 : nil)
        var names = AttachmentNames()
        attachments = try layout.attachments.map { part in
            var file = OutgoingAttachment(name: names.name(for: part), contents: try Spool.holding(part.source().copy))
            file.mediaType = part.mediaType
            file.charset = part.parameters["charset"]
            return file
        }
    }

    private static func withMessagesAsFiles(_ part: Part) throws -> Part {
        var changed = part
        switch part.content {
        case .leaf: break
        case .message:
            changed.content = .leaf(try Spool.holding(part.source().withLineFeeds().copy), .identity)
            changed.isAttachment = true
        case .multipart(let children, let strayText):
            let kept = children.filter {
                part.mediaType != "multipart/signed" || !signatureTypes.contains($0.mediaType)
            }
            changed.content = .multipart(try kept.map(withMessagesAsFiles), strayText: strayText)
        }
        return changed
    }
}

extension ByteSource {
    /// Returns the bytes with the line ends of mail that is being written. Binary content would be harmed, and is rare
    /// in a message.
    func withLineFeeds() -> any ByteSource {
        let pieces = inWholeLines()
        return Producer { try pieces.next().map { $0.find(0) == nil ? $0.withLineEnds([ASCII.lineFeed])[...] : $0 } }
    }
}

extension Reading {
    /// All that can be read of it, for a forward.
    func textAndAttachments() throws -> TextAndAttachments {
        try TextAndAttachments(
            try mail.everythingReadable(), isForward: true, html: htmlConverter(width: 72))
    }
}
