import Mail
import Maildir
import Octets

/// Puts each message through the filter, in place or into another maildir.
final class IncomingCrossing: Crossing {
    private let account: Account
    private let route: BridgeRoute
    private let isDryRun: Bool
    private var finished: [String: Entry] = [:]

    init(_ account: Account, _ route: BridgeRoute, isDryRun: Bool) {
        self.account = account
        self.route = route
        self.isDryRun = isDryRun
    }

    var outputs: [Maildir] { [route.destination] }

    /// Archiving needs no secret.
    func requireReady() {}

    func findFinished() throws {
        // In place, a folder that cannot be listed hides its sources along with their results.
        let entries = try route.isInPlace ? Survey(route.destination).entries : route.destination.entries()
        finished = Dictionary(entries.map { ($0.stem, $0) }) { first, _ in first }
    }

    func startBatch() throws -> (Entry) throws -> Passage {
        let receiver = try Receiver(account)
        return { [self] in try pass($0, through: receiver) }
    }

    func commit(_ deliveries: [Delivery]) throws { try Delivery.commit(deliveries) }

    private func pass(_ entry: Entry, through receiver: Receiver) throws -> Passage {
        let placement = try Delivery.Placement(standingFor: entry, in: route.source)
        let result = finished[placement.name]
        if result != nil, !route.removesSources { return Passage(kind: .doneBefore) }
        let search = try Receiver.search(try MailFile(entry).bytes)
        let wasSealed = try search.isIntact()
        if let result {
            try result.requireWhole { made in
                let hasAll =
                    try wasSealed
                    ? made.message.body.count == search.message.body.count : Carrier.endsAsOurs(made.message.bytes)
                return try hasAll && (wasSealed || made.isIntact() && receiver.opensWhole(made))
            }
            return Passage(kind: .doneBefore)
        }
        if wasSealed, route.isInPlace {
            // For the ticket and the key that a letter brings.
            if !isDryRun, try !search.envelopes[0].isArchive() { _ = try receiver.status(in: search) }
            return Passage(kind: .left)
        }
        let kind: Passage.Kind = wasSealed ? .copied : .sealed
        if isDryRun { return Passage(kind: kind) }
        let delivery = try Delivery(to: route.target(for: entry.folder), placement)
        let status = try receiver.admit(search, to: delivery)
        try delivery.finishWriting()
        return Passage(kind: kind, deliveries: [delivery]) { receiver.notify(status) }
    }
}
