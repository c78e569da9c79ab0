import Keys
import Maildir
import Mailstore
import Octets
import Platform
import Send

/// A `sync` beside the inbox, in a process of its own, so that no server can hold up a key.
public final class BackgroundSync {
    /// The exit status of a `sync` that could not reach a server.
    private static let offlineStatus: Int32 = 68

    private let profile: UserProfile
    private var running: (process: Subprocess, errors: File)?
    private var said = Bytes()
    private var isAskedAgain = false
    private var lastStatus: Int32 = 0

    init(_ profile: UserProfile) { self.profile = profile }

    public var hasAccounts: Bool { !profile.providers.isEmpty }

    /// The state of syncing, for the status line.
    public var facts: [String] {
        let waiting = profile.providers.flatMap(Outbox.items).count
        let state =
            running != nil
            ? "fetching" : lastStatus == Self.offlineStatus ? "offline" : lastStatus != 0 ? "sync failed" : nil
        return [state, waiting > 0 ? "\(waiting) in the outbox" : nil].compactMap { $0 }
    }

    /// One that is running may be past what has changed since, so another follows it.
    public func start() throws {
        guard hasAccounts else { return }
        guard running == nil else {
            isAskedAgain = true
            return
        }
        let pipe = try File.pipe()
        running = (try launch(errors: pipe.writing), pipe.reading)
    }

    /// Leaves one running that nobody waits for, so that what was filed reaches the provider.
    public func startLast() {
        if hasAccounts { _ = try? launch(errors: nil) }
    }

    /// Tells the user what one that has ended had to say.
    public func check() throws {
        guard let (process, errors) = running else { return }
        while errors.isReadable(withinMilliseconds: 0), let chunk = try errors.next() {
            said = (said + chunk).suffix(4096)
        }
        guard let status = try process.wait(milliseconds: 0) else { return }
        if let first = said.text.lines.first(where: { $0.hasPrefix("mayfly: ") }) {
            profile.ui.tell(String(first.dropFirst("mayfly: ".count)))
        }
        (running, said, lastStatus) = (nil, [], status)
        guard isAskedAgain else { return }
        isAskedAgain = false
        try start()
    }

    private func launch(errors: File?) throws -> Subprocess {
        let options = ["--maildir", profile.maildir.path] + (profile.locations.home.map { ["--home", $0] } ?? [])
        var descriptors = try Subprocess.silence()
        descriptors[2] = errors ?? descriptors[2]
        return try Subprocess([ThisProcess.executable, "sync"] + options, descriptors: descriptors, detached: true)
    }
}
