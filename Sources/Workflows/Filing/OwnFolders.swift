import Maildir
import Model
import Octets
import Platform
import Settings

extension Folders {
    /// Nil if there is none, and a slip of the finger could have named it. The usual ones are made as they are needed.
    public func destination(_ typed: String) throws -> Maildir? {
        if let folder = find(typed) { return folder }
        _ = try place(for: typed)
        return FolderRole.allCases.first { $0.rawValue.lowercased() == typed.lowercased() }.map { folder(for: $0) }
    }

    /// Those that hold what the person has sent.
    func sent(by settings: Settings) -> [Maildir] {
        (folders(for: .sent) + (settings.sent.flatMap(find).map { [$0] } ?? [])).distinct
    }
}
