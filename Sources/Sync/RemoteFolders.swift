import Model
import Network
import Octets

/// The provider's folders that are to be synced.
struct RemoteFolders {
    struct Remote {
        /// The name as the server spells it.
        let name: Bytes
        var steps: [String]
        var role: FolderRole?
        /// Whose UIDs its messages go by. Only at Gmail is that another than itself.
        var mailbox: Bytes
        /// At Gmail, what a message of All Mail must have to be in it. Empty for one that has no label.
        var label: Bytes?
    }

    static let inbox = "INBOX".bytes
    private static let roles: [String: FolderRole] = [
        "\\SENT": .sent, "\\DRAFTS": .drafts, "\\TRASH": .trash, "\\JUNK": .junk, "\\ARCHIVE": .archive,
    ]
    /// These repeat the mail of other folders, by their attribute or by their name.
    private static let repeating: Set<String> = ["\\ALL", "\\FLAGGED", "\\IMPORTANT"]
    private static let repeatingNames = ["all mail", "important", "starred"]

    /// INBOX first.
    private(set) var all: [Remote] = []
    private var separator = UInt8(ascii: "/")
    /// What the server puts before every folder but INBOX.
    private var prefix = Bytes()

    init(_ provider: Provider, skipping skipped: [FolderName]) throws {
        if provider.has("NAMESPACE") {
            try provider.session.run("NAMESPACE") {
                if $0.kind == "NAMESPACE" {
                    prefix = $0.values.dropFirst().first?.list?.first?.list?.first?.bytes ?? []
                }
            }
        }
        var listed: [(name: Bytes, attributes: [String], separator: UInt8?)] = []
        var isWhole = true
        let asksRoles = provider.has("SPECIAL-USE") && provider.has("LIST-EXTENDED") && !provider.isGmail
        try provider.session.run("LIST \"\" \"*\"" + (asksRoles ? " RETURN (SPECIAL-USE)" : "")) { response in
            guard response.kind == "LIST" else { return }
            guard response.values.count >= 4, let attributes = response.values[1].list,
                let name = response.values[3].bytes
            else {
                isWhole = false
                return
            }
            let isInbox = name[...].lowercasedASCII == "inbox"
            listed.append(
                (
                    isInbox ? Self.inbox : name, attributes.map(\.keyword),
                    response.values[2].blob == nil ? nil : response.values[2].bytes?.first
                ))
        }
        // A folder that is missed would be taken for removed.
        guard isWhole, listed.contains(where: { $0.name == Self.inbox }) else {
            throw Failure(.tryAgain, "the server's list of folders is malformed", hint: "try again later")
        }
        separator = listed.first { $0.name == Self.inbox }?.separator ?? separator
        var allMail: Bytes?
        for (name, attributes, separator) in listed.distinct(by: \.name)
        where !attributes.contains("\\NOSELECT") && !attributes.contains("\\NONEXISTENT") {
            if attributes.contains("\\ALL") { allMail = name }
            let below =
                name.starts(with: prefix) && name.count > prefix.count ? name.dropFirst(prefix.count) : name[...]
            let steps = below.split { $0 == separator }.map { ModifiedUTF7.decode($0.text) }
            let role = attributes.lazy.compactMap { Self.roles[$0] }.first
            let isProtons = steps.first == "Labels" && listed.contains { $0.name == "Folders".bytes }
            let isRepeating =
                !Self.repeating.isDisjoint(with: attributes) || isProtons
                || (role == nil && !provider.isGmail && Self.isNamedAsRepeating(steps))
            guard name == Self.inbox || !(isRepeating || steps.isEmpty || skipped.contains(FolderName(steps: steps)))
            else { continue }
            all.insert(
                Remote(name: name, steps: steps, role: role, mailbox: name), at: name == Self.inbox ? 0 : all.count)
        }
        if provider.isGmail { try takeLabelsForFolders(allMail: allMail) }
    }

    /// A "Starred" or an "Important" at the top may be the user's own.
    private static func isNamedAsRepeating(_ steps: [String]) -> Bool {
        steps == ["All Mail"]
            || (steps.count == 2 && steps[0].hasPrefix("[") && repeatingNames.contains(steps[1].lowercased()))
    }

    private mutating func takeLabelsForFolders(allMail: Bytes?) throws {
        guard let allMail, all.contains(where: { $0.role == .trash }) else {
            throw Failure(
                .notSetUp, "Gmail hides All Mail or Trash from IMAP",
                hint: "in Gmail's settings, under Labels, tick 'Show in IMAP' for both")
        }
        for (index, folder) in all.enumerated() where folder.role != .trash && folder.role != .junk {
            let system =
                folder.name == Self.inbox
                ? "\\Inbox" : folder.role == .sent ? "\\Sent" : folder.role == .drafts ? "\\Draft" : nil
            all[index].mailbox = allMail
            all[index].label = system?.bytes ?? folder.name
        }
        all.append(
            Remote(name: allMail, steps: [FolderRole.archive.rawValue], role: .archive, mailbox: allMail, label: []))
    }

    /// How the server would spell a folder of this name.
    func name(for steps: [String]) -> Bytes {
        let spelled = Bytes(steps.map { ModifiedUTF7.encode($0).bytes }.joined(separator: [separator]))
        return spelled.starts(with: prefix) ? spelled : prefix + spelled
    }

    /// What follows `parent` in the name of a folder at or below it.
    func rest(of name: Bytes, below parent: Bytes) -> Bytes? {
        name == parent || name.starts(with: parent + [separator]) ? Bytes(name.dropFirst(parent.count)) : nil
    }
}
