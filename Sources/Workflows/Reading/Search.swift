import Mail
import Model
import Octets

/// Looks for words in the decoded header and text of a mail, ignoring case.
struct Search {
    private static let fields: Set = ["from", "to", "cc", "bcc", "subject", "reply-to", "list-id", "message-id"]

    private let words: [Bytes]
    /// ASCII words need only the far cheaper ASCII folding of the text.
    private let isASCII: Bool

    init(_ words: [String]) {
        let isASCII = words.allSatisfy { $0.utf8.allSatisfy { $0 < 0x80 } }
        self.isASCII = isASCII
        self.words = words.map { Self.fold($0.chunk, isASCII: isASCII) }
    }

    func matches(_ mail: OpenedMail) throws -> Bool {
        var missing = words
        func look(in source: any ByteSource) throws {
            let folded = Producer { try source.next().map(fold) }.overlapping(by: longestWord)
            while !missing.isEmpty, let piece = try folded.next() { missing.removeAll { piece.find($0) != nil } }
        }
        func look(in text: String) {
            guard !missing.isEmpty else { return }
            let folded = fold(text.chunk)
            missing.removeAll { folded.find($0) != nil }
        }
        func look(in header: HeaderBlock) {
            for field in header.fields where Self.fields.contains(field.name) { look(in: field.text) }
        }
        look(in: mail.header)
        if let author = mail.author { look(in: author.label) }
        let roots = try mail.readable.flatMap { [try $0.structure(), $0.relabelled] } + [mail.rest]
        for case let root? in roots where !missing.isEmpty {
            for item in try Layout(root).items where !missing.isEmpty {
                switch item {
                case .text(let text): try look(in: try text.source())
                case .limit, .partHeader: continue
                case .attachedHeader(let header): look(in: header)
                case .attachment(let part, _):
                    look(in: part.fileName ?? "")
                    if part.isText { try look(in: try BodyText(part).source()) }
                }
            }
        }
        return missing.isEmpty
    }

    private var longestWord: Int { words.map(\.count).max() ?? 0 }

    private func fold(_ text: Chunk) -> Chunk { Self.fold(text, isASCII: isASCII)[...] }

    private static func fold(_ text: Chunk, isASCII: Bool) -> Bytes {
        // Through upper case first, so that "ß" meets "SS" and both sigmas meet.
        var bytes = isASCII ? Bytes(text) : text.text.uppercased().lowercased().bytes
        bytes.foldASCII()
        return bytes
    }
}
