import Maildir
import Mailstore
import Model
import Octets
import Platform
import Read

/// Messages as the user saw them. Another program may give one's name to other mail while a question is open.
public struct ChosenMessages {
    public let entries: [Entry]
    public let isByTags: Bool
    private let stamps: [FileStamp?]

    /// - Parameter shown: nil for a message that has not been in sight, which is taken as it is now.
    init(_ entries: [Entry], isByTags: Bool = false, shown: (Entry) -> FileStamp?) {
        self.entries = entries
        self.isByTags = isByTags
        stamps = entries.map { shown($0) ?? $0.presentStamp }
    }

    public init(_ entry: Entry, as reading: Reading) { self.init([entry]) { _ in reading.file.entry?.stamp } }

    /// The entries, unless one's file has been replaced or written to. One that has gone is for the action to report.
    public func unchanged() throws -> [Entry] {
        for (entry, stamp) in zip(entries, stamps) {
            guard let present = entry.presentStamp, stamp?.hasSameContents(as: present) != true else {
                continue
            }
            throw Failure(
                .tryAgain, "another program has changed the message \(entry.handle), so nothing was done",
                hint: "look at it again")
        }
        return entries
    }
}

extension Entry {
    /// The file's stamp, under the name that it has by now. Nil if it has gone.
    var presentStamp: FileStamp? {
        let info = FileInfo(path) ?? FileInfo(path, followingLinks: false) ?? refreshed().flatMap { FileInfo($0.path) }
        return info.map(FileStamp.init)
    }
}
