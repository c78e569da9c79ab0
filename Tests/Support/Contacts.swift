import Model

extension CheckedKey.Part {
    /// A key that exists only as a value, for tests of Policy.
    public static func madeUp(
        _ fingerprint: String, created: Seconds = 100, expires: Seconds? = nil, isRevoked: Bool = false,
        canEncrypt: Bool = true, readsEnvelopes: Bool = true
    ) -> CheckedKey.Part {
        CheckedKey.Part(
            fingerprint: fingerprint, created: created, expires: expires, isRevoked: isRevoked, canEncrypt: canEncrypt,
            point: fingerprint.bytes, readsEnvelopes: readsEnvelopes)
    }
}

extension Contact {
    /// By default Bob has the key "BOB", the subkey "BOB1" and the address bob@example.org.
    public static func madeUp(
        _ name: String, addresses: [String]? = nil, primary: CheckedKey.Part? = nil, subkeys: [CheckedKey.Part]? = nil
    ) -> Contact {
        let addresses = addresses ?? ["\(name.lowercased())@example.org"]
        let key = CheckedKey(
            block: [], primary: primary ?? .madeUp(name.uppercased(), canEncrypt: false),
            subkeys: subkeys ?? [.madeUp(name.uppercased() + "1")], name: name, addresses: addresses)
        return Contact(key: key, name: name, addresses: addresses)
    }
}
