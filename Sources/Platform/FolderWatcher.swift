import Glibc
import Octets

/// inotify(7).
public final class FolderWatcher {
    public struct Events: OptionSet, Sendable {
        public let rawValue: UInt32
        public init(rawValue: UInt32) { self.rawValue = rawValue }

        public static let opened = Events(rawValue: UInt32(IN_OPEN))
        public static let read = Events(rawValue: UInt32(IN_ACCESS))
        public static let closed = Events(rawValue: UInt32(IN_CLOSE_NOWRITE | IN_CLOSE_WRITE))
        public static let written = Events(rawValue: UInt32(IN_CLOSE_WRITE))
        public static let appeared = Events(rawValue: UInt32(IN_CREATE | IN_MOVED_TO))
        public static let movedAway = Events(rawValue: UInt32(IN_MOVED_FROM))
        public static let namesChanged = Events(rawValue: UInt32(IN_CREATE | IN_DELETE | IN_MOVED_TO | IN_MOVED_FROM))
        public static let itselfMoved = Events(rawValue: UInt32(IN_MOVE_SELF))
        /// `ofFolder` is set beside another event whose subject is a folder.
        public static let ofFolder = Events(rawValue: UInt32(IN_ISDIR))
    }

    public struct Change: Sendable {
        public let events: Events
        /// The path that is watched. Nil if events were lost.
        public let path: String?
        /// The name in it that changed, if it is a folder.
        public let name: String
    }

    private let queue: File
    private var paths: [Int32: String] = [:]

    public init() throws {
        let descriptor = try systemCall("watch for changes") { inotify_init1(Int32(IN_CLOEXEC)) }
        queue = File(descriptor: descriptor, name: "inotify")
    }

    public func watch(_ path: String, for events: Events) throws {
        let number = try systemCall("watch \(path)") {
            inotify_add_watch(queue.descriptor, path.system, events.rawValue)
        }
        paths[number] = path
    }

    /// What has happened, in order; empty if nothing does in time. An overflow counts as an event.
    public func wait(milliseconds: Int) throws -> [Events] { try changes(milliseconds: milliseconds).map(\.events) }

    /// `wait`, with where each event happened.
    public func changes(milliseconds: Int) throws -> [Change] {
        guard queue.isReadable(withinMilliseconds: milliseconds), let bytes = try queue.next() else { return [] }
        return bytes.withUnsafeBytes { raw in
            var changes: [Change] = []
            var offset = 0
            while offset + MemoryLayout<inotify_event>.size <= raw.count {
                let event = raw.loadUnaligned(fromByteOffset: offset, as: inotify_event.self)
                offset += MemoryLayout<inotify_event>.size
                let padded = raw.dropFirst(offset).prefix(Int(event.len))
                let name = String(systemBytes: Bytes(padded.prefix { $0 != 0 }))
                changes.append(Change(events: Events(rawValue: event.mask), path: paths[event.wd], name: name))
                offset += Int(event.len)
            }
            return changes
        }
    }
}
