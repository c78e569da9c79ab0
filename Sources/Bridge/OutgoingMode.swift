import Keys
import Mail
import Maildir
import Mailstore
import Octets
import Platform
import Send
import Settings

/// Seals each draft to its recipients, for another program to send. A draft that is moved leaves a sent copy,
/// unless it burns.
final class OutgoingMode: BridgeMode {
    private let profile: UserProfile
    private let sender: VaultSession
    private let route: BridgeRoute
    private let isDryRun: Bool
    /// `sentFolder` is nil if the drafts stay, and so need no copy.
    private let sentFolder: Maildir?
    /// The files in the outputs, by stem.
    private var finished: [String: [Entry]] = [:]
    /// What this process has made. A letter may be sent and gone before its draft can be removed.
    private var published: Set<String> = []

    init(_ profile: UserProfile, _ vault: Vault, _ route: BridgeRoute, isDryRun: Bool) {
        self.profile = profile
        sender = VaultSession(profile, vault)
        self.route = route
        self.isDryRun = isDryRun
        let sent = profile.settings.sent.map(Maildir.init) ?? route.source.folder("Sent")
        sentFolder = route.removesSources ? sent : nil
    }

    var outputs: [Maildir] { [route.destination] + (sentFolder.map { [$0] } ?? []) }

    func requireReady() throws { _ = try sender.current() }

    func findFinished() throws { finished = Dictionary(grouping: try outputs.flatMap { try $0.entries() }, by: \.stem) }

    func startBatch() throws -> @Sendable (Entry) throws -> BridgeOutcome {
        let batch = OutgoingBatch(
            profile: profile, vault: try sender.current(), route: route, isDryRun: isDryRun, sentFolder: sentFolder,
            finished: finished, published: published)
        return { try batch.pass($0) }
    }

    func commit(_ deliveries: [Delivery]) throws {
        // What was signed while `lock` ran does not go out.
        try requireReady()
        defer { published.formUnion(deliveries.filter(\.isPublished).map(\.entry.stem)) }
        try Delivery.commit(deliveries)
    }
}

private struct OutgoingBatch: Sendable {
    let profile: UserProfile
    let vault: Vault
    let route: BridgeRoute
    let isDryRun: Bool
    let sentFolder: Maildir?
    let finished: [String: [Entry]]
    let published: Set<String>

    func pass(_ entry: Entry) throws -> BridgeOutcome {
        let letter = try Delivery.Placement(standingFor: entry, in: route.source)
        let copy = try Delivery.Placement(standingFor: entry, in: route.source, role: "sent")
        let (hasLetter, hasCopy) = try findResults(letter: letter.name, copy: copy.name)
        if hasLetter, hasCopy || sentFolder == nil { return BridgeOutcome(kind: .doneBefore) }
        let search = try EnvelopeSearch(unparsed: try MailFile(entry).bytes)
        if try search.isIntact() { return BridgeOutcome(kind: .left) }
        let draft = try QueuedMail(search.message.bytes, profile, vault)
        let copyFolder = hasCopy || !draft.allowsCopy ? nil : sentFolder
        if hasLetter, copyFolder == nil { return BridgeOutcome(kind: .doneBefore) }
        var outcome = BridgeOutcome(kind: .sealed)
        if isDryRun { return outcome }
        if sentFolder != nil, !draft.allowsCopy {
            profile.ui.tell("no sent copy is kept of a letter that burns; the sent-burn setting keeps one")
        }
        // The copy goes first: the sender cannot open the letter.
        if let copyFolder {
            let archiver = Archiver(key: try vault.locked.archiveKey(), settings: profile.settings)
            if let staged = try draft.stageCopy(in: copyFolder, copy, with: archiver) {
                outcome.deliveries.append(staged)
            }
        }
        if !hasLetter {
            let delivery = try Delivery(to: route.target(for: entry.folder), letter)
            try draft.seal(to: delivery)
            try delivery.finishWriting()
            outcome.deliveries.append(delivery)
        }
        return outcome
    }

    private func findResults(letter: String, copy: String) throws -> (hasLetter: Bool, hasCopy: Bool) {
        let letters = finished[letter, default: []].filter { Files.isInside($0.folder.path, route.destination.path) }
        let copies = finished[copy, default: []]
        for result in letters + copies where route.removesSources {
            try result.requireWhole { try Carrier.endsAsOurs($0.message.bytes) }
        }
        return (!letters.isEmpty || published.contains(letter), !copies.isEmpty || published.contains(copy))
    }
}
