import Octets
import Platform

/// A second process, in a session of its own, that wipes a view when its owner ends: even `kill -9` of the owner's
/// whole process group does not reach it. It holds no key.
public enum ViewCleaner {
    /// The hidden command that runs `main`.
    public static let command: String = "__guard"
    /// Where it holds the view's lock.
    static let folderDescriptor: Int32 = 3

    /// What the owner sends on the cleaner's standard input.
    enum Order {
        /// The program to end before wiping.
        case reader(Int32?)
        case linger(seconds: Int, file: String?)

        var line: String {
            switch self {
            case .reader(let id): "reader \(id ?? 0)\n"
            case .linger(let seconds, let file): "linger \(seconds) \(file ?? "")\n"
            }
        }

        init?(_ line: String) {
            let words = line.words
            guard words.count > 1, let number = Int(words[1]) else { return nil }
            self =
                words[0] == "linger"
                ? .linger(seconds: number, file: words.dropFirst(2).first)
                : .reader(number > 1 ? Int32(exactly: number) : nil)
        }
    }

    /// A program that opens a file twice, first to see its type, gets this long between the two.
    private static let graceMilliseconds = 500

    /// `arguments` are the view's path and the command to run afterwards, if any.
    public static func main(_ arguments: [String]) throws {
        // Only a real owner can hand over the folder itself, so no typo wipes another.
        guard let path = arguments.first, let held = FileInfo("/proc/self/fd/\(folderDescriptor)"), held.kind == .folder
        else { throw Failure(.usage, "\(command) is for mayfly's own use", hint: "see 'mayfly help'") }
        let isThere = { FileInfo(path, followingLinks: false)?.isSameFile(as: held) ?? false }
        var reader: Int32?
        while let orders = try? File.standardInput.next() {
            for order in orders.text.lines.compactMap(Order.init) {
                switch order {
                case .reader(let id): reader = id
                case .linger(let seconds, let file): linger(seconds, untilRead: file.map { "\(path)/\($0)" }, isThere)
                }
            }
        }
        if let reader { ProcessTable.end(reader) }
        if isThere() { try Shredder.wipe(path) }
        if arguments.count > 1 {
            try Subprocess(Array(arguments.dropFirst()), descriptors: try Subprocess.silence()).wait()
        }
    }

    private static func linger(_ seconds: Int, untilRead file: String?, _ isThere: () -> Bool) {
        // Without inotify, the time limit still holds.
        let watcher = file.flatMap { file in
            let watcher = try? FolderWatcher()
            try? watcher?.watch(file, for: [.opened, .read, .closed])
            return watcher
        }
        guard (try? File.standardInput.write("\n")) != nil else { return }
        // The deadline goes by the wall clock, which keeps running while the machine sleeps.
        let deadline = Clock.milliseconds + seconds * 1000
        var readAt: Int?
        var wasRead = false
        while isThere(), !ThisProcess.isAskedToEnd,
            Clock.milliseconds < min(deadline, readAt.map { $0 + graceMilliseconds } ?? deadline)
        {
            guard let events = try? watcher?.wait(milliseconds: 100) else {
                Clock.sleep(milliseconds: 250)
                continue
            }
            for event in events {
                wasRead = wasRead || event.contains(.read)
                readAt = wasRead && !event.isDisjoint(with: .closed) ? Clock.milliseconds : nil
            }
        }
    }
}
