import KeyBlock
import Model
import Octets
import Platform
import WorkerProtocol

/// Putting keys into the home, and seeing what came of it.
extension GnuPG {
    /// For a key that someone else made, who may have made it to waste time.
    private static let secondsForKeys = 20
    /// GnuPG itself stores no key past 5 MiB.
    private static let largestExport = 16 << 20

    /// Merges public packets into the home. GnuPG reports success even for junk: `examine` tells what came of it.
    public func add(_ block: Bytes) throws {
        try importKeys(block)
        // GnuPG drops a whole key for one packet that it cannot read, and must not drop its revocation with it.
        let revocations = (try? KeyBlock(block))?.revocations ?? []
        if !revocations.isEmpty, revocations != block { try importKeys(revocations) }
    }

    public func add(secret block: Secret) throws {
        let exchange = Exchange(request: .importSecretKey, seconds: Self.secondsForKeys, secret: block)
        try tell(exchange, to: "import a secret key")
    }

    public func removePublicKeys() throws { try home.removePublicKeys() }

    /// The key as the home has it, or nil if GnuPG did not take it.
    public func examine(_ fingerprint: String) throws -> CheckedKey? {
        let exchange = Exchange(request: .list(fingerprint: fingerprint), seconds: Self.secondsForKeys)
        return try explaining(exchange, "list a key") {
            let listing: KeyListing
            do {
                listing = try run(exchange).answer
            } catch let refusal as Refusal where refusal.reason == .noSuchKey {
                return nil
            }
            // A look-up also finds another key that has this one as a subkey.
            guard listing.parts.first?.fingerprint == fingerprint else { return nil }
            return try CheckedKey(listing) { isMinimal in try export(fingerprint, isMinimal: isMinimal) }
        }
    }

    private func importKeys(_ packets: Bytes) throws {
        let exchange = Exchange(request: .importKeys, seconds: Self.secondsForKeys, input: Blob(packets).source())
        try tell(exchange, to: "import a key")
    }

    private func export(_ fingerprint: String, isMinimal: Bool) throws -> Bytes {
        let packets = Buffer()
        let exchange = Exchange(
            request: .export(fingerprint: fingerprint, isMinimal: isMinimal), seconds: Self.secondsForKeys,
            output: packets, outputLimit: Self.largestExport)
        try tell(exchange, to: "export a key")
        return packets.bytes
    }
}
