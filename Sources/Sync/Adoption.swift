import Mail
import Maildir
import Model
import Octets
import Platform
internal import Store

/// Taking over the mail that a maildir holds already, so that the provider's copies of it are not stored again.
extension AccountSync {
    /// What opening one file has shown.
    public struct Adopted: Sendable {
        fileprivate let entry: Entry
        fileprivate let message: Int
        fileprivate let alias: Int?
        fileprivate let tag: Int
        fileprivate let stamp: Int

        /// - Parameters:
        ///   - mail: what the provider would have of it.
        ///   - other: what it may have instead, as release 1.1.0 sent some mail up sealed.
        public init(_ entry: Entry, stored: Blob, mail: Blob, or other: Blob?, by identities: Identities) throws {
            self.entry = entry
            message = try identities.message(mail)
            alias = try other.map(identities.message)
            tag = try identities.tag(of: stored)
            stamp = try identities.stamp(try HeaderBlock(mail).fields("message-id").flatMap(\.raw))
        }
    }

    /// Pairs the files with UIDs where mbsync has left its state. The rest are matched as they are fetched.
    public func adopt(_ files: [Adopted]) throws {
        try listFolders()
        let byFolder = Dictionary(grouping: files, by: \.entry.folder)
        try state.transaction {
            for file in files {
                try state.run("REPLACE INTO files VALUES (?, ?, ?)", file.entry.stem, file.message, file.tag)
                if let alias = file.alias { try state.run("REPLACE INTO aliases VALUES (?, ?)", alias, file.message) }
            }
            // mbsync has Gmail's UIDs by label, and we go by those of All Mail.
            for folder in try state.folders() where folder.label == nil {
                guard let mailbox = folder.mailbox, let old = MbsyncState(of: folder.maildir) else { continue }
                let numbered = byFolder[folder.maildir, default: []].compactMap { file in
                    MbsyncState.number(in: file.entry.fileName).map { ($0, file) }
                }
                let byNumber = Dictionary(numbered) { first, _ in first }
                try state.run("UPDATE mailboxes SET validity = ? WHERE id = ?", old.validity, mailbox)
                // A pair whose file has left is fetched, and its content then shows where that has been moved to.
                for pair in old.pairs {
                    let file = byNumber[pair.number]
                    try state.run(
                        "INSERT INTO places (folder, mailbox, uid, flags, agreed, message, stamp) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6)",
                        folder.id, mailbox, pair.uid, pair.flags, file?.message, file?.stamp)
                }
            }
            try state.setNote(SyncState.adoptedNote, to: 1)
        }
    }
}

extension SyncState {
    fileprivate static let adoptedNote = "adopted"

    public func isAdopted() throws -> Bool { try note(Self.adoptedNote) != nil }
}

/// What mbsync has noted of a folder.
private struct MbsyncState {
    let validity: Int
    /// The server's UID, and mbsync's own number in the file's name.
    let pairs: [(uid: Int, number: Int, flags: MailFlags)]

    /// Returns nil if there is none, or if it is of other numbers than those in the names.
    init?(of folder: Maildir) {
        guard let lines = try? Files.read("\(folder.path)/.mbsyncstate", limit: 256 << 20).text.lines.map(\.words)
        else { return nil }
        let value = { (names: [String]) in lines.first { $0.count == 2 && names.contains($0[0]) }?[1] }
        let own = try? Files.read(SyncGuards.heldFile(in: "\(folder.path)/\(SyncNames.guards[0])")).text.lines.first
        guard let validity = value(["FarUidValidity", "MasterUidValidity"]).flatMap({ Int($0) }), own != nil,
            own == value(["NearUidValidity", "SlaveUidValidity"])
        else { return nil }
        self.validity = validity
        pairs = lines.compactMap { words in
            guard words.count >= 2, let uid = UInt32(words[0]), let number = Int(words[1]), uid > 0, number > 0 else {
                return nil
            }
            return (Int(uid), number, MailFlags(letters: words.dropFirst(2).joined()))
        }.distinct(by: \.uid)
    }

    static func number(in fileName: String) -> Int? {
        fileName.chunk.find(",U=".bytes).flatMap {
            Int(fileName.bytes[($0 + 3)...].prefix { (0x30...0x39).contains($0) }.text)
        }
    }
}
