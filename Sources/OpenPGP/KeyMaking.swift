import Crypto
import Octets
import Platform
import WorkerProtocol

/// Making and changing the user's own key.
extension GnuPG {
    /// Makes a P-256 primary key and returns its fingerprint.
    public func makeKey(userID: String) throws -> String {
        let exchange = Self.exchange(.makeKey(userID: userID))
        return try explaining(exchange, "make a key") {
            let made: Fingerprints = try run(exchange).answer
            guard made.all.count == 1 else { throw MalformedWire() }
            return made.all[0]
        }
    }

    public func addUserID(_ userID: String, to fingerprint: String) throws {
        try tell(Self.exchange(.addUserID(userID, fingerprint: fingerprint)), to: "add an address")
    }

    /// Marks the user ID with this address as the primary one. Unmarked, the newest or the longest counts as that.
    public func putFirst(address: String, in fingerprint: String) throws {
        try tell(Self.exchange(.putFirst(address: address, fingerprint: fingerprint)), to: "order the addresses")
    }

    /// Adds a subkey that reads envelopes.
    public func addSubkey(to fingerprint: String) throws {
        try tell(Self.exchange(.addSubkey(fingerprint: fingerprint)), to: "make a subkey")
    }

    /// Revokes a subkey, or with nil the whole key.
    /// - Parameter isSuperseded: false gives no reason, which other programs take to hold at any date.
    public func revoke(subkey: String?, of fingerprint: String, isSuperseded: Bool) throws {
        let request = GnuPGRequest.revoke(subkey: subkey, fingerprint: fingerprint, isSuperseded: isSuperseded)
        try tell(Self.exchange(request), to: "revoke a key")
    }

    /// The key's P-256 secrets that have no passphrase, the primary first.
    public func privateKeys(of fingerprint: String) throws -> [PrivateKey] {
        let exchange = Self.exchange(.exportSecretKey(fingerprint: fingerprint))
        return try explaining(exchange, "export a secret key") {
            let (_, block): (Done, Secret) = try run(exchange)
            return try SecretKeyBlock.keys(in: block)
        }
    }

    /// The fingerprints of the keys whose secrets are in the home.
    public func secretFingerprints() throws -> [String] {
        let found: Fingerprints = try ask(Self.exchange(.listSecretKeys), to: "list keys")
        return found.all
    }

    /// Takes the passphrase off a secret key in this home. False if it is the wrong one.
    public func unprotect(_ fingerprint: String, passphrase: Secret) throws -> Bool {
        let exchange = Self.exchange(.unprotect(fingerprint: fingerprint), secret: passphrase)
        return try explaining(exchange, "take the passphrase off") {
            do {
                let _: Done = try run(exchange).answer
                return true
            } catch let refusal as Refusal where refusal.reason == .wrongPassphrase {
                return false
            }
        }
    }

    /// The limit is met only on a machine that has all but stopped.
    private static func exchange(_ request: GnuPGRequest, secret: Secret? = nil) -> Exchange {
        Exchange(request: request, seconds: 120, secret: secret)
    }
}
