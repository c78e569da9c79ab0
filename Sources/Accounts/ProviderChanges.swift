import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Sync

/// The changes that are made at the provider at once, and so need the network.
extension Syncing {
    public func makeFolder(_ typed: String) throws {
        let folders = try Folders(profile.maildir)
        let folder = try folders.find(typed) ?? folders.place(for: typed)
        guard let provider = profile.provider(of: folder) else { return try folder.create() }
        try inStep(provider) { try $0.makeFolder(folder) }
    }

    public func renameFolder(_ typed: String, to name: String) throws {
        let folders = try Folders(profile.maildir)
        let old = try changeable(typed, among: folders)
        let new = try folders.place(for: name, beside: old)
        let moves = old.withFoldersBelow(among: folders.all, renamedTo: new)
        guard old.accountTree == new.accountTree, !moves.contains(where: { Files.exists($0.new.path) }) else {
            throw Failure(
                .usage, "'\(name)' is taken, or in another account; nothing was changed", hint: "choose another name")
        }
        guard let provider = profile.provider(of: old) else { return try Maildir.move(moves) }
        try inStep(provider) { try $0.renameFolder(old, to: new) }
    }

    public func removeFolder(_ typed: String) throws {
        let folder = try changeable(typed, among: try Folders(profile.maildir))
        let holdsMail = Failure(
            .usage, "'\(typed)' is not empty; nothing was changed", hint: "move or shred its mail first")
        guard try folder.entries().isEmpty else { throw holdsMail }
        if let provider = profile.provider(of: folder) { try inStep(provider) { try $0.removeFolder(folder) } }
        guard try folder.removeIfEmpty() else { throw holdsMail }
    }

    private func changeable(_ typed: String, among folders: Folders) throws -> Maildir {
        let folder = try folders.existing(typed)
        guard folder != profile.maildir, folder.name(in: profile.maildir).steps.last != "INBOX" else {
            throw Failure(
                .usage, "an inbox cannot be renamed or removed",
                hint: "'mayfly account remove' ends the syncing of an account")
        }
        return folder
    }

    /// Gives mail to another account's provider as the first one had it, so that what came encrypted stays so.
    /// Each original is deleted only once its copy has been fetched back and found the same.
    public func moveAcross(_ entries: [Entry], to target: (Maildir) -> Maildir) throws {
        for (folder, entries) in Dictionary(grouping: entries, by: { target($0.folder) }) {
            guard let provider = profile.provider(of: folder) else {
                throw Failure(.usage, "\(folder.path) is in no account", hint: "'mayfly export' copies mail out")
            }
            try inStep(provider) { sync in
                for entry in entries {
                    let file = try MailFile(entry)
                    let envelope = try EnvelopeSearch(parsing: file.bytes).envelopes.first
                    guard
                        let opened = try? envelope.flatMap({
                            try vault()?.envelopes.openIntoSpool(try $0.part.source())
                        }), opened.marks.contains(.seenByProvider)
                    else {
                        throw Failure(
                            .badInput, "\(entry.handle) is not as its provider has it, so it stays in its account",
                            hint: "forward it instead")
                    }
                    guard
                        try sync.take(
                            opened.mail, into: folder, flags: entry.file.mailFlags, date: entry.arrival / 1_000_000)
                    else {
                        throw Failure(
                            .tryAgain,
                            "\(provider.name) does not have \(entry.handle) as it was given, so the original stays",
                            hint: "look at the copy, and shred one of them")
                    }
                    if let path = try profile.locator.path(of: file) { try Removal.shred(path) }
                }
            }
        }
    }

    /// Runs `change` after a sync, and before any other.
    private func inStep(_ provider: ProviderAccount, _ change: (AccountSync) throws -> Void) throws {
        let sync = try connect(provider)
        var report = Report(name: provider.name)
        try pass(sync, provider, isQuick: false, into: &report)
        profile.ui.tell(report.failures)
        let turn = try sync.state.takeTurn()
        try withExtendedLifetime(turn) { try change(sync) }
    }
}

/// Mail that has gone from the providers, and is kept out of sight.
public struct GoneMail {
    private let states: [SyncState]

    public init(_ profile: UserProfile) throws {
        states = try profile.providers.map { try SyncState(of: Maildir($0.maildir)) }
    }

    /// Counts the messages, with how many of them never expire.
    public func count() throws -> (all: Int, held: Int) {
        try states.map { try $0.goneCount() }.reduce((0, 0)) { ($0.0 + $1.all, $0.1 + $1.held) }
    }

    public func bringBack() throws -> Int {
        try states.map { state in try withExtendedLifetime(try state.takeTurn()) { try state.bringBackGone() } }.reduce(
            0, +)
    }
    public func destroy() throws {
        for state in states { try withExtendedLifetime(try state.takeTurn()) { try state.destroyGone() } }
    }
}
