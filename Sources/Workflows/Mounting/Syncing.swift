import Fuse
import Keys
import Maildir
import Octets
import Platform
import View

/// One run of a sync tool on the maildir.
public struct Syncing {
    private let account: Account
    private let command: String
    private let record: SyncRecord
    private let view: View
    private let mountPoint: MountPoint
    /// Locks do not reach from one mount to another, so syncs and bridges take turns.
    private let turn: File
    private let waiting: [String]

    /// - Parameter command: with "{}" for the maildir.
    public init(_ account: Account, command: String) throws {
        self.account = account
        self.command = command
        _ = try account.lockedVault()
        let maildir = account.maildir
        // Its layout is the tool's to choose.
        try Files.makeFolder(maildir.path)
        let view = try View.forMount()
        self.view = view
        mountPoint = try MountPoint(for: maildir, command: command, sparesDaemons: true) { view }
        turn = try File(folder: maildir.path)
        if !turn.tryLock() {
            account.person.tell("waiting for another sync or bridge of \(maildir.path) to end")
            try turn.lock()
        }
        record = SyncRecord(maildir)
        let findings = try record.guardFolders(againstOfflineimap: command.contains("offlineimap"))
        waiting = findings.waiting
        if findings.strangeCount > 0, !findings.wasUnguarded, account.person.isPresent {
            let mail = findings.strangeCount.counting("message")
            try account.person.mustAgree(
                "\(mail) here did not come through a sync, and may go to the server sealed. Go on?")
        }
        guard findings.wasUnguarded else { return }
        account.person.tell(
            "mail that was synced without mayfly is still in plaintext; "
                + "'mayfly bridge --for-sync \(maildir.path.shellQuoted)' seals it")
    }

    /// Returns the tool's status.
    /// - Parameter vault: nil while it is locked. It then throws, before the tool starts, if a move is waiting.
    public func run(with vault: Vault?) throws -> Int32 {
        guard vault != nil || (waiting.isEmpty && !record.hasUnfinishedMove) else {
            account.person.tell("mail that was moved or sent here is waiting to go up, and only the vault can open it")
            throw Failure(.locked, "the vault is locked; nothing was synced", hint: "run 'mayfly unlock'")
        }
        if !waiting.isEmpty { try record.noteMove() }
        let startedAt = Clock.microseconds
        let keys = LastingVault(account, vault)
        let lens = try SyncLens(account, keys)
        try waiting.forEach(lens.requireServable)
        let system = MountedMaildir(account.maildir, lens)
        var tool = ReaderRun(ReaderEnvironment.arguments(filling: command, with: mountPoint.mount.path), in: view)
        tool.isSyncTool = true
        tool.inheritance = account.locations.home.map { ["MAYFLY_HOME": $0] } ?? [:]
        // So that it lets go of the keys once the vault is locked.
        let status = try mountPoint.run(tool, on: system) { _ = try? keys.recent() }
        account.person.tell(system.failures)
        if let refused = system.failures.first {
            // The tool may have given a UID to a message that it could not send, which no later listing would show.
            try? record.noteMove()
            // mbsync reports success all the same, and a timer must not.
            if status == 0 {
                throw Failure(
                    refused.kind == .locked ? .locked : .tryAgain, "not all mail was synced", hint: refused.hint)
            }
        }
        guard status == 0 else { return status }
        guard system.wasUsed else {
            account.person.tell(
                "the command did not use \(account.maildir.path); mail that it keeps elsewhere is not sealed")
            return status
        }
        // Without the note, a locked vault only refuses more often.
        try? record.noteSuccess(startedAt: startedAt)
        return status
    }
}
