import Crypto
import Model
import Support

@testable import Envelope

final class MemoryStore: RecordStore, @unchecked Sendable {
    var records: [RecordKey: Bytes] = [:]
    var version = Suite.classical

    func read(_ key: RecordKey) throws -> Secret? { try records[key].map { try Secret($0) } }
    func write(_ value: any SecretPiece, at key: RecordKey) { records[key] = value.withRawBytes { Bytes($0) } }
    func remove(_ key: RecordKey) { records[key] = nil }
    func removeGroup(_ group: Bytes) { records = records.filter { $0.key.group != group } }

    func setVersion(_ suite: Suite) { version = suite }
    func transaction<Result>(_ body: () throws -> Result) rethrows -> Result {
        let before = records
        do { return try body() } catch {
            records = before
            throw error
        }
    }
}

/// One identity, with its state in memory.
final class Party {
    let (key, subkey, archiveKey): (PrivateKey, PrivateKey, PrivateKey)
    var hybridKey = try? HybridPrivateKey()
    let store = MemoryStore()
    var usesTickets = true

    init(_ key: PrivateKey? = nil, subkey: PrivateKey? = nil, archiveKey: PrivateKey? = nil) throws {
        self.key = try key ?? PrivateKey()
        self.subkey = try subkey ?? PrivateKey()
        self.archiveKey = try archiveKey ?? PrivateKey()
        try tickets.begin()
    }

    var id: Bytes { key.publicKey.point }
    var tickets: Tickets { Tickets(store: store, ownID: id, isEnabled: usesTickets) }

    func publicKey(in suite: Suite) throws -> any KEMPublicKey {
        suite == .classical ? subkey.publicKey : try #require(hybridKey).publicKey()
    }

    func seal(_ mail: Bytes = [1], to recipients: Party..., burns: Bool = true, suite: Suite = .classical) throws
        -> Bytes
    {
        let output = Buffer()
        let addressees = try tickets.use(for: recipients.map { ($0.id, try $0.publicKey(in: suite)) }, burns: burns)
        let writer = try EnvelopeWriter(
            letterFrom: key, to: addressees, terms: Terms(sent: 1, burns: burns), keyBlock: nil, output: output)
        try writer.write(mail)
        try writer.finish()
        return output.bytes
    }

    func open(_ envelope: Bytes, pastSpentList: Bool = false) throws -> EnvelopeReader.Opened {
        let reader = try EnvelopeReader(
            letterKeys: [subkey, try #require(hybridKey)], archiveKeys: [archiveKey], tickets: tickets)
        let input = BufferedSource(Blob(envelope).source(chunkSize: 5000))
        return try pastSpentList
            ? reader.open(Header(reading: input), input, keeping: envelope.count)
            : reader.open(input, keeping: envelope.count)
    }

    @discardableResult
    func receive(_ envelope: Bytes) throws -> Letter {
        let letter = try #require(try open(envelope).letter)
        try tickets.consider(letter)
        return letter
    }

    func outcome(_ envelope: Bytes, pastSpentList: Bool = false) throws -> String {
        do {
            _ = try open(envelope, pastSpentList: pastSpentList)
            return "ok"
        } catch let fault as Unopenable {
            switch fault {
            case .notForUs, .ticketLost: return "no-key"
            case .spent: return "spent"
            case .needsMLKEM: return "unsupported"
            case .damaged, .unsupported: return "\(fault)"
            }
        }
    }
}

func vectors() throws -> Parsed { try Parsed(file: "\(repository)/Tests/Data/envelope.json") }
func key(_ scalar: Parsed) throws -> PrivateKey { try #require(try PrivateKey(scalar: Secret(scalar.hex))) }

let withMLKEM: ConditionTrait = .enabled(if: KEM.hybrid.isAvailable, "this libcrypto has no ML-KEM")

extension Seeded {
    /// Either format where there are two.
    mutating func suite() -> Suite { below(2) == 0 && KEM.hybrid.isAvailable ? .postQuantum : .classical }
}
