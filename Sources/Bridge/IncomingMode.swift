import Mail
import Maildir
import Mailstore
import Octets
import Sync

/// Puts each message through the filter, in place or into another maildir.
final class IncomingMode: BridgeMode {
    private let profile: UserProfile
    private let route: BridgeRoute
    private let isDryRun: Bool
    private var finished: [String: Entry] = [:]

    init(_ profile: UserProfile, _ route: BridgeRoute, isDryRun: Bool) {
        self.profile = profile
        self.route = route
        self.isDryRun = isDryRun
    }

    var outputs: [Maildir] { [route.destination] }

    func warnings() throws -> [String] {
        let staying = route.removesSources ? [] : ["the plaintext stays in \(route.source.path); --move removes it"]
        return staying + (try OtherPrograms(using: route.source).indexWarnings)
    }

    /// Archiving needs no secret.
    func requireReady() {}

    func findFinished() throws {
        // In place, a folder that cannot be listed hides its sources along with their results.
        let entries = try route.isInPlace ? MaildirListing(route.destination).entries : route.destination.entries()
        finished = Dictionary(entries.map { ($0.stem, $0) }) { first, _ in first }
    }

    func startBatch() throws -> @Sendable (Entry) throws -> BridgeOutcome {
        let state = try SyncState(holding: route.destination)
        let batch = IncomingBatch(
            receiver: try Receiver(profile), route: route, isDryRun: isDryRun, finished: finished,
            isAtProvider: try state?.knownMail() ?? { @Sendable _ in false })
        return { try batch.pass($0) }
    }

    func commit(_ deliveries: [Delivery]) throws { try Delivery.commit(deliveries) }
}

private struct IncomingBatch: Sendable {
    let receiver: Receiver
    let route: BridgeRoute
    let isDryRun: Bool
    let finished: [String: Entry]
    /// Whether the account that DEST is in has a mail already.
    let isAtProvider: @Sendable (Blob) throws -> Bool

    func pass(_ entry: Entry) throws -> BridgeOutcome {
        let placement = try Delivery.Placement(standingFor: entry, in: route.source)
        let result = finished[placement.name]
        if result != nil, !route.removesSources { return BridgeOutcome(kind: .doneBefore) }
        let search = try EnvelopeSearch(unparsed: try MailFile(entry).bytes)
        if let result {
            try result.requireWhole { made in
                if try search.isIntact(), made.message.body.count == search.message.body.count { return true }
                return try Carrier.endsAsOurs(made.message.bytes) && made.isIntact() && receiver.opensWhole(made)
            }
            return BridgeOutcome(kind: .doneBefore)
        }
        let isFit = try receiver.isFitForDisk(search)
        if isFit, route.isInPlace {
            if !isDryRun { try receiver.collectKeysIfLetter(search) }
            return BridgeOutcome(kind: .left)
        }
        if !route.isInPlace, !route.removesSources, try isAtProvider(search.message.bytes) {
            return BridgeOutcome(kind: .doneBefore)
        }
        let kind: BridgeOutcome.Kind = isFit ? .copied : .sealed
        if isDryRun { return BridgeOutcome(kind: kind) }
        // An account knows its files by their names.
        if route.isInPlace, entry.folder.accountTree != nil {
            return BridgeOutcome(kind: .exchanged, deliveries: [try receiver.stageInPlace(of: entry, search)])
        }
        let delivery = try Delivery(to: route.target(for: entry.folder), placement)
        let status = try receiver.admit(search, to: delivery)
        try delivery.finishWriting()
        return BridgeOutcome(kind: kind, deliveries: [delivery]) { receiver.notify(status) }
    }
}
