import Keys
import Mail
import Maildir
import Model
import Network
import Octets
import Platform
internal import Store

/// Fetching the messages that a listing has shown.
extension AccountSync {
    /// Two syncs of the disk serve a batch, and each of its messages holds a descriptor or two.
    private static let batchSize = 200
    private static let batchBytes = 16 << 20
    /// After so many failures a message is tried last, and holds nothing else up.
    static let mostFailures = 3

    /// One thread at a time uses its content.
    private struct Arrival: @unchecked Sendable {
        let item: Provider.Item
        var content: Blob
        var digest = 0
        var sentIDs: [Int] = []
        var message = 0
        var flags: MailFlags = []
        var stem: String?
    }

    /// INBOX first, and in each folder the newest first. Returns whether it has stopped with more to come.
    /// - Parameter failures: how often those that it takes may have failed before.
    func download(
        from folders: [Folder], failures: ClosedRange<Int>, atMost limit: Int = .max, until deadline: Int = .max
    ) throws -> Bool {
        var left = limit
        for folder in folders {
            while let mailbox = try folder.mailbox.flatMap({ try state.mailboxes()[$0] }), !failed.contains(mailbox.id)
            {
                guard Clock.uptimeMilliseconds < deadline else { return true }
                let due = try dueUIDs(in: folder, failures: failures, count: min(left, Self.batchSize))
                if due.isEmpty { break }
                try guarding(mailbox) { try download(due, from: mailbox, into: folder) }
                left -= due.count
                fetchedCount += due.count
                progress(
                    fetchedCount,
                    fetchedCount
                        + (try state.number(
                            "SELECT count(*) FROM places WHERE \(SyncState.toFetch) AND failures < ?", Self.mostFailures
                        ) ?? 0))
                if left <= 0 { return true }
            }
        }
        return false
    }

    /// One that has failed goes by itself, since it may be what breaks the connection.
    private func dueUIDs(in folder: Folder, failures: ClosedRange<Int>, count: Int) throws -> [Int] {
        let condition = "FROM places WHERE folder = ? AND \(SyncState.toFetch)"
        if failures.contains(0) {
            let fresh = try state.rows(
                "SELECT uid \(condition) AND failures = 0 ORDER BY uid DESC LIMIT ?", folder.id, count
            ) { $0.integer(0) }
            if !fresh.isEmpty { return fresh }
        }
        let again = try state.rows(
            "SELECT id, uid \(condition) AND failures BETWEEN ? AND ? ORDER BY failures", folder.id,
            max(failures.lowerBound, 1), failures.upperBound
        ) { (id: $0.integer(0), uid: $0.integer(1)) }
        return again.first { retried.insert($0.id).inserted }.map { [$0.uid] } ?? []
    }

    private func download(_ uids: [Int], from mailbox: Mailbox, into folder: Folder) throws {
        try provider.require(mailbox)
        var left = Set(uids)
        var batch: [Arrival] = []
        var reason = "the server gave nothing for it"
        func flush() throws {
            defer { batch = [] }
            let faults = try store(batch, from: mailbox, into: folder)
            left.subtract(batch.map(\.item.uid).filter { faults[$0] == nil })
            reason = faults.values.first?.what ?? reason
        }
        do {
            left.subtract(try recognize(uids, in: mailbox, folder: folder))
            try provider.fetch(Array(left), "\(provider.descriptionItems) BODY.PEEK[]") { item in
                guard let content = item.content, left.contains(item.uid) else { return }
                batch.append(Arrival(item: item, content: content))
                if batch.reduce(0, { $0 + $1.content.count }) >= Self.batchBytes { try flush() }
            }
        } catch let refusal as IMAPSession.Refusal {
            reason = refusal.text
        } catch {
            // What has come whole need not come again.
            try? flush()
            try? noteFailure(of: left, in: mailbox, by: 1)
            throw error
        }
        try flush()
        guard !left.isEmpty else { return }
        try noteFailure(of: left, in: mailbox, by: uids.count == 1 ? Self.mostFailures : 1)
        // Most often it has just been moved, which the next listing shows.
        listed.remove(mailbox.id)
        unfetched[folder.id] = reason
    }

    private func noteFailure(of uids: Set<Int>, in mailbox: Mailbox, by count: Int) throws {
        try state.transaction {
            for uid in uids {
                try state.run(
                    "UPDATE places SET failures = failures + ? WHERE mailbox = ? AND uid = ?", count, mailbox.id, uid)
            }
        }
    }

    /// Tells those that need not be fetched: by the server's own ID, or as the result of our move.
    private func recognize(_ uids: [Int], in mailbox: Mailbox, folder: Folder) throws -> [Int] {
        let hints = try state.rows(
            "SELECT hint, date, stamp, message FROM places WHERE \(SyncState.unsettled) AND target = ? AND hint NOT NULL",
            folder.id
        ) {
            (uid: $0.integer(0), date: $0.optionalInteger(1), stamp: $0.optionalInteger(2), message: $0.integer(3))
        }
        guard provider.serverIDItem != nil || !hints.isEmpty else { return [] }
        let byUID = Dictionary(grouping: hints, by: \.uid)
        var items: [Provider.Item] = []
        try provider.fetch(uids, provider.descriptionItems) { if $0.messageIDFields != nil { items.append($0) } }
        return try state.transaction {
            try items.compactMap { item in
                let stamp = try state.identities.stamp(item.messageIDFields ?? [])
                let moved = byUID[item.uid]?.first { $0.stamp == stamp && ($0.date ?? item.date) == item.date }?.message
                let named = try item.serverID.map { try state.resolved(try state.identities.number(of: "server", $0)) }
                guard let message = moved ?? named, try hasFile(message) else { return nil }
                try assign(message, to: item, in: mailbox)
                return item.uid
            }
        }
    }

    private func hasFile(_ message: Int) throws -> Bool {
        try state.number("SELECT 1 FROM files WHERE message = ? LIMIT 1", message) != nil
    }

    private func assign(_ message: Int, to item: Provider.Item, in mailbox: Mailbox) throws {
        let stamp = try item.messageIDFields.map(state.identities.stamp)
        try state.run(
            "UPDATE places SET (message, date, stamp) = (?, ?, ?) WHERE mailbox = ? AND uid = ? AND message IS NULL",
            message, item.date, stamp, mailbox.id, item.uid)
        guard let id = item.serverID, message != SyncState.hidden else { return }
        try state.run("REPLACE INTO aliases VALUES (?, ?)", try state.identities.number(of: "server", id), message)
    }

    /// Each file is recorded before it appears, so that a kill leaves one to be fetched again and never a stranger.
    /// - Returns: by UID, why some could not be stored.
    private func store(_ fetched: [Arrival], from mailbox: Mailbox, into folder: Folder) throws -> [Int: Failure] {
        guard !fetched.isEmpty else { return [:] }
        let identities = state.identities
        var arrivals = try fetched.parallelMap { try Self.identified($0, by: identities) }.map { try $0.get() }
        try state.transaction { try decide(&arrivals, from: mailbox, into: folder) }
        let new = arrivals.filter { $0.stem != nil }
        let sealed = new.parallelMap { [sealing, maildir = folder.maildir] in
            try Self.seal($0, by: sealing, in: maildir, identities)
        }
        var faults: [Int: Failure] = [:]
        var written: [(arrival: Arrival, delivery: Delivery, status: Status)] = []
        try state.transaction {
            for (arrival, result) in zip(new, sealed) {
                // A full disk would fail them all, and is no fault of theirs.
                if let failure = result.failure, !failure.liesInInput { throw failure }
                faults[arrival.item.uid] = result.failure
                guard let (delivery, status, tag) = try? result.get() else { continue }
                written.append((arrival, delivery, status))
                try state.run("REPLACE INTO files VALUES (?, ?, ?)", delivery.entry.stem, arrival.message, tag)
            }
            for arrival in arrivals where faults[arrival.item.uid] == nil {
                try assign(arrival.message, to: arrival.item, in: mailbox)
            }
        }
        try Delivery.commit(written.map(\.delivery))
        try state.transaction {
            for (arrival, delivery, _) in written {
                let query = "SELECT 1 FROM places WHERE mailbox = ? AND uid = ? AND agreed NOT NULL"
                if try state.number(query, mailbox.id, arrival.item.uid) != nil {
                    unexplained.append(delivery.entry.handle)
                }
                try state.run(
                    "UPDATE places SET agreed = ? WHERE mailbox = ? AND uid = ? AND +folder = ?", arrival.flags,
                    mailbox.id, arrival.item.uid, folder.id)
            }
        }
        newCount += written.count
        if folder.name == RemoteFolders.inbox {
            written.filter { !$0.arrival.flags.contains(.seen) }.map(\.status).forEach(announce)
        }
        return faults
    }

    /// Which message each is, and the name of its file if it has none.
    private func decide(_ arrivals: inout [Arrival], from mailbox: Mailbox, into folder: Folder) throws {
        let isSent = try folder.maildir == sentFolder()
        var seen: Set<Int> = []
        for index in arrivals.indices {
            let (item, digest) = (arrivals[index].item, arrivals[index].digest)
            var message = try state.resolved(digest)
            // Elsewhere a Message-ID proves nothing.
            for id in arrivals[index].sentIDs where isSent && message == digest {
                guard let ours = try state.number("SELECT message FROM aliases WHERE alias = ?", id) else { continue }
                message = ours
                if ours != SyncState.hidden { try state.run("REPLACE INTO aliases VALUES (?, ?)", digest, ours) }
            }
            arrivals[index].message = message
            guard message != SyncState.hidden, try !hasFile(message), seen.insert(message).inserted else { continue }
            let flags = try state.number("SELECT flags FROM places WHERE mailbox = ? AND uid = ?", mailbox.id, item.uid)
            arrivals[index].flags = MailFlags(rawValue: flags ?? 0)
            // The UID orders those of one second.
            let arrival = min(max(item.date ?? Clock.now, 0), 9_999_999_999) * 1_000_000 + item.uid % 1_000_000
            let stem = try Delivery.Placement(arrival: arrival, token: message.bigEndianBytes).name
            // After a backup that took the files later than this record, the file may be there already.
            let isThere = try state.number("SELECT 1 FROM files WHERE stem = ?", stem) != nil
            if isThere {
                try state.run("UPDATE files SET message = ? WHERE stem = ?", message, stem)
            } else {
                arrivals[index].stem = stem
            }
        }
    }

    private static func identified(_ fetched: Arrival, by identities: Identities) throws -> Arrival {
        var arrival = fetched
        arrival.content = try fetched.content.withLineFeedsIfLossless()
        arrival.digest = try identities.message(arrival.content)
        let header = try HeaderBlock(arrival.content)
        // Some providers put an ID of their own on what is sent through them.
        let names = ["message-id", "x-google-original-message-id", "x-microsoft-original-message-id"]
        arrival.sentIDs = try names.compactMap { header.value($0) }.map { try identities.sent($0.text) }
        return arrival
    }

    private static func seal(_ arrival: Arrival, by sealing: any Sealing, in folder: Maildir, _ identities: Identities)
        throws -> (Delivery, Status, tag: Int)
    {
        let flags = arrival.flags.letters
        var placement = Delivery.Placement(
            fileName: (arrival.stem ?? "") + (flags.isEmpty ? "" : ":2,\(flags)"), isNew: flags.isEmpty, clash: .refuse)
        placement.modifiedNanoseconds = arrival.item.date.map { min(max($0, 0), 9_000_000_000) * 1_000_000_000 }
        let delivery = try Delivery(to: folder, placement)
        let status = try sealing.seal(arrival.content, to: delivery)
        try delivery.finishWriting()
        return (delivery, status, try identities.tag(of: try delivery.written()))
    }
}

extension Blob {
    /// Returns the mail with LF line ends, as a maildir has mail. One with any other CR or LF, as in a binary part,
    /// stays as it is.
    fileprivate func withLineFeedsIfLossless() throws -> Blob {
        var isLossless = true
        var awaitsLineFeed = false
        let converted = try Spool.holding { output in
            try copy(
                to: Consumer { chunk in
                    var lines = Bytes()
                    lines.reserveCapacity(chunk.count)
                    for line in chunk.lines {
                        let isEnded = line.last == ASCII.lineFeed
                        let text = line.dropLast(isEnded ? 1 : 0)
                        let endsInCR = text.last == ASCII.carriageReturn
                        let rest = text.dropLast(endsInCR ? 1 : 0)
                        let isPaired = awaitsLineFeed ? isEnded && text.isEmpty : endsInCR || !isEnded
                        isLossless = isLossless && isPaired && rest.find(ASCII.carriageReturn) == nil
                        awaitsLineFeed = endsInCR && !isEnded
                        lines += rest
                        if isEnded { lines.append(ASCII.lineFeed) }
                    }
                    try output.write(lines)
                })
        }
        return isLossless && !awaitsLineFeed ? converted : self
    }
}
