import Model
import Network
import Octets
internal import Store

/// Bringing the record of one mailbox up to date.
extension AccountSync {
    /// A mailbox that shows exactly one of these numbers of messages may have older ones that it does not show.
    private static let windowSizes: Set<Int> = [1000, 2000, 5000, 10_000]

    /// A UID, and the folder that it is in.
    private struct Key: Hashable {
        let uid: Int32
        let folder: Int32

        init(_ uid: Int, _ folder: Int) {
            (self.uid, self.folder) = (Int32(truncatingIfNeeded: uid), Int32(truncatingIfNeeded: folder))
        }

        var number: Int { Int(UInt32(bitPattern: uid)) }
    }

    private struct Listing {
        var flags: [Key: MailFlags] = [:]
        var uids: Set<Int> = []
        var isWhole = false
    }

    /// Returns whether a message has left it by another hand than ours. It throws unless the listing was whole.
    func list(_ mailbox: Mailbox) throws -> Bool {
        var status = try provider.open(mailbox.name)
        let isUnchanged = status == mailbox.status && status.modseq != 0 && status.next != 0
        guard !isUnchanged else { return false }
        let isSame = try mailbox.continues(as: status) && hasSameLatest(mailbox)
        let folders = try state.folders().filter { $0.mailbox == mailbox.id }
        var listing = Listing()
        let labelled = Dictionary(folders.compactMap { folder in folder.label.map { ($0, folder.id) } }) { first, _ in
            first
        }
        let take = { [status] (item: Provider.Item) in
            // What has come since the mailbox was opened is for the next listing.
            guard let flags = item.flags, status.next == 0 || item.uid < status.next else { return }
            let homes = item.labels.compactMap { labelled[$0] }
            listing.uids.insert(item.uid)
            for folder in homes.isEmpty ? [labelled[[]] ?? folders[0].id] : homes {
                listing.flags[Key(item.uid, folder)] = flags
            }
        }
        let mayListChanges =
            isSame && mailbox.status.modseq != 0 && status.modseq >= mailbox.status.modseq && status.next != 0
        if mayListChanges, status.count > 0 { try provider.listChanges(since: mailbox.status.modseq, each: take) }
        if !mayListChanges
            || mailbox.status.count + listing.uids.count(where: { $0 >= mailbox.status.next }) != status.count
        {
            listing = Listing(isWhole: true)
            try provider.listAll(count: status.count, each: take)
            guard listing.uids.count == status.count else { throw IMAPSession.Refusal("its listing does not add up") }
        }
        if status.next == 0 { status.modseq = 0 }
        return try state.transaction {
            if !isSame { try state.noteGone(where: "mailbox", is: mailbox.id) }
            let hasLost = try apply(listing, to: mailbox)
            if status != mailbox.status {
                try state.run(
                    "UPDATE mailboxes SET (validity, next, count, modseq) = (?, ?, ?, ?) WHERE id = ?", status.validity,
                    status.next, status.count, status.modseq, mailbox.id)
            }
            return hasLost || (!isSame && mailbox.status.validity != 0)
        }
    }

    /// Two mailboxes can share a UIDVALIDITY, and then take each other's names.
    private func hasSameLatest(_ mailbox: Mailbox) throws -> Bool {
        let query =
            "SELECT uid, date, stamp FROM places WHERE mailbox = ? AND uid NOT NULL AND stamp NOT NULL ORDER BY uid DESC LIMIT 3"
        let latest = try state.rows(query, mailbox.id) {
            Stamped(uid: $0.integer(0), date: $0.optionalInteger(1), stamp: $0.integer(2))
        }
        do { _ = try present(among: latest) } catch is Provider.Renumbered { return false }
        return true
    }

    struct Stamped {
        let uid: Int
        let date: Seconds?
        let stamp: Int?
    }

    /// The UIDs that the open mailbox still has. Throws `Renumbered` if one is another message now.
    func present(among known: [Stamped]) throws -> Set<Int> {
        var found: [Int: Provider.Item] = [:]
        try provider.fetch(known.map(\.uid).distinct, provider.descriptionItems) {
            if $0.messageIDFields != nil { found[$0.uid] = $0 }
        }
        for place in known {
            guard let item = found[place.uid], let stamp = place.stamp else { continue }
            guard try state.identities.stamp(item.messageIDFields ?? []) == stamp,
                place.date == nil || place.date == item.date
            else { throw Provider.Renumbered() }
        }
        return Set(found.keys)
    }

    private func apply(_ listing: Listing, to mailbox: Mailbox) throws -> Bool {
        var new = listing.flags
        var changed: [(id: Int, flags: MailFlags)] = []
        var lost: [(id: Int, isOurDoing: Bool)] = []
        let oldestShown = listing.isWhole && Self.windowSizes.contains(listing.uids.count) ? listing.uids.min() ?? 0 : 0
        let compare = { (row: Connection.Row) in
            guard let flags = new.removeValue(forKey: Key(row.integer(1), row.integer(2))) else {
                if row.integer(1) >= oldestShown || row.integer(5) == 1 {
                    lost.append((row.integer(0), row.integer(4) == 1))
                }
                return
            }
            if flags.rawValue != row.integer(3) { changed.append((row.integer(0), flags)) }
        }
        let query =
            "SELECT id, uid, folder, flags, answer = '' OR agreed IS NULL, answer = '' FROM places WHERE mailbox = ? AND uid"
        if listing.isWhole {
            try state.each("\(query) NOT NULL", mailbox.id, row: compare)
        } else {
            for uid in listing.uids { try state.each("\(query) = ?", mailbox.id, uid, row: compare) }
        }
        for (id, flags) in changed { try state.run("UPDATE places SET flags = ? WHERE id = ?", flags, id) }
        // The new keys are noted before the others go, so that a message whose label has changed is still known.
        for (key, flags) in new.sorted(by: { $0.key.number < $1.key.number }) {
            try state.run(
                """
                INSERT INTO places (folder, mailbox, uid, flags, message, date, stamp)
                SELECT ?1, ?2, ?3, ?4, max(nullif(message, 0)), max(date), max(stamp) FROM places WHERE mailbox = ?2 AND uid = ?3
                """, Int(key.folder), mailbox.id, key.number, flags)
        }
        for (id, _) in lost { try state.noteGone(where: "id", is: id) }
        return lost.contains { !$0.isOurDoing }
    }
}
