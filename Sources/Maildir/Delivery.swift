import Model
import Octets
import Platform

/// A message on its way into a maildir: written in tmp, synced, then renamed. Dropped unfinished, it leaves nothing.
public final class Delivery: ByteSink {
    /// Where and under what name the message will appear.
    public struct Placement: Sendable {
        public var name: String
        /// With nil for `flags`, the message goes in new.
        public var flags: String?
        public var modifiedNanoseconds: Int?
        /// `isNew` is set for a name that another program has chosen, which `name` then holds with its flags.
        fileprivate var isNew: Bool?
        public var clash = Clash.refuse

        /// What becomes of a file that has the name already.
        public enum Clash: Sendable {
            case refuse, replace
            /// It must be there, and ends up at `displacedPath`.
            case exchange
        }

        public init(fileName: String, isNew: Bool, clash: Clash) {
            name = fileName
            self.isNew = isNew
            self.clash = clash
        }

        /// A name that sorts by `arrival` and is told from others by `token`, which is random if not given.
        public init(arrival: Int = Clock.microseconds, token: Bytes? = nil, flags: String? = nil) throws {
            let fraction = String(1_000_000 + arrival % 1_000_000).dropFirst()
            name = "\(arrival / 1_000_000).M\(fraction)R\((try token ?? Bytes.random(8)).hex).mayfly"
            self.flags = flags
        }

        /// With the arrival, flags and time of a message that it stands for.
        public init(like entry: Entry, token: Bytes? = nil) throws {
            let flags = entry.isNew && entry.flags.isEmpty ? nil : entry.flags
            try self.init(arrival: entry.arrival, token: token, flags: flags)
            modifiedNanoseconds = entry.stamp?.modifiedNanoseconds ?? FileInfo(entry.path)?.modifiedNanoseconds
        }
    }

    /// What it will be once committed.
    public let entry: Entry
    private let file: File
    private let writer: BufferedWriter
    private let modifiedNanoseconds: Int?
    private let clash: Placement.Clash

    public init(to maildir: Maildir, _ placement: Placement? = nil) throws {
        let placement = try placement ?? Placement()
        let fileName = placement.name + (placement.flags.map { ":2,\($0)" } ?? "")
        try maildir.create()
        let (file, inode) = try Self.makeLockedFile(in: maildir)
        self.file = file
        let isNew = placement.isNew ?? (placement.flags == nil)
        clash = placement.clash
        entry = Entry(MessageFile(folder: maildir, isNew: isNew, name: fileName, inode: inode))
        writer = BufferedWriter(file)
        modifiedNanoseconds = placement.modifiedNanoseconds
    }

    /// The lock tells `removeAbandoned` that the file has a living writer.
    private static func makeLockedFile(in maildir: Maildir) throws -> (file: File, inode: UInt64) {
        while true {
            let file = try File(creating: "\(maildir.path)/tmp/\(try Placement().name)")
            try file.lock()
            let info = try file.info()
            // Otherwise it was taken for abandoned in the moment before the lock.
            if info.linkCount > 0 { return (file, info.inode) }
        }
    }

    deinit { if !isPublished { try? Files.remove(file.name) } }

    /// Whether it has appeared under its name.
    public private(set) var isPublished = false

    /// Where the file is that it was exchanged with.
    public var displacedPath: String { file.name }

    public func write(_ chunk: Chunk) throws { try writer.write(chunk) }

    /// Hands everything to the kernel, so that a full disk shows now.
    public func finishWriting() throws {
        try writer.flush()
        if let modifiedNanoseconds { try file.setModified(nanoseconds: modifiedNanoseconds) }
    }

    /// What has been written, before it is published.
    public func written() throws -> Blob { try File(reading: file.name).blob() ?? Blob([]) }

    /// When this returns, the message survives a power cut.
    public func commit() throws {
        try finishWriting()
        try file.sync()
        try publish()
        do {
            try Files.syncFolder(Files.parent(of: entry.path))
        } catch {
            // The sender is told to try again, so this copy would become a duplicate.
            if clash == .refuse { try? Files.remove(entry.path) }
            throw error
        }
    }

    /// Commits many finished deliveries to one filesystem with two syncs in all. One whose name is taken is
    /// dropped: its name is derived from its source, so another process has delivered the same message. So is one
    /// that finds nothing to be exchanged with.
    public static func commit(_ deliveries: [Delivery]) throws {
        let files = try deliveries.map { (device: try $0.file.info().device, file: $0.file) }.distinct(by: \.device)
        for (_, file) in files { try file.syncFilesystem() }
        for delivery in deliveries {
            do { try delivery.publish() } catch let failure as Failure
                where delivery.clash == .exchange ? failure.isMissingFile : failure.isExistingFile
            {}
        }
        for (_, file) in files { try file.syncFilesystem() }
    }

    /// Makes the message appear, without syncing: enough on tmpfs.
    public func publish() throws {
        switch clash {
        case .refuse: try Files.move(file.name, to: entry.path)
        case .replace: try Files.replace(entry.path, with: file.name)
        case .exchange: try Files.exchange(file.name, with: entry.path)
        }
        isPublished = true
    }

    /// Removes what killed deliveries of ours have left in tmp, and nobody else's files.
    public static func removeAbandoned(in maildir: Maildir) throws {
        for folder in try maildir.folders() {
            for name in (try? Files.list("\(folder.path)/tmp")) ?? [] where name.hasSuffix(".mayfly") {
                let path = "\(folder.path)/tmp/\(name)"
                guard let file = try? File(withoutWaiting: path), file.tryLock() else { continue }
                try withExtendedLifetime(file) { try Files.remove(path) }
            }
        }
    }
}
