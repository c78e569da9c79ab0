import Keys
import Mail
import Maildir
import Model
import Octets
import Policy
import Settings

/// What a mail reader did with the copies, and the way back into the sealed maildir.
struct ReaderChanges {
    private typealias Original = LentMail.Original

    private let archiver: Archiver
    private let burner: Burner
    private let deleter: Deleter
    private let person: any Person
    private let confirmsBurn: Bool
    private let lent: LentMail
    /// Where each original's copies are now, by token.
    private var copies: [String: [LooseMail.Spot]] = [:]
    /// The tokens of the originals that stay even with no copy left.
    private var kept: Set<String> = []
    /// Those of which an edited copy has been sealed.
    private var edited: Set<String> = []

    init(_ account: Account, _ vault: Vault, _ lent: LentMail) {
        archiver = Archiver(key: vault.archiveKey, settings: account.settings)
        burner = Burner(account, vault)
        deleter = Deleter(account, vault)
        person = account.person
        confirmsBurn = account.settings.confirmsBurn
        self.lent = lent
    }

    /// Notes a copy, and seals anything else at once.
    mutating func take(_ message: Message, at spot: LooseMail.Spot) throws {
        let (kinship, original) = try lent.kinship(of: message)
        let decision = SavedMail.decide(kinship, isScratch: spot.isScratch, isTrashed: spot.isTrashed)
        switch (decision, original) {
        case (.follow, let original?):
            copies[original.token, default: []].append(spot)
        case (.followAndTell, let original?):
            copies[original.token, default: []].append(spot)
            person.tell("changes to a burn letter are not kept: \(original.description)")
        case (.keepOriginal, let original?):
            kept.insert(original.token)
        case (.discard, _):
            break
        default:
            let placement = try spot.entry.map { try Delivery.Placement(like: $0) } ?? Delivery.Placement()
            let marks = kinship == .quotesBurnLetter ? .fleeting : original?.marks ?? []
            let delivery = try archiver.stage(message, in: spot.folder, placement, marks: marks)
            try delivery.commit()
            if let original { edited.insert(original.token) }
            guard decision == .sealAndTell else { break }
            person.tell(
                "a saved message quotes a burn letter, and does not burn; 'mayfly shred \(delivery.entry.handle)' destroys it"
            )
        }
    }

    /// Carries flags and moves back, and asks once about deleting and burning.
    func carryBack() throws {
        var deleted: [Original] = []
        var read: [(original: Original, entry: Entry)] = []
        for original in lent.originals {
            let wasTrashed = original.entry.flags.contains(Entry.trashedFlag)
            let living = copies[original.token, default: []].filter { wasTrashed || !$0.isTrashed }
            guard !living.isEmpty else {
                if !kept.contains(original.token) { deleted.append(original) }
                continue
            }
            guard let entry = try follow(original.entry, to: living) else { continue }
            guard !original.burnLetters.isEmpty, original.entry.isUnread, !entry.isUnread else { continue }
            if case .keep(.unshown(let unshown)) = decision(on: original) {
                person.tell("kept, since \(unshown.description): \(original.description)")
            } else {
                read.append((original, entry))
            }
        }
        guard !deleted.isEmpty || !read.isEmpty, try isAgreed(deleting: deleted, burning: read.map(\.original)) else {
            return
        }
        for (original, entry) in read {
            try burner.burn(original.burnLetters, in: Self.path(of: entry), removing: original.isOnlyBurnLetters)
        }
        burner.tellOfDrafts(quoting: read.flatMap(\.original.burnLetters))
        let present = deleted.filter { Self.path(of: $0.entry) != nil }
        try deleter.delete(
            present.map { original in Deletion(letters: original.letters) { Self.path(of: original.entry) } })
    }

    /// Of a burn letter that the reader has marked as seen. `--yes` answers the question, as it does any.
    private func decision(on original: Original) -> Burning.Decision {
        let consent = Burning.Consent(isKeepAsked: false, isAgreed: !confirmsBurn, canAsk: true)
        return Burning.decide(unshown: original.unshown, consent: consent)
    }

    private func isAgreed(deleting deleted: [Original], burning read: [Original]) throws -> Bool {
        for original in deleted {
            let note = edited.contains(original.token) ? " (your edited copy stays)" : ""
            person.tell("to delete: \(original.description)\(note)")
        }
        for original in read { person.tell("to burn: \(original.description)") }
        if deleted.isEmpty, read.allSatisfy({ decision(on: $0) == .burn }) { return true }
        let actions = [
            deleted.isEmpty ? nil : "delete \(deleted.count.counting("message"))",
            read.isEmpty ? nil : "burn \(read.count.counting("letter"))",
        ]
        if try person.agrees("Now \(actions.compactMap { $0 }.joined(separator: " and "))?") { return true }
        person.tell("all of them are kept; --yes agrees beforehand")
        return false
    }

    /// Nil if the file has gone, or holds something else by now.
    private static func path(of entry: Entry) -> String? {
        entry.refreshed().flatMap { $0.isUnchanged ? $0.path : nil }
    }

    /// Gives the sealed file the folders and flags of its copies. Nil if it has gone meanwhile.
    private func follow(_ original: Entry, to spots: [LooseMail.Spot]) throws -> Entry? {
        let main = spots.first { $0.folder == original.folder } ?? spots[0]
        let others = spots.filter { $0.folder != main.folder }.distinct(by: \.folder)
        let before = Set(original.flags)
        let after = Set(main.entry?.flags ?? original.flags)
        let isMoved = main.folder != original.folder
        guard isMoved || before != after || !others.isEmpty else { return original }
        guard var entry = original.refreshed() else { return nil }
        for spot in others { try entry.copy(to: spot.folder, try Delivery.Placement(like: spot.entry ?? entry)) }
        if isMoved, main.folder != entry.folder { entry = try entry.move(to: main.folder) }
        guard before != after else { return entry }
        // Only what the reader changed, so that flags set elsewhere meanwhile stay.
        let (removed, added) = (before.subtracting(after), after.subtracting(before))
        return try entry.setFlags(Set(entry.flags).subtracting(removed).union(added))
    }
}
