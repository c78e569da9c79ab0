import Glibc

/// inotify(7).
public final class FolderWatcher {
    public struct Events: OptionSet, Sendable {
        public let rawValue: UInt32
        public init(rawValue: UInt32) { self.rawValue = rawValue }

        public static let opened = Events(rawValue: UInt32(IN_OPEN))
        public static let read = Events(rawValue: UInt32(IN_ACCESS))
        public static let closed = Events(rawValue: UInt32(IN_CLOSE_NOWRITE | IN_CLOSE_WRITE))
        public static let written = Events(rawValue: UInt32(IN_CLOSE_WRITE))
        public static let namesChanged = Events(rawValue: UInt32(IN_CREATE | IN_DELETE | IN_MOVED_TO | IN_MOVED_FROM))
    }

    private let queue: File

    public init() throws {
        let descriptor = try systemCall("watch for changes") { inotify_init1(Int32(IN_CLOEXEC)) }
        queue = File(descriptor: descriptor, name: "inotify")
    }

    public func watch(_ path: String, for events: Events) throws {
        try systemCall("watch \(path)") { inotify_add_watch(queue.descriptor, path, events.rawValue) }
    }

    /// What has happened, in order; empty if nothing does in time. An overflow counts as an event.
    public func wait(milliseconds: Int) throws -> [Events] {
        guard queue.isReadable(withinMilliseconds: milliseconds), let bytes = try queue.next() else { return [] }
        return bytes.withUnsafeBytes { raw in
            var events: [Events] = []
            var offset = 0
            while offset + MemoryLayout<inotify_event>.size <= raw.count {
                let event = raw.loadUnaligned(fromByteOffset: offset, as: inotify_event.self)
                events.append(Events(rawValue: event.mask))
                offset += MemoryLayout<inotify_event>.size + Int(event.len)
            }
            return events
        }
    }
}
