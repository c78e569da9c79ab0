import Keys
import Mail
import Maildir
import Model
import Octets
import Policy

/// One row of a listing. Its text is safe to show.
public struct Summary: Sendable {
    public let entry: Entry
    public let status: Status
    /// The contact who signed it, or else what its From says.
    public let from: String
    /// `from` without the address, where it has a name.
    public let shortFrom: String
    public let subject: String
    public let isSubjectSigned: Bool
    public let date: Seconds
    public let burns: Bool
    public let author: Contact?
    /// Its own message ID and those of its ancestors; filled in only when asked for.
    public let thread: [String]

    init(_ entry: Entry, _ mail: OpenedMail, threading: Bool = false) {
        let header = mail.header
        self.entry = entry
        status = mail.status
        author = mail.author
        from = author?.label.safeLine ?? header.shown("from") ?? mail.original.header.shown("from") ?? ""
        let name = from.prefix { $0 != "<" }.trimmed.filter { $0 != "\"" }
        shortFrom = author?.name.safeLine ?? (name.isEmpty ? from : name)
        subject = header.shown("subject") ?? ""
        isSubjectSigned = mail.isSubjectSigned
        date = mail.primary?.letter.map { $0.terms.sent / 1000 } ?? header.date ?? entry.arrival / 1_000_000
        burns = mail.burns
        let names = threading ? ["message-id", "in-reply-to", "references"] : []
        thread = names.flatMap { header.messageIDs($0) } + names.prefix(1).flatMap(mail.original.header.messageIDs)
    }

    /// For a file that could not be read at all.
    init(_ entry: Entry, failure: Failure) {
        (self.entry, status, from, shortFrom, subject) = (entry, .damaged, "", "", failure.what.safeLine)
        (date, burns, author, thread) = (entry.arrival / 1_000_000, false, nil, [])
        isSubjectSigned = false
    }

    /// The subject for a person to read beside the status.
    public var markedSubject: String {
        let needsMark = author != nil && !isSubjectSigned && !subject.isEmpty
        return needsMark ? HeaderTrust.unsignedMark + subject : subject
    }
}

/// Which messages a listing takes.
public struct Selection: Sendable {
    public var isUnreadOnly = false
    public var sender: Contact?
    public var limit: Int?
    public var includesBlocked = false
    /// All of them must be in a message, in any letter case.
    public var words: [String] = []

    public init() {}

    func admits(_ entry: Entry) -> Bool { !isUnreadOnly || entry.isUnread }

    func admits(_ mail: OpenedMail) throws -> Bool {
        guard includesBlocked || mail.status != .blocked else { return false }
        if let sender {
            let claimed =
                mail.sections.isEmpty || mail.status == .unsigned
                ? mail.header.entries("from").compactMap(\.mailbox) : []
            let isTheirs = (mail.author ?? mail.primary?.claimedSender)?.fingerprint == sender.fingerprint
            guard isTheirs || claimed.contains(where: { sender.addresses.contains($0.address.lowercased()) }) else {
                return false
            }
        }
        return try words.isEmpty || Search(words).matches(mail)
    }
}

extension MailFile {
    /// What `verify` reports. It changes nothing.
    public func examined(with vault: Vault) throws -> OpenedMail { try Opener(vault).open(bytes) }

    /// The status as far as it can be told with the vault locked.
    public func statusWhileLocked() throws -> Status {
        let search = try Receiver.search(bytes)
        guard search.envelopes.isEmpty, let root = search.rest else { return .locked }
        return try PGPItem.find(in: root) { _ in true }.found.isEmpty ? .plain : .locked
    }
}
