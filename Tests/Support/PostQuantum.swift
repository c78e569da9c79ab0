/// A folder with the libcrypto of OpenSSL 3.5 or later, for a system whose own is older.
public let laterOpenSSL: String? = Environment["MAYFLY_TEST_OPENSSL"]

public let systemHasMLKEM: Bool = {
    let listing = try? execute(["/usr/bin/openssl", "list", "-kem-algorithms"], environment: [:])
    return listing?.text.contains("ML-KEM-768") == true
}()

public let needsMLKEM: ConditionTrait = .enabled(if: systemHasMLKEM || laterOpenSSL != nil, "there is no OpenSSL 3.5")
public let needsBothLibraries: ConditionTrait = .enabled(
    if: !systemHasMLKEM && laterOpenSSL != nil, "it needs an OpenSSL with ML-KEM, and one without")

extension User {
    /// Someone whose identity was made where there is ML-KEM.
    public static func postQuantum(_ name: String) throws -> User {
        let user = try User(name, .none)
        user.useMLKEM(true)
        try user.run("init", "--name", name, "--email", user.address, "--no-passphrase")
        return user
    }

    /// Moves them to a system with it, or to this one as it is.
    public func useMLKEM(_ isThere: Bool) { environment["LD_LIBRARY_PATH"] = isThere ? laterOpenSSL : nil }
}

extension Bytes {
    /// The version of the envelope in a carrier.
    public var envelopeVersion: UInt8? { Base64.decode(envelopeBase64.chunk).dropFirst(6).first }
}
