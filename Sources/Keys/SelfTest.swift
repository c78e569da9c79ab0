internal import Crypto
internal import Envelope
import Model
import Octets
internal import OpenPGP
import Platform

/// Seals a few bytes in each way that mail is sealed, and opens them again. Nothing is stored.
public struct SelfTest {
    private static let sample = "Subject: trial\n\nA few bytes.\n".bytes

    private let vault: Vault
    private let tickets: Tickets

    public init(_ vault: Vault) {
        self.vault = vault
        tickets = Tickets(store: NoRecords(), ownID: vault.identity.id)
    }

    /// OpenSSL has none in FIPS mode.
    public static func scrypt() throws { _ = try Scrypt(logN: 1)?.key(from: try Secret.random(), salt: [0]) }

    public func archive() throws {
        let key = try vault.locked.archiveKey().current()
        try roundTrip("archived mail") { try EnvelopeWriter(archiveTo: key, output: $0) }
    }

    /// Seals and opens a letter to the subkey that a contact would choose.
    public func letter(to subkey: CheckedKey.Part) throws {
        guard let key = try subkey.point.flatMap({ try PublicKey(point: $0) }) else { throw Failure.damagedRecord }
        try letter(to: key)
        if let hybridKey = try vault.cards.hybridKey(for: subkey, of: try vault.addressBook.ownContact()) {
            try letter(to: hybridKey)
        }
    }

    private func letter(to key: any KEMPublicKey) throws {
        let addressees = try tickets.use(for: [(vault.identity.id, key)], burns: false)
        let terms = Terms(sent: Clock.milliseconds, burns: false)
        try roundTrip("a letter to you") {
            try EnvelopeWriter(
                letterFrom: vault.identity.signingKey, to: addressees, terms: terms, keyBlock: nil, output: $0)
        }
    }

    public func openPGP(to subkey: CheckedKey.Part) throws {
        let own = try vault.addressBook.ownContact().key
        let gnupg = try GnuPG()
        try gnupg.add(secret: try vault.identity.secretBlock(of: own))
        let sealed = Buffer()
        let subkeys = [GnuPG.Subkey(fingerprint: subkey.fingerprint, isHidden: false)]
        try gnupg.signAndEncrypt(Blob(Self.sample).source(), to: subkeys, signer: own.fingerprint, output: sealed)
        let opened = try? gnupg.decrypt(sealed.bytes)
        guard opened?.plaintext == Self.sample, opened?.signatures.first?.verdict == .good else {
            throw Self.failure("OpenPGP mail to you", hint: "check the clock and GnuPG, then run 'mayfly key rotate'")
        }
    }

    private func roundTrip(_ kind: String, _ start: (any ByteSink) throws -> EnvelopeWriter) throws {
        let sealed = Buffer()
        let writer = try start(sealed)
        try writer.write(Self.sample)
        try writer.finish()
        let identity = vault.identity
        let reader = try EnvelopeReader(
            letterKeys: identity.letterKeys, archiveKeys: identity.archiveKeys, tickets: tickets)
        let opened = try? reader.open(sealed.blob.source(), keeping: Self.sample.count).mail.read()
        guard opened == Self.sample[...] else {
            throw Self.failure(kind, hint: "run 'mayfly key rotate', or else 'mayfly restore FILE'")
        }
    }

    private static func failure(_ kind: String, hint: String) -> Failure {
        Failure(.badInput, "in a trial, \(kind) did not open", hint: hint)
    }
}

/// Ticket state that is empty and stays so.
private final class NoRecords: RecordStore {
    func read(_ key: RecordKey) -> Secret? { nil }
    func write(_ value: any SecretPiece, at key: RecordKey) {}
    func remove(_ key: RecordKey) {}
    func removeGroup(_ group: Bytes) {}
    func setVersion(_ suite: Suite) {}
    func transaction<Result>(_ body: () throws -> Result) throws -> Result { try body() }
}
