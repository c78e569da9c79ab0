import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Settings
import Sync

/// What `sync --watch` does.
extension Syncing {
    /// How often the other folders are looked at. It also shows a connection that has died in silence.
    private static let fullPassMilliseconds = 60_000
    private static let longestPauseMilliseconds = 30_000
    /// Providers lock an account whose password is tried too often.
    private static let pauseAfterRefusedLogin = 15 * 60_000

    /// Keeps each account in step until the process ends.
    /// - Parameter restart: called once the accounts' settings have changed.
    public func watch(_ providers: [ProviderAccount], restart: @escaping () -> Void) {
        Self.forEach(providers) {
            while true {
                Clock.sleep(milliseconds: 2000)
                if let now = try? Settings(path: profile.locations.settingsFile).accounts,
                    now != profile.settings.accounts
                {
                    restart()
                }
            }
        } _: { provider in
            var told: [String] = []
            var pause = 0
            // A fault that lasts is told once.
            func tell(_ failures: [Failure], replacing: Bool) {
                for failure in failures where !told.contains(failure.what) {
                    profile.ui.tell("\(provider.name): \(failure.what); \(failure.hint)")
                }
                told = (replacing ? [] : told) + failures.map(\.what).filter { replacing || !told.contains($0) }
            }
            while true {
                var hasReachedLogin = false
                let ending = Result {
                    try stayConnected(to: provider, hasReachedLogin: &hasReachedLogin) { report, isQuick in
                        tell(report.failures, replacing: !isQuick)
                        pause = 0
                    }
                }
                guard let failure = ending.failure else { continue }
                tell([failure], replacing: true)
                pause = min(max(2 * pause, 500), Self.longestPauseMilliseconds)
                Clock.sleep(
                    milliseconds: hasReachedLogin && failure.kind == .notSetUp ? Self.pauseAfterRefusedLogin : pause)
            }
        }
    }

    private func stayConnected(
        to provider: ProviderAccount, hasReachedLogin: inout Bool, each: (Report, _ isQuick: Bool) -> Void
    ) throws {
        let sync = try connect(provider) { hasReachedLogin = true }
        hasReachedLogin = false
        let watcher = try MaildirWatcher(sync.state.tree)
        var fullPassAt = 0
        while true {
            let isQuick = Clock.uptimeMilliseconds < fullPassAt
            var report = Report(name: provider.name)
            try pass(sync, provider, isQuick: isQuick, into: &report)
            each(report, isQuick)
            if !isQuick { fullPassAt = Clock.uptimeMilliseconds + Self.fullPassMilliseconds }
            _ = try sync.awaitNews {
                try watcher.hasChanged(withinMilliseconds: 0) || Clock.uptimeMilliseconds >= fullPassAt
            }
        }
    }
}
