import Mail
import Model
import Platform

/// Looks for words in the decoded header and text of a mail, ignoring case.
struct Search {
    private static let fields: Set = ["from", "to", "cc", "bcc", "subject", "reply-to", "list-id", "message-id"]

    private let words: [Bytes]
    /// ASCII words need only the far cheaper ASCII folding of the text.
    private let isASCII: Bool

    init(_ words: [String]) {
        let isASCII = words.allSatisfy { $0.utf8.allSatisfy { $0 < 0x80 } }
        self.isASCII = isASCII
        self.words = words.map { Self.fold($0, isASCII: isASCII) }
    }

    func matches(_ mail: OpenedMail) throws -> Bool {
        var missing = words
        func look(in text: String) {
            guard !missing.isEmpty else { return }
            let folded = Self.fold(text, isASCII: isASCII)[...]
            missing.removeAll { folded.find($0) != nil }
        }
        func look(in header: HeaderBlock) {
            for field in header.fields where Self.fields.contains(field.name) { look(in: field.text) }
        }
        look(in: mail.header)
        if let author = mail.author { look(in: author.label) }
        for root in try mail.readable.compactMap({ try $0.structure() }) + [mail.rest].compactMap({ $0 })
        where !missing.isEmpty {
            for item in try Layout(root).items {
                switch item {
                case .text(let text): look(in: text)
                case .attachedHeader(let header): look(in: header)
                case .attachment(let part):
                    look(in: part.fileName ?? "")
                    if part.isText { look(in: try part.text()) }
                }
            }
        }
        return missing.isEmpty
    }

    private static func fold(_ text: String, isASCII: Bool) -> Bytes {
        // Through upper case first, so that "ß" meets "SS" and both sigmas meet.
        var bytes = isASCII ? text.bytes : text.uppercased().lowercased().bytes
        bytes.foldASCII()
        return bytes
    }
}
