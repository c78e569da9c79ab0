import Maildir
import Mailstore
import Octets
import Platform
import Policy

extension Bridge {
    /// How often a bridge with nothing to do looks whether the vault has been locked.
    private static let idleMilliseconds = 1000

    /// Runs now and whenever the source changes, for ever. A fault is reported once, and waited out.
    public func watch(report: (Tally) -> Void) throws -> Never {
        let watcher = try MaildirWatcher(route.source)
        var isFirstRun = true
        var complaints: [String] = []
        var repeats = 0
        while true {
            let earlierComplaints = complaints
            let trouble: Retrying.Trouble
            do {
                try watcher.watchFolders()
                try requireReady()
                let tally = try run(notifying: !isFirstRun) { _, _ in }
                complaints = tally.failures.map { $0.path + $0.failure.what }
                let isNews = !complaints.isEmpty && complaints != earlierComplaints
                if isFirstRun || tally.sealed > 0 || isNews { report(tally) }
                isFirstRun = false
                trouble = complaints.isEmpty ? .none : .someMessages
            } catch {
                let failure = Failure(error)
                complaints = [failure.what]
                if complaints != earlierComplaints { profile.ui.tell("\(failure.what); waiting for that to pass") }
                trouble = failure.kind == .locked ? .locked : .everything
            }
            repeats = complaints == earlierComplaints ? repeats + 1 : 0
            wait(seconds: Retrying.seconds(after: trouble, repeats: repeats), orFor: watcher)
        }
    }

    private func wait(seconds: Int, orFor watcher: MaildirWatcher) {
        for _ in 0..<seconds * 1000 / Self.idleMilliseconds {
            guard let hasChanged = try? watcher.hasChanged(withinMilliseconds: Self.idleMilliseconds) else {
                // The next run reports it.
                return Clock.sleep(milliseconds: Self.idleMilliseconds)
            }
            if hasChanged || Result(catching: requireReady).failure != nil { return }
        }
    }
}
