import Keys
import Maildir
import Model
import Octets
import Platform

/// A message as the user named it.
public struct MailFile {
    /// Unpacked, if the file is compressed.
    public let bytes: Blob
    /// Nil if it came through a pipe.
    public let path: String?
    /// Where in a maildir it was read, if it was in one.
    let entry: Entry?
    /// The file as it was when it was read.
    private let stamp: FileStamp
    /// Whether `entry` comes from a listing, and so knows its neighbours.
    fileprivate let wasListed: Bool

    /// Follows the message if it has been renamed since it was listed.
    init(_ listed: Entry) throws {
        let (entry, file) = try listed.open()
        let info = try file.info()
        guard info.kind == .regular else {
            throw Failure(.badInput, "\(entry.path) is not a regular file", hint: "move it out of the maildir")
        }
        try self.init(file, info, path: entry.path, listed: entry)
    }

    init(_ file: File, path: String?) throws { try self.init(file, try file.info(), path: path, listed: nil) }

    private init(_ file: File, _ info: FileInfo, path: String?, listed: Entry?) throws {
        self.path = info.kind == .regular ? path : nil
        stamp = FileStamp(info)
        wasListed = listed != nil
        entry = (listed ?? self.path.flatMap(Entry.init(path:)))?.stamped(info)
        let stored = try Spool.take(file)
        let compression = self.path == nil ? nil : Compression(start: try stored.prefix(Compression.markSize))
        bytes = try compression?.unpack(file) ?? stored
    }

    /// False once other mail has been saved over it or added to it.
    fileprivate func isStill(at path: String) -> Bool {
        FileInfo(path).map { stamp.hasSameContents(as: FileStamp($0)) } ?? false
    }
}

extension Account {
    /// `argument` is a path, a name from `list`, or nil or "-" for standard input.
    public func locate(_ argument: String?) throws -> MailFile { try locate(all: [argument ?? "-"])[0] }

    /// `locate` for each, with one listing for all.
    public func locate(all arguments: [String]) throws -> [MailFile] {
        var names: MessageNames?
        return try arguments.map { argument in
            if let file = try file(at: argument) { return file }
            let known = try names ?? MessageNames(try survey(), wanted: Set(arguments))
            names = known
            return try MailFile(try known.entry(named: argument))
        }
    }

    private func file(at argument: String) throws -> MailFile? {
        if argument == "-" { return try MailFile(.standardInput, path: nil) }
        // The second is the same path as JSON spells it, if it is not UTF-8.
        for path in [argument, argument.systemBytes.text].distinct {
            if try Files.isPresent(path) { return try MailFile(try File(reading: path), path: Files.resolved(path)) }
            if let moved = Entry(path: path).flatMap(follow) { return try MailFile(moved) }
        }
        return nil
    }

    /// The file's path now. Nil if it has gone or changed.
    func path(of file: MailFile) throws -> String? {
        guard let original = file.path else { return try path(holding: file.bytes) }
        guard let entry = file.entry else { return file.isStill(at: original) ? original : nil }
        let current = file.wasListed ? entry.refreshed() : follow(entry)
        return current.flatMap { $0.isUnchanged ? $0.path : nil }
    }

    private func follow(_ entry: Entry) -> Entry? {
        Files.isInside(entry.folder.path, maildir.path)
            ? finder.follow(entry) : finder.follow(entry) ?? entry.refreshed()
    }

    /// A mail reader pipes a message without its name, so that is found by its bytes.
    private func path(holding bytes: Blob) throws -> String? {
        for entry in try survey().entries where FileInfo(entry.path)?.size == bytes.count {
            guard let other = try? MailFile(entry), other.bytes.count == bytes.count else { continue }
            let isSame = try stride(from: 0, to: bytes.count, by: streamChunkSize).allSatisfy {
                try other.bytes.slice(from: $0).prefix(streamChunkSize) == bytes.slice(from: $0).prefix(streamChunkSize)
            }
            if isSame { return other.path }
        }
        return nil
    }
}

/// The messages that go by the names which a person typed.
private struct MessageNames {
    private var matches: [String: [Entry]] = [:]
    private let skipped: [Failure]

    init(_ survey: Survey, wanted: Set<String>) {
        skipped = survey.skipped
        let stems = Set(wanted.map { MessageIdentity(fileName: $0, inode: 0).stem })
        for entry in survey.entries {
            let identity = entry.identity
            guard stems.contains(identity.stem) || wanted.contains(identity.shortName) else { continue }
            for name in [identity.shortName, identity.stem, entry.name, entry.fileName].distinct {
                matches[name, default: []].append(entry)
            }
        }
    }

    /// Never a guess: short names can collide, and two folders can hold one name.
    func entry(named name: String) throws -> Entry {
        let all = matches[name, default: []]
        let exact = all.filter { [$0.name, $0.fileName, $0.handle].contains(name) }
        let found = exact.isEmpty ? all : exact
        guard found.count <= 1 else {
            throw Failure(
                .usage, "\(found.count) messages go by '\(name)'", hint: "give one's path, such as \(found[0].path)")
        }
        if let entry = found.first { return entry }
        throw Failure(skipped: skipped)
            ?? Failure(.noSuchFile, "there is no file or message '\(name)'", hint: "'mayfly list' shows the names")
    }
}
