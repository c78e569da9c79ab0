import Keys
import Mail
import Maildir
import Model
import Octets
import Platform

/// A message as the user named it.
public struct MailFile {
    /// Unpacked, if the file is compressed.
    public let bytes: Blob
    /// `path` is nil if it came through a pipe.
    public let path: String?
    /// Where in a maildir it was read, if it was in one.
    public let entry: Entry?
    /// The file as it was when it was read.
    private let stamp: FileStamp
    /// Whether `entry` comes from a listing, and so knows its neighbours.
    let wasListed: Bool

    /// Follows the message if it has been renamed since it was listed.
    public init(_ listed: Entry) throws {
        let (entry, file) = try listed.open()
        let info = try file.info()
        guard info.kind == .regular else {
            throw Failure(.badInput, "\(entry.path) is not a regular file", hint: "move it out of the maildir")
        }
        try self.init(file, info, path: entry.path, listed: entry)
    }

    public init(_ file: File, path: String?) throws { try self.init(file, try file.info(), path: path, listed: nil) }

    private init(_ file: File, _ info: FileInfo, path: String?, listed: Entry?) throws {
        self.path = info.kind == .regular ? path : nil
        stamp = FileStamp(info)
        wasListed = listed != nil
        entry = (listed ?? self.path.flatMap(Entry.init(path:)))?.stamped(info)
        bytes = try self.path == nil ? Spool.take(file) : Self.unpacked(file)
    }

    public static func unpacked(_ file: File) throws -> Blob {
        let stored = try Spool.take(file)
        return try Compression(start: try stored.prefix(Compression.markSize))?.unpack(file) ?? stored
    }

    /// Returns false once other mail has been saved over it or added to it.
    func isStill(at path: String) -> Bool {
        FileInfo(path).map { stamp.hasSameContents(as: FileStamp($0)) } ?? false
    }
}

extension MailFile {
    /// What `verify` reports. It changes nothing.
    public func examined(with vault: Vault) throws -> OpenedMail { try Opener(vault).open(bytes) }

    /// The status as far as it can be told with the vault locked.
    public func statusWhileLocked() throws -> Status {
        let search = try EnvelopeSearch(parsing: bytes)
        guard search.envelopes.isEmpty, let root = search.rest else { return .locked }
        return try PGPItem.find(in: root) { _ in true }.found.isEmpty ? .plain : .locked
    }
}
