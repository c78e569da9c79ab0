import KeyBlock
import Model
import Octets
internal import OpenPGP
import Platform

/// OpenPGP mail, with the vault's keys and the contacts'. It changes nothing.
public struct PGPKeys: Sendable {
    /// Each costs a look-up and an import.
    private static let maximumSigners = 8

    private let addressBook: AddressBook
    private let reading: GnuPGHome
    /// Apart from the other, so that no key that incoming mail made us load has a say in who can read ours.
    private let sending: GnuPGHome

    init(_ identity: Identity, _ addressBook: AddressBook) {
        self.addressBook = addressBook
        let secrets: @Sendable () throws -> Secret = { try identity.secretBlock(of: try addressBook.ownContact().key) }
        reading = GnuPGHome(secrets: secrets)
        sending = GnuPGHome(secrets: secrets)
    }

    /// Decrypts with the vault's keys, or else with a session key from the user's own GnuPG.
    /// - Parameter mayPrompt: whether a user is there to answer pinentry.
    public func decrypt(_ ciphertext: Bytes, mayPrompt: Bool) throws -> PGPContent {
        do {
            return try withSigners(secrets: true) { try $0.decrypt(ciphertext) }
        } catch is PGPFault where Packet.startsVersion6Message(ciphertext[...]) {
            throw PGPFault.unsupported
        } catch PGPFault.noSecretKey {
            // Inside the home's lock, so that pinentry asks one question at a time.
            let key = try reading.use { _ in try UserKeyring.sessionKey(of: ciphertext, mayPrompt: mayPrompt) }
            var content = try withSigners { try $0.decrypt(ciphertext, sessionKey: key) }
            content.usedOwnKeyring = true
            return content
        }
    }

    /// Starts the agents for a reader that may run the user's own gpg. An agent that started in there would have its
    /// home in the view, and live on at the user's socket knowing no key. Returns the user's GnuPG home.
    public static func startUserAgents() -> String? { UserKeyring.startAgents() }

    /// Checks a binary message that holds its text.
    public func verify(_ message: Bytes) throws -> PGPContent { try withSigners { try $0.verify(message) } }

    public func verify(detached signature: Bytes, over signed: Bytes) throws -> PGPContent {
        try reading.use(with: try signers(of: signature).map(\.key.block)) { try $0.verify(signature, over: signed) }
    }

    /// - Parameter signature: the one at the end of `text`, without its armor.
    public func verify(clearSigned text: Bytes, signature: Bytes) throws -> PGPContent {
        try reading.use(with: try signers(of: signature).map(\.key.block)) { try $0.verify(text + [ASCII.lineFeed]) }
    }

    /// Writes the mail armored, and encrypted to no subkey but those in the plan and the signer's own.
    /// - Parameters:
    ///   - hidden: the fingerprints of the contacts whose key IDs the ciphertext leaves out.
    ///   - signer: a key of the user's own GnuPG, in place of the vault's.
    public func signAndEncrypt(
        _ mail: any ByteSource, to keys: [Recipient.Key], hidden: Set<String>, signer: CheckedKey? = nil,
        output: any ByteSink
    ) throws {
        let own = signer.flatMap { key in key.pgpSubkey(at: Clock.now).map { (key: key, subkey: $0) } }
        let readers = (keys.map { (key: $0.contact.key, subkey: $0.subkey) } + (own.map { [$0] } ?? [])).distinct(
            by: \.key.fingerprint)
        let blocks = try readers.map { key, subkey in
            try KeyBlock(key.block).keeping(subkey: subkey.fingerprint == key.fingerprint ? nil : subkey.fingerprint)
                .bytes
        }
        let subkeys = readers.map {
            GnuPG.Subkey(fingerprint: $1.fingerprint, isHidden: hidden.contains($0.fingerprint))
        }
        let signed = try signer.map { key in
            try Spool.holding { try UserKeyring.sign(mail, by: key.fingerprint, isDetached: false, to: $0) }
        }
        try sending.use(with: blocks, secrets: signed == nil) {
            try $0.signAndEncrypt(
                signed?.source() ?? mail, to: subkeys, signer: signed == nil ? addressBook.ownFingerprint : nil,
                output: output)
        }
    }

    /// Returns an armored, detached signature.
    public func signature(of text: any ByteSource, signer: CheckedKey?) throws -> Bytes {
        let output = Buffer()
        if let signer {
            try UserKeyring.sign(text, by: signer.fingerprint, isDetached: true, to: output)
        } else {
            try sending.use(secrets: true) { try $0.sign(text, signer: addressBook.ownFingerprint, output: output) }
        }
        return output.bytes
    }

    /// Returns the public keys in the user's own GnuPG that a fingerprint or an "<address>" names.
    public static func userKeys(named name: String) throws -> [KeyBlock] {
        KeyBlock.split(try UserKeyring.publicKeys(named: name)).compactMap { try? $0.get() }
    }

    public static func userSigningKey(for address: String) throws -> String? {
        try UserKeyring.signingKey(for: address)
    }

    /// The contacts whom a signature names as its makers. Nothing has been checked.
    public func signers(of signature: Bytes) throws -> [Contact] {
        try contacts(withKeyIDs: Self.issuers(of: signature))
    }

    /// The key IDs that a signature names.
    public static func issuers(of signature: Bytes) -> [String] {
        let packets = (try? Packet.all(in: signature)) ?? []
        return packets.prefix(maximumSigners).compactMap(\.issuer)
    }

    /// Throws unless the worker that runs GnuPG starts.
    public static func tryWorker() throws { try GnuPG().add([]) }

    /// Throws if a program that secret keys need is not installed.
    public static func requireAgent() throws { try Installation.requireAgent() }

    private func contacts(withKeyIDs keyIDs: [String]) throws -> [Contact] {
        try keyIDs.prefix(Self.maximumSigners).flatMap { try addressBook.contacts(by: .keyID($0)) }
    }

    /// Runs an operation, and again with their keys if the signers turn out to be contacts.
    private func withSigners(secrets: Bool = false, _ operation: (GnuPG) throws -> PGPContent) throws -> PGPContent {
        let content = try reading.use(secrets: secrets, operation)
        let unknown = content.signatures.filter { $0.verdict == .unknownKey }.map(\.signer)
        let missing = try contacts(withKeyIDs: unknown).map(\.key.block)
        return missing.isEmpty ? content : try reading.use(with: missing, secrets: secrets, operation)
    }
}
