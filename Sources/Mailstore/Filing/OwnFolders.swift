import Maildir
import Model
import Octets
import Platform
import Settings

extension Folders {
    /// Returns the folders that hold what the user has sent.
    public func sent(by settings: Settings) -> [Maildir] {
        (folders(for: .sent) + (settings.sent.flatMap(find).map { [$0] } ?? [])).distinct
    }
}

extension Maildir {
    /// The kept drafts in every folder of drafts, newest first.
    public func drafts() throws -> [Entry] {
        let entries = try Folders(self).folders(for: .drafts).flatMap { try $0.entries() }
        return entries.filter { $0.hasFlag(Entry.draftFlag) }.sorted { $0.arrival > $1.arrival }
    }
}
