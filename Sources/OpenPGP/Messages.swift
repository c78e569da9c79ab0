import Model
import Octets
import Platform
import WorkerProtocol

/// Making and reading OpenPGP messages.
extension GnuPG {
    /// A key or subkey to encrypt to.
    public struct Subkey {
        let addressee: GnuPGRequest.Addressee

        /// - Parameter isHidden: whether the ciphertext leaves out its key ID.
        public init(fingerprint: String, isHidden: Bool) {
            addressee = GnuPGRequest.Addressee(fingerprint: fingerprint, isHidden: isHidden)
        }
    }

    /// This is time enough for the largest mail on a slow machine.
    private static let secondsToEncrypt = 600

    /// Armored, and signed by `signer`, whose secret is in the home. With none, `plaintext` is a signed message.
    public func signAndEncrypt(_ plaintext: any ByteSource, to subkeys: [Subkey], signer: String?, output: any ByteSink)
        throws
    {
        // Armor adds a little over a third.
        let exchange = Exchange(
            request: .signAndEncrypt(to: subkeys.map(\.addressee), signer: signer), seconds: Self.secondsToEncrypt,
            input: plaintext, output: output, outputLimit: 2 * PGPLimit.size)
        try tell(exchange, to: "encrypt")
    }

    /// Writes an armored, detached signature.
    public func sign(_ text: any ByteSource, signer: String, output: any ByteSink) throws {
        try tell(
            Exchange(
                request: .sign(signer: signer), seconds: Self.secondsToEncrypt, input: text, output: output,
                outputLimit: streamChunkSize), to: "sign")
    }

    /// Decrypts with a secret in the home or with `sessionKey`, and checks signatures against the keys in the home.
    public func decrypt(_ message: Bytes, sessionKey: Secret? = nil) throws -> PGPContent {
        try read(message, with: .decrypt, secret: sessionKey)
    }

    /// Checks a signature that holds its text, or a detached one over `signed`.
    public func verify(_ signature: Bytes, over signed: Bytes? = nil) throws -> PGPContent {
        guard let signed else { return try read(signature, with: .verify) }
        let exchange = Exchange(
            request: .verifyDetached(signature: signature),
            seconds: PGPLimit.seconds(for: signature.count + signed.count),
            input: Blob(signed).source())
        let signatures: Signatures = try ask(exchange, to: "check the signature")
        return PGPContent(plaintext: signed, signatures: signatures.all)
    }

    /// GnuPG writes plaintext before its integrity check, so that is handed over only if there was no error at all.
    /// The limit is ours, since GnuPG's own would cut the output short and report success.
    private func read(_ message: Bytes, with request: GnuPGRequest, secret: Secret? = nil) throws -> PGPContent {
        let plaintext = Buffer()
        let exchange = Exchange(
            request: request, seconds: PGPLimit.seconds(for: message.count), secret: secret,
            input: Blob(message).source(), output: plaintext, outputLimit: PGPLimit.expansion(of: message.count))
        let signatures: Signatures = try ask(exchange, to: "read the message")
        return PGPContent(plaintext: plaintext.bytes, signatures: signatures.all)
    }
}
