import Maildir
import Model
import Octets
import Platform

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
            if let file = try file(at: argument) { return file }
            let known = try names ?? MessageNames(try Survey(maildir), wanted: Set(arguments))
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
        for entry in try Survey(maildir).entries where FileInfo(entry.path)?.size == bytes.count {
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
