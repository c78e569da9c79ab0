import Keys
import Mailstore
import Model
import Octets
import Platform
import Send
import Sync

/// Notices a maildir that has come from a backup or another machine, whose deletions and outbox may have been carried
/// out already, or been thought better of. A counter is kept both in the maildir and outside it.
public struct RestoreCheck {
    public static let waiting = Failure(
        .tryAgain, "the maildir is restored or copied, so its deletions and its outbox wait",
        hint: "run 'mayfly sync' on a terminal, which asks about them")
    private static let note = "counter"

    private let profile: UserProfile
    private let provider: ProviderAccount
    private let state: SyncState

    public init(_ profile: UserProfile, _ provider: ProviderAccount, _ state: SyncState) {
        (self.profile, self.provider, self.state) = (profile, provider, state)
    }

    /// Counts before anything is carried out, so that every copy from before then is behind.
    func mayAct() throws -> Bool {
        let isOwn = try isOwn()
        let hasWork = try state.deletionCount() > 0 || !unsent.isEmpty
        if isOwn == hasWork { try advance() }
        return isOwn || !hasWork
    }

    public func ask() throws {
        guard try !isOwn(), case let count = try state.deletionCount(), count > 0 || !unsent.isEmpty else { return }
        let question =
            "The maildir of \(provider.name) is restored or copied. Delete \(count.counting("message")) at the provider, and send \(unsent.count) from its outbox?"
        if try !profile.ui.agrees(question) {
            guard profile.ui.isPresent else { return }
            try state.cancelDeletions()
            for item in unsent { _ = try Outbox(profile, provider).mark(item, .doubtful) }
        }
        try advance()
    }

    public func advance() throws {
        let next = max(try state.note(Self.note) ?? 0, try outside() ?? 0) + 1
        try state.setNote(Self.note, to: next)
        try Files.makeFolder(profile.locations.state)
        try Files.write("\(next)\n".bytes, to: try file(), replacing: true)
    }

    private var unsent: [Outbox.Item] { Outbox.items(of: provider).filter { $0.state == .waiting } }

    /// A kill between the two writes leaves the one outside behind.
    private func isOwn() throws -> Bool {
        guard let outside = try outside(), try !profile.lockedVault().isFromElsewhere else { return false }
        return outside <= (try state.note(Self.note) ?? 0)
    }

    private func outside() throws -> Int? {
        (try? Files.read(try file())).flatMap { Int32($0.text.trimmed) }.map(Int.init)
    }
    private func file() throws -> String { profile.locations.syncCounter(of: try state.id()) }
}
