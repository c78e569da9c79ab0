import Maildir
import Platform

/// A message as the user named it.
public struct MailFile {
    public let bytes: Blob
    /// Nil if it came through a pipe.
    public let path: String?
    /// The file as it was when it was read.
    private let info: FileInfo

    init(_ entry: Entry) throws {
        let file = try File(withoutWaiting: entry.path)
        guard try file.info().kind == .regular else {
            throw Failure(.badInput, "\(entry.path) is not a regular file", hint: "move it out of the maildir")
        }
        try self.init(file, path: entry.path)
    }

    fileprivate init(_ file: File, path: String?) throws {
        info = try file.info()
        self.path = info.kind == .regular ? path : nil
        bytes = try Spool.take(file)
    }

    /// False once other mail has been saved over it or added to it.
    fileprivate func isStill(at path: String) -> Bool {
        guard let now = FileInfo(path) else { return false }
        return now.isSameFile(as: info) && now.size == info.size && now.modifiedNanoseconds == info.modifiedNanoseconds
    }
}

extension Entry {
    /// A short name for people to type: FNV-1a of the name, which stays when the flags change.
    public var handle: String {
        stem.utf8.reduce(0x811C_9DC5 as UInt32) { ($0 ^ UInt32($1)) &* 0x0100_0193 }.bigEndianBytes.hex
    }
}

extension Account {
    /// `argument` is a path, a name from `list`, or nil or "-" for standard input.
    public func locate(_ argument: String?) throws -> MailFile {
        guard let argument, argument != "-" else { return try MailFile(.standardInput, path: nil) }
        if try Files.isPresent(argument) {
            return try MailFile(try File(reading: argument), path: Files.resolved(argument))
        }
        if let moved = Entry(path: argument)?.refreshed() { return try MailFile(moved) }
        let matches = try entries().filter {
            $0.name == argument || $0.fileName == argument || (argument.utf8.count == 8 && $0.handle == argument)
        }
        guard matches.count <= 1 else {
            throw Failure(
                .usage, "\(matches.count) messages go by '\(argument)'",
                hint: "give one's path, such as \(matches[0].path)")
        }
        guard let entry = matches.first else {
            throw Failure(
                .noSuchFile, "there is no file or message '\(argument)'", hint: "'mayfly list' shows the names")
        }
        return try MailFile(entry)
    }

    /// The file's path. A mail reader pipes a message without its name, so that is found by its bytes.
    func path(of file: MailFile) throws -> String? {
        if let path = file.path.map({ Entry(path: $0)?.refreshed()?.path ?? $0 }) {
            return file.isStill(at: path) ? path : nil
        }
        return try entries().first { entry in
            guard FileInfo(entry.path)?.size == file.bytes.count, let other = try? MailFile(entry).bytes else {
                return false
            }
            return try stride(from: 0, to: other.count, by: streamChunkSize).allSatisfy {
                try other.slice(from: $0).prefix(streamChunkSize) == file.bytes.slice(from: $0).prefix(streamChunkSize)
            }
        }?.path
    }
}

extension Session {
    /// Opens each entry, on all cores, and keeps what `transform` makes of it. A message that has gone meanwhile is
    /// passed over.
    func scan<Output>(
        _ entries: [Entry], for purpose: Opener.Purpose, _ transform: @escaping (Entry, OpenedMail) throws -> Output?
    ) -> (found: [Output], failures: [Failure]) {
        let opener = Opener(session: self, purpose: purpose)
        var (found, failures) = ([Output](), [Failure]())
        let results = entries.parallelMap { listed -> Output? in
            do {
                return try transform(listed, try opener.open(try MailFile(listed).bytes))
            } catch let failure as Failure where failure.isMissingFile {
                return try listed.refreshed().flatMap { try transform($0, try opener.open(try MailFile($0).bytes)) }
            }
        }
        for result in results {
            switch result {
            case .success(let output): found += output.map { [$0] } ?? []
            case .failure(let failure): failures.append(failure)
            }
        }
        return (found, failures)
    }

    /// `scan` over the whole maildir, for callers that are about to destroy something and must not miss a message.
    func scanAll<Output>(for purpose: Opener.Purpose, _ transform: @escaping (Entry, OpenedMail) throws -> Output?)
        throws -> [Output]
    {
        let (found, failures) = scan(try account.entries(), for: purpose, transform)
        if let failure = failures.first(where: { $0.code != .badInput }) { throw failure }
        return found
    }
}
