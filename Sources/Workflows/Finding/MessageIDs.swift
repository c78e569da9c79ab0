import Keys
import Mail
import Maildir
import Model
import Octets

/// Message IDs as the numbers that threading goes by.
enum MessageIDs {
    static func number(_ id: String) throws -> Int { try Digest.of(id.bytes).prefix(8).reduce(0) { $0 << 8 | Int($1) } }

    /// The ID that a file goes by, if its own header tells. That of a letter says nothing of the ID inside.
    static func telling(in outermost: HeaderBlock) -> String? {
        outermost.messageIDs("message-id").first.flatMap { OuterHeader.isMadeHere($0) ? nil : $0 }
    }
}

extension OpenedMail {
    /// From the earliest to the parent.
    var ancestors: [String] {
        let references = header.messageIDs("references")
        guard let answered = header.messageIDs("in-reply-to").first else { return references }
        return references.contains(answered) ? references : references + [answered]
    }
}

extension ThreadLinks {
    init(of mail: OpenedMail, at entry: Entry) throws {
        let outer = mail.outermostHeader.messageIDs("message-id").first
        let own = mail.header.messageIDs("message-id").first ?? outer
        let name = MessageIDs.telling(in: mail.outermostHeader) ?? own
        let ancestors = mail.ancestors
        self.init(
            name: try name.map(MessageIDs.number), alias: outer == name ? nil : try outer.map(MessageIDs.number),
            parent: try ancestors.last.map(MessageIDs.number),
            origin: try MessageIDs.number(ancestors.first ?? own ?? entry.stem))
    }
}
