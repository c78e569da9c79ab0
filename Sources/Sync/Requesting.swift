import Model
import Network
import Octets
import Policy
internal import Store

/// Taking the steps of a plan that change something at the provider.
extension AccountSync {
    private struct Request {
        let step: SyncPlan.Step
        let id: Int
        let message: Int
        let folder: Int
        let flags: MailFlags
        let known: Stamped
    }

    func request(_ steps: [SyncPlan.Step]) throws {
        guard !steps.isEmpty else { return }
        var requests: [Int: [Request]] = [:]
        var targets: Set<Int> = []
        for step in steps {
            let id: Int
            switch step {
            case .store(let place, _), .remove(let place), .destroy(let place): id = place
            case .transfer(let place, let target, _):
                id = place
                targets.insert(target)
            default: continue
            }
            try state.each(
                "SELECT mailbox, message, folder, flags, uid, date, stamp FROM places WHERE id = ? AND uid NOT NULL", id
            ) {
                let known = Stamped(uid: $0.integer(4), date: $0.optionalInteger(5), stamp: $0.optionalInteger(6))
                requests[$0.integer(0), default: []].append(
                    Request(
                        step: step, id: id, message: $0.integer(1), folder: $0.integer(2),
                        flags: MailFlags(rawValue: $0.integer(3)), known: known))
            }
        }
        var refusals: [Int: String] = [:]
        for folder in try state.folders() where targets.contains(folder.id) && folder.name == nil {
            do { try create(folder) } catch let refusal as IMAPSession.Refusal { refusals[folder.id] = refusal.text }
        }
        let folders = Dictionary(uniqueKeysWithValues: try state.folders().map { ($0.id, $0) })
        for (id, mailbox) in try state.mailboxes() where !failed.contains(id) {
            for batch in requests[id, default: []].batches(of: provider.mostPerCommand) {
                try guarding(mailbox) {
                    try provider.require(mailbox, writable: true)
                    let present = try present(among: batch.map(\.known))
                    try storeFlags(batch, folders)
                    try transfer(batch, present: present, folders, refusals: refusals)
                    try delete(batch, present: present, from: mailbox, folders)
                }
            }
        }
    }

    private func storeFlags(_ batch: [Request], _ folders: [Int: Folder]) throws {
        var alike: [[MailFlags]: [Request]] = [:]
        for request in batch {
            if case .store(_, let flags) = request.step {
                alike[[flags.subtracting(request.flags), request.flags.subtracting(flags)], default: []].append(request)
            }
        }
        for (change, requests) in alike {
            var isStored = true
            do {
                try provider.store(requests.map(\.known.uid), "+FLAGS.SILENT", change[0].words)
                try provider.store(requests.map(\.known.uid), "-FLAGS.SILENT", change[1].words)
            } catch let refusal as IMAPSession.Refusal {
                isStored = false
                report(
                    Failure(
                        .tryAgain,
                        "flags could not be changed in \(folders[requests[0].folder].map(name) ?? ""): \(refusal.text)",
                        hint: "the folder may be read-only"))
            }
            // After a refusal it looks as if the provider had changed them back, and the files follow.
            try state.transaction {
                for request in requests {
                    let wanted = request.flags.union(change[0]).subtracting(change[1])
                    try state.run(
                        "UPDATE places SET (flags, agreed) = (?, ?) WHERE id = ?", isStored ? wanted : request.flags,
                        wanted, request.id)
                }
            }
            // At Gmail the message's other folders have them too.
            if provider.isGmail, let mailbox = folders[requests[0].folder]?.mailbox { listed.remove(mailbox) }
        }
    }

    /// Each is journalled first. It ends when a listing has shown its result, whatever the answer was.
    private func transfer(_ batch: [Request], present: Set<Int>, _ folders: [Int: Folder], refusals: [Int: String])
        throws
    {
        let transfers = batch.compactMap { request in
            if case .transfer(_, let target, let isCopy) = request.step, let folder = folders[target] {
                (request: request, target: folder, isCopy: isCopy)
            } else {
                nil
            }
        }
        guard !transfers.isEmpty else { return }
        try state.transaction {
            for (request, target, isCopy) in transfers {
                try state.run(
                    "UPDATE places SET (target, is_copy) = (?, ?) WHERE id = ?", target.id, isCopy, request.id)
            }
        }
        var answers: [(id: Int, text: String, hint: Int?)] = []
        let ending = Result {
            for (request, target, isCopy) in transfers {
                listed.subtract([target.mailbox, folders[request.folder]?.mailbox].compactMap { $0 })
                do {
                    guard let name = target.name else {
                        throw IMAPSession.Refusal(refusals[target.id] ?? "the folder could not be made")
                    }
                    guard present.contains(request.known.uid) else {
                        throw IMAPSession.Refusal("the provider does not show it")
                    }
                    answers.append(
                        (
                            request.id, "",
                            try transfer(
                                request.known.uid, from: folders[request.folder], to: target, named: name,
                                isCopy: isCopy)
                        ))
                } catch let refusal as IMAPSession.Refusal {
                    answers.append((request.id, refusal.text.isEmpty ? "refused" : refusal.text, nil))
                }
            }
        }
        try state.transaction {
            for (id, text, hint) in answers {
                try state.run("UPDATE places SET (answer, hint) = (?, ?) WHERE id = ?", text, hint, id)
            }
        }
        try ending.get()
    }

    private func transfer(_ uid: Int, from source: Folder?, to target: Folder, named name: Bytes, isCopy: Bool) throws
        -> Int?
    {
        guard let old = source?.label, let new = target.label else {
            return try provider.transfer(uid, to: name, isCopy: isCopy)
        }
        // The old label goes once the new one is seen.
        try new.isEmpty ? provider.setLabel(old, on: uid, false) : provider.setLabel(new, on: uid, true)
        return nil
    }

    private func delete(_ batch: [Request], present: Set<Int>, from mailbox: Mailbox, _ folders: [Int: Folder]) throws {
        let doomed = batch.filter { $0.step == .remove(place: $0.id) || $0.step == .destroy(place: $0.id) }
        guard !doomed.isEmpty else { return }
        listed.remove(mailbox.id)
        do {
            let there = doomed.filter { present.contains($0.known.uid) }
            try folders[doomed[0].folder]?.label == nil
                ? provider.delete(there.map(\.known.uid)) : deleteAtGmail(there, folders)
        } catch let refusal as IMAPSession.Refusal {
            report(
                Failure(
                    .tryAgain,
                    "mail could not be deleted from \(folders[doomed[0].folder].map(name) ?? ""), and comes back: \(refusal.text)",
                    hint: "the folder may be read-only"))
            return try state.transaction {
                for request in doomed {
                    try state.endTransfer(of: request.id)
                    try state.run("DELETE FROM deletions WHERE message = ?", request.message)
                }
            }
        }
        try state.transaction {
            for request in doomed {
                try state.run("UPDATE places SET flags = flags | ? WHERE id = ?", MailFlags.deleted, request.id)
                try state.forget(request.id)
            }
            // The next listing is whole, and so shows whether they have gone.
            try state.run("UPDATE mailboxes SET modseq = 0 WHERE id = ?", mailbox.id)
        }
    }

    /// Taking off a label deletes nothing there, and only Trash can be expunged for good.
    private func deleteAtGmail(_ doomed: [Request], _ folders: [Int: Folder]) throws {
        for request in doomed where request.step == .remove(place: request.id) {
            if let label = folders[request.folder]?.label, !label.isEmpty {
                try provider.setLabel(label, on: request.known.uid, false)
            }
        }
        let destroyed = doomed.filter { $0.step == .destroy(place: $0.id) }.distinct(by: \.known.uid)
        guard !destroyed.isEmpty, let trash = remote?.all.first(where: { $0.role == .trash })?.name else { return }
        let moved = try destroyed.compactMap { request in
            try provider.transfer(request.known.uid, to: trash, isCopy: false).map {
                Stamped(uid: $0, date: request.known.date, stamp: request.known.stamp)
            }
        }
        listed.subtract(folders.values.filter { $0.name == trash }.compactMap(\.mailbox))
        try provider.open(trash, writable: true)
        try provider.delete(Array(try present(among: moved)))
    }
}
