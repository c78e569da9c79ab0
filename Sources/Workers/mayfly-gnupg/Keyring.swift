internal import CGPGME
import Octets
import Platform
import WorkerProtocol

/// Putting keys into the home, and taking them out.
extension Context {
    func importKeys(from input: any ByteSource) throws {
        try withData(reading: input) { try check(gpgme_op_import(pointer, $0)) }
    }

    func importSecretKey(_ block: Secret) throws {
        try withData(lending: block) { try check(gpgme_op_import(pointer, $0)) }
        // When the agent does not start, GnuPG takes the public half alone and reports success.
        let result = try require(gpgme_op_import_result(pointer)).pointee
        let tookPublicHalf = result.secret_read > 0 && result.imported + result.unchanged > 0
        let tookSecretHalf = result.secret_imported + result.secret_unchanged > 0
        if tookPublicHalf, !tookSecretHalf { throw Refusal(.secretNotTaken) }
    }

    func export(_ fingerprint: String, isMinimal: Bool, to output: any ByteSink) throws {
        let mode = gpgme_export_mode_t(isMinimal ? GPGME_EXPORT_MODE_MINIMAL : 0)
        try withData(writing: output) { try check(gpgme_op_export(pointer, fingerprint, mode, $0)) }
    }

    func exportSecretKey(_ fingerprint: String) throws -> Secret {
        let mode = gpgme_export_mode_t(GPGME_EXPORT_MODE_SECRET)
        return try collectSecret { try check(gpgme_op_export(pointer, fingerprint, mode, $0)) }
    }

    func secretFingerprints() throws -> Fingerprints {
        try check(gpgme_op_keylist_start(pointer, nil, 1))
        var fingerprints: [String] = []
        while true {
            var key: gpgme_key_t?
            let error = gpgme_op_keylist_next(pointer, &key)
            guard gpgme_err_code(error) != GPG_ERR_EOF else { return Fingerprints(fingerprints) }
            try check(error)
            defer { gpgme_key_unref(key) }
            fingerprints.append(bytes(try require(key).pointee.fpr).text)
        }
    }

    func listing(of fingerprint: String) throws -> KeyListing {
        try withKey(fingerprint) { key in
            let parts = linked(key.pointee.subkeys, next: \.next).map(KeyListing.Part.init)
            let userIDs = linked(key.pointee.uids, next: \.next).map(KeyListing.UserID.init)
            return KeyListing(parts: parts, userIDs: userIDs)
        }
    }
}

extension KeyListing.Part {
    fileprivate init(_ listed: _gpgme_subkey) {
        let expires = Self.time(listed.expires)
        self.init(
            fingerprint: bytes(listed.fpr).text, created: Self.time(listed.timestamp),
            expires: expires > 0 ? expires : nil,
            validity: KeyListing.Validity(isBound: listed.invalid == 0, isRevoked: listed.revoked != 0),
            canEncrypt: listed.can_encrypt != 0)
    }

    /// Times are signed in GPGME 1 and unsigned in GPGME 2. In both, -1 stands for one that it could not read.
    private static func time(_ value: some FixedWidthInteger) -> Seconds {
        max(Seconds(truncatingIfNeeded: value), 0)
    }
}

extension KeyListing.UserID {
    fileprivate init(_ listed: _gpgme_user_id) {
        let validity = KeyListing.Validity(isBound: listed.invalid == 0, isRevoked: listed.revoked != 0)
        self.init(name: bytes(listed.name), address: bytes(listed.address), validity: validity)
    }
}
