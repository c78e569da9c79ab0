/// What a folder is for, going by the names that servers and mailers give it.
public enum FolderRole: String, CaseIterable, Sendable {
    case drafts = "Drafts"
    case sent = "Sent"
    case archive = "Archive"
    case junk = "Junk"
    case trash = "Trash"

    public init?(of folder: FolderName) {
        let steps = folder.steps.map { $0.lowercased() }
        guard let last = steps.last, let role = Self.allCases.first(where: { $0.names.contains(last) }) else {
            return nil
        }
        self = role
    }

    private var names: [String] {
        switch self {
        case .drafts: ["drafts", "draft"]
        case .sent: ["sent", "sent items", "sent mail", "sent messages", "sent-mail"]
        case .archive: ["archive", "archives"]
        case .junk: ["junk", "spam", "junk e-mail", "junk email", "bulk"]
        case .trash: ["trash", "deleted items", "deleted messages", "bin"]
        }
    }
}
