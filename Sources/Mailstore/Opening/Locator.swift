import Mail
import Maildir
import Model
import Octets
import Platform
import View

/// Finds the file that an argument names, and follows it when it is renamed.
public struct Locator: Sendable {
    private let maildir: Maildir
    private let finder: MessageFinder

    init(_ maildir: Maildir) {
        self.maildir = maildir
        finder = MessageFinder(maildir)
    }

    /// `argument` is a path, a name from `list`, or nil or "-" for standard input.
    public func locate(_ argument: String?) throws -> MailFile { try locate(all: [argument ?? "-"])[0] }

    /// `locate` for each, with one listing for all.
    public func locate(all arguments: [String]) throws -> [MailFile] {
        var names: MessageNames?
        return try arguments.map { argument in
            if let file = try file(at: argument) { return try original(of: file) ?? file }
            let known = try names ?? MessageNames(in: maildir, wanted: arguments)
            names = known
            return try MailFile(try known.entry(named: argument))
        }
    }

    /// The messages of the maildir that these paths or names stand for. None is opened.
    public func entries(_ arguments: [String]) throws -> [Entry] {
        let tree = try FolderTree(maildir)
        var names: MessageNames?
        var folders: [String: Maildir] = [:]
        for folder in tree.folders { folders[Files.resolved(folder.path)] = folder }
        let found = try arguments.map { argument in
            guard argument.utf8.contains(UInt8(ascii: "/")) else {
                let known = try names ?? MessageNames(in: maildir, wanted: arguments)
                names = known
                return try known.entry(named: argument)
            }
            return try entry(at: argument, among: folders)
        }
        return found.distinct(by: \.path.systemBytes)
    }

    /// A file from elsewhere may be plaintext, and must come in through `deliver`.
    private func entry(at path: String, among folders: [String: Maildir]) throws -> Entry {
        let parent = Files.resolved(Files.parent(of: path))
        guard let folder = folders[Files.parent(of: parent)],
            let entry = Entry(in: folder, part: Files.name(of: parent), name: Files.name(of: path))
        else {
            throw Failure(
                Files.exists(path) ? .badInput : .noSuchFile, "\(path) is no message of \(maildir.path)",
                hint: "'mayfly list' shows the names, and 'mayfly deliver' takes mail in")
        }
        guard let current = finder.follow(entry), !Files.isFolder(current.path) else {
            throw MessageNames.missing(path)
        }
        return current
    }

    /// What a reader has from `mount` stands for the sealed message.
    private func original(of file: MailFile) throws -> MailFile? {
        guard file.path.map(ViewRoot.isMounted) ?? true else { return nil }
        let copy = try Message(file.bytes)
        guard let token = CopyToken(in: copy.header) else { return nil }
        return try token.findOriginal(of: copy, in: maildir)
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
    public func path(of file: MailFile) throws -> String? {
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
        for entry in try MaildirListing(maildir).entries where FileInfo(entry.path)?.size == bytes.count {
            guard let other = try? MailFile(entry), other.bytes.count == bytes.count else { continue }
            let isSame = try stride(from: 0, to: bytes.count, by: streamChunkSize).allSatisfy {
                try other.bytes.slice(from: $0).prefix(streamChunkSize) == bytes.slice(from: $0).prefix(streamChunkSize)
            }
            if isSame { return other.path }
        }
        return nil
    }
}

/// The messages that go by the names which a user typed.
private struct MessageNames {
    private var matches: [String: [Entry]] = [:]
    private let skipped: [Failure]

    init(in maildir: Maildir, wanted: [String]) throws {
        var numbers = NumberMap(capacity: 2 * wanted.count)
        for name in wanted {
            numbers.set(0, for: Int(MessageIdentity.shortNumber(fileName: name)))
            if let short = UInt32(name, radix: 16) { numbers.set(0, for: Int(short)) }
        }
        let listing = try MaildirListing(maildir) {
            numbers[Int(MessageIdentity.shortNumber(fileName: $0.name))] != nil
        }
        skipped = listing.skipped
        for entry in listing.entries {
            for name in [entry.handle, entry.stem, entry.name, entry.fileName].distinct {
                matches[name, default: []].append(entry)
            }
        }
    }

    static func missing(_ name: String) -> Failure {
        Failure(.noSuchFile, "there is no file or message '\(name)'", hint: "'mayfly list' shows the names")
    }

    /// The match is never a guess: short names can collide, and two folders can hold one name.
    func entry(named name: String) throws -> Entry {
        let all = matches[name, default: []]
        let exact = all.filter { [$0.name, $0.fileName, $0.handle].contains(name) }
        // A message that is in several folders goes by the one nearest the top, as INBOX is.
        let found = (exact.isEmpty ? all : exact).sorted { $0.folder.path < $1.folder.path }.distinct(by: \.identity)
        guard found.count <= 1 else {
            throw Failure(
                .usage, "\(found.count) messages go by '\(name)'", hint: "give one's path, such as \(found[0].path)")
        }
        if let entry = found.first { return entry }
        throw Failure(skipped: skipped) ?? Self.missing(name)
    }
}
