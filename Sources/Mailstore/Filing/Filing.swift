import Maildir
import Model
import Octets
import Platform
import Sync

/// Moves and flags messages. It opens none, so it needs no vault, and it does all that is asked or nothing.
public enum Filing {
    /// What became of one message.
    public struct Change: Sendable {
        public let before: Entry
        public let after: Entry

        public var isNothing: Bool { before.file == after.file }
    }

    /// - Parameter destination: where the mail of a folder goes.
    public static func move(_ entries: [Entry], to destination: (Maildir) -> Maildir) throws -> [Change] {
        guard try leavingAccount(entries, for: destination).isEmpty else {
            throw Failure(
                .usage, "only 'mayfly move' takes mail to another account; nothing was changed",
                hint: "run it in a shell")
        }
        let others = Dictionary(grouping: try Entry.otherNames(of: entries), by: \.place)
        return try change(entries) { entry in
            let folder = destination(entry.folder)
            guard entry.folder != folder else { return entry }
            // One that a reader has marked deleted is to be kept after all.
            let kept = try set([Entry.trashedFlag: false], on: entry)
            guard let there = others[MessagePlace(folder: folder.path, identity: entry.identity)]?.first?.refreshed()
            else { return try kept.move(to: folder) }
            try SyncState.orderDeletion(of: [kept])
            try Files.remove(kept.path)
            return there
        }
    }

    /// Returns those that are a provider's mail, and would go to a folder that is not that provider's.
    public static func leavingAccount(_ entries: [Entry], for destination: (Maildir) -> Maildir) throws -> [Entry] {
        let crossing = Set(entries.map(\.folder)).filter { $0.accountTree != destination($0).accountTree }
        return try entries.filter { try crossing.contains($0.folder) && SyncState.isAtProvider($0) }
    }

    /// - Parameter flags: whether each is to be set.
    public static func mark(_ entries: [Entry], _ flags: [Character: Bool]) throws -> [Change] {
        try change(entries) { try set(flags, on: $0) }
    }

    /// Takes back these changes and no others. Messages that have gone meanwhile are passed over.
    public static func undo(_ changes: [Change]) throws -> [Change] {
        try changes.compactMap { change in
            guard let current = change.after.refreshed() else { return nil }
            let isMoved = change.before.folder != change.after.folder && current.folder != change.before.folder
            let returned = isMoved ? try current.move(to: change.before.folder) : current
            let changed = Set(change.before.flags).symmetricDifference(change.after.flags)
            let flags = Dictionary(uniqueKeysWithValues: changed.map { ($0, change.before.hasFlag($0)) })
            return Change(before: current, after: try set(flags, on: returned))
        }
    }

    private static func set(_ flags: [Character: Bool], on entry: Entry) throws -> Entry {
        guard flags.contains(where: { entry.hasFlag($0.key) != $0.value }) else { return entry }
        let kept = entry.flags.filter { flags[$0] == nil }
        return try entry.setFlags(kept + flags.filter(\.value).keys)
    }

    private static func change(_ entries: [Entry], by step: (Entry) throws -> Entry) throws -> [Change] {
        var changes: [Change] = []
        do {
            for entry in entries { changes.append(try change(entry, by: step)) }
            return changes
        } catch {
            let failure = Failure(error)
            let isUndone = (try? undo(changes)) != nil
            throw failure.saying("\(failure.what); \(isUndone ? "nothing was changed" : "only some were changed")")
        }
    }

    /// Follows a message that a sync tool renames meanwhile.
    private static func change(_ entry: Entry, by step: (Entry) throws -> Entry) throws -> Change {
        var current = entry
        while true {
            guard let found = current.refreshed() else {
                throw Failure(.noSuchFile, "the message \(entry.handle) has gone", hint: "list the mail again")
            }
            current = found
            do { return Change(before: current, after: try step(current)) } catch let failure as Failure
                where failure.isMissingFile && !Files.exists(current.path)
            {}
        }
    }
}
