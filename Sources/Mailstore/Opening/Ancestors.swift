import Keys
import Mail
import Maildir
import Model
import Octets
import Policy

extension OpenedMail {
    /// The IDs of the mail's ancestors, from the earliest to the parent. A long line loses its middle, as RFC 5537
    /// 3.4.4 has it.
    public var ancestors: [String] {
        var all = header.messageIDs("references")
        // An old mailer names the writer's address before the ID.
        let answered = header.messageIDs("in-reply-to")
        if let parent = answered.last, !answered.contains(where: all.contains) { all.append(parent) }
        return all.prefix(1) + all.dropFirst().suffix(MessageIDs.mostAncestors - 1)
    }
}

extension ThreadLinks {
    public init(of mail: OpenedMail, at entry: Entry) throws {
        let outer = [mail.original.header, mail.outermostHeader].lazy.compactMap { $0.messageIDs("message-id").first }
            .first
        let own = mail.header.messageIDs("message-id").first ?? outer
        // The ID on a letter's carrier says nothing of the one inside.
        let name = outer.flatMap { OuterHeader.isMadeHere($0) ? nil : $0 } ?? own
        let ancestors = mail.ancestors
        self.init(
            name: try name.map(MessageIDs.number), alias: outer == name ? nil : try outer.map(MessageIDs.number),
            parent: try ancestors.last.map(MessageIDs.number),
            origin: try MessageIDs.number(ancestors.first ?? own ?? entry.stem))
        between = try ancestors.dropFirst().dropLast().map(MessageIDs.number)
        let subject = Subjects.bare(mail.header.shown("subject") ?? "")
        guard !subject.text.isEmpty else { return }
        topic = Topic(hash: try MessageIDs.number(subject.text.lowercased()), isReply: subject.isReply)
    }
}
