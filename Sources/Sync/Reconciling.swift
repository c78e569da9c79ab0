import Maildir
import Model
import Octets
import Platform
import Policy
internal import Store

/// Making a plan for each message that needs one, and taking its steps here.
extension AccountSync {
    /// More than this at once may be a fault of the provider's, or the work of an intruder.
    private static let massDisappearance = 100
    /// A deletion whose file is still there after this long has failed.
    private static let secondsToDelete = 60

    struct Outcome {
        var hasActed = false
        var isWaiting = false
    }

    private struct Planned {
        let message: Int
        var files: [Int: Entry]
        let plan: SyncPlan
    }

    func reconcile() throws -> Outcome {
        hasUnmetFiles = false
        guard let scan = try scan() else {
            Clock.sleep(milliseconds: 20)
            return Outcome(hasActed: true)
        }
        let folders = Dictionary(uniqueKeysWithValues: try state.folders().map { ($0.id, $0) })
        let plans = try scan.files.isEmpty ? [] : plan(scan.files, folders)
        var outcome = Outcome(
            hasActed: plans.contains { !$0.plan.steps.isEmpty }, isWaiting: plans.contains(where: \.plan.isWaiting))
        try retireGone(in: plans)
        var requests: [SyncPlan.Step] = []
        try state.transaction {
            var changed: Set<Maildir> = []
            for var planned in plans {
                do {
                    if !planned.plan.steps.isEmpty { changed.formUnion(planned.files.values.map(\.folder)) }
                    requests += try take(&planned, folders)
                    if !planned.plan.steps.isEmpty { changed.formUnion(planned.files.values.map(\.folder)) }
                } catch let failure as Failure {
                    // A file that has been renamed meanwhile is found in the next round.
                    if !failure.isMissingFile { report(failure) }
                }
            }
            // The record must not be on the disk before what it tells of.
            for folder in changed { for part in ["new", "cur"] { try? Files.syncFolder("\(folder.path)/\(part)") } }
        }
        try request(requests)
        for planned in plans where planned.plan.steps.isEmpty && !planned.plan.isWaiting {
            if try conclude(planned) { outcome.hasActed = true }
        }
        guard !outcome.hasActed, !outcome.isWaiting, !hasUnmetFiles, plans.count == scan.files.count,
            !scan.times.isEmpty
        else { return outcome }
        try state.transaction {
            for (id, times) in scan.times { try state.run("UPDATE folders SET times = ? WHERE id = ?", times, id) }
        }
        return outcome
    }

    private func plan(_ files: [Int: [Int: Entry]], _ folders: [Int: Folder]) throws -> [Planned] {
        var common = SyncPlan.Situation()
        let fewestFailures = try state.rows(
            "SELECT folder, min(failures) FROM places WHERE \(SyncState.toFetch) GROUP BY folder"
        ) { ($0.integer(0), $0.integer(1)) }
        let isListed = { (folder: Folder) in folder.mailbox.map(self.listed.contains) ?? self.hasFreshFolders }
        let unexamined = Set(fewestFailures.filter { $1 < Self.mostFailures }.map(\.0))
        common.examined = Set(folders.values.filter(isListed).map(\.id)).subtracting(unexamined)
        common.isAllExamined = common.examined.count == folders.count && hasFreshFolders
        common.remainder = folders.values.first { $0.label == [] }?.id
        let discards = Folders(account: state.tree, all: folders.values.map(\.maildir)).discards
        common.discards = Set(folders.values.filter { discards.contains($0.maildir) }.map(\.id))
        let ordered = Set(try state.rows("SELECT message FROM deletions") { $0.integer(0) })
        // A file that could not be looked into may be the copy that a reader has made of one that it has deleted.
        return try files.filter { (mayDelete && !hasUnmetFiles) || !ordered.contains($0.key) }.map { message, files in
            var situation = common
            situation.files = files.mapValues(\.file.mailFlags)
            situation.isDeletionOrdered = ordered.contains(message)
            situation.places = try places(of: message)
            return Planned(message: message, files: files, plan: SyncPlan(situation))
        }
    }

    private func places(of message: Int) throws -> [SyncPlan.Place] {
        try state.rows(
            """
            SELECT id, folder, CASE WHEN \(SyncState.isExcluded) THEN flags END, agreed, target, is_copy, answer NOT NULL FROM places
            WHERE message = ? AND (agreed NOT NULL OR \(SyncState.isExcluded)) ORDER BY id
            """, message
        ) { row in
            SyncPlan.Place(
                id: row.integer(0), folder: row.integer(1), flags: row.optionalInteger(2).map(MailFlags.init),
                agreed: row.optionalInteger(3).map(MailFlags.init),
                transfer: row.optionalInteger(4).map {
                    SyncPlan.Transfer(target: $0, isCopy: row.integer(5) == 1, isAnswered: row.integer(6) == 1)
                })
        }
    }

    /// Apart from the other steps, since its record must be durable before the files move.
    private func retireGone(in plans: [Planned]) throws {
        let gone = plans.flatMap { planned in
            planned.plan.steps.compactMap { step in
                if case .retire(let folder) = step {
                    planned.files[folder].map { (entry: $0, message: planned.message) }
                } else {
                    nil
                }
            }
        }
        goneCount += gone.count
        let isMass = goneCount > Self.massDisappearance
        try state.retire(gone.map { ($0.entry, $0.message, !isMass && sealing.isOrdinaryCopy($0.entry)) })
    }

    /// Returns the steps that are the provider's to take.
    private func take(_ planned: inout Planned, _ folders: [Int: Folder]) throws -> [SyncPlan.Step] {
        var requests: [SyncPlan.Step] = []
        for step in planned.plan.steps {
            switch step {
            case .agree(let place, let flags): try state.run("UPDATE places SET agreed = ? WHERE id = ?", flags, place)
            case .forget(let place): try state.forget(place)
            case .endTransfer(let place): try state.endTransfer(of: place)
            case .reportRefusal(let place): try reportRefusal(of: place, folders)
            case .fetchAgain: try state.fetchAgain(planned.message)
            case .link(let source, let target, let flags):
                guard let folder = folders[target]?.maildir else { continue }
                planned.files[target] = try planned.files[source]?.link(into: folder, flags: flags.letters)
            case .moveFile(let source, let target):
                guard let folder = folders[target]?.maildir else { continue }
                planned.files[target] = try planned.files.removeValue(forKey: source)?.move(to: folder)
            case .setFlags(let folder, let flags):
                guard let entry = planned.files[folder] else { continue }
                planned.files[folder] = try entry.setFlags(
                    entry.flags.filter { MailFlags(letters: String($0)).isEmpty } + flags.letters)
            case .unlink(let folder):
                try planned.files.removeValue(forKey: folder).map { try SystemCalls.removeFile($0.path) }
            case .retire(let folder): planned.files[folder] = nil
            case .transfer(_, let target, _):
                if planned.files[target].map(sealing.isSound) == false {
                    try state.run("INSERT OR IGNORE INTO damaged VALUES (?)", planned.message)
                }
                requests.append(step)
            case .store, .remove, .destroy: requests.append(step)
            }
        }
        if planned.files.isEmpty { try state.forgetIfPlaceless(planned.message) }
        return requests
    }

    private func reportRefusal(of place: Int, _ folders: [Int: Folder]) throws {
        try state.each("SELECT target, answer FROM places WHERE id = ?", place) { row in
            let (target, answer) = (folders[row.integer(0)].map(name) ?? "", row.bytes(1).text)
            report(
                Failure(
                    .tryAgain,
                    "mail could not be filed in \(target), and is back where it was: \(answer.isEmpty ? "it did not arrive" : answer)",
                    hint: "if the mailbox is full, make room with 'mayfly shred'"))
        }
    }

    /// Call this for a message on which both sides agree. Returns whether it is to be fetched again.
    private func conclude(_ planned: Planned) throws -> Bool {
        let isUnderWay = try state.rows("SELECT stem, path, time FROM deletions WHERE message = ?", planned.message) {
            row in
            Clock.now - row.integer(2) < Self.secondsToDelete
                && planned.files.values.contains {
                    $0.stem == row.systemString(0) && state.path(of: $0.folder) == row.systemString(1)
                }
        }
        if !isUnderWay.isEmpty, !isUnderWay.contains(true) {
            try state.run("DELETE FROM deletions WHERE message = ?", planned.message)
        }
        guard try state.number("SELECT 1 FROM damaged WHERE message = ?", planned.message) != nil else { return false }
        let isReplaced = try state.hasPlace(planned.message) && planned.files.values.contains { !sealing.isSound($0) }
        if isReplaced { try state.retire(planned.files.values.map { ($0, planned.message, false) }) }
        try state.run("DELETE FROM damaged WHERE message = ?", planned.message)
        return isReplaced
    }
}

extension SyncState {
    /// One that the provider still lists, marked deleted, keeps its row, so that it is not taken for new.
    func forget(_ place: Int) throws {
        try run("DELETE FROM places WHERE id = ? AND uid IS NULL", place)
        try run("UPDATE places SET (agreed, target, answer, hint) = (NULL, NULL, NULL, NULL) WHERE id = ?", place)
    }

    func endTransfer(of place: Int) throws {
        try run("UPDATE places SET (target, answer, hint) = (NULL, NULL, NULL) WHERE id = ?", place)
    }

    fileprivate func fetchAgain(_ message: Int) throws {
        try run("DELETE FROM places WHERE message = ? AND uid IS NULL", message)
        // Its failures are past, and one that has any is fetched only once in a run.
        try run(
            "UPDATE places SET (message, agreed, target, answer, hint, failures) = (NULL, NULL, NULL, NULL, NULL, 0) WHERE message = ?",
            message)
        try forgetIfPlaceless(message)
    }

    fileprivate func forgetIfPlaceless(_ message: Int) throws {
        guard
            try number(
                "SELECT 1 FROM places WHERE message = ? AND (agreed NOT NULL OR \(Self.isExcluded)) LIMIT 1", message)
                == nil
        else { return }
        for table in ["files", "deletions", "damaged"] { try run("DELETE FROM \(table) WHERE message = ?", message) }
    }
}
