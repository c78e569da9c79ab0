internal import CGPGME
import Model
import Octets
import Platform
import WorkerProtocol

/// Making and reading OpenPGP messages.
extension Context {
    func signAndEncrypt(
        _ input: any ByteSource, to addressees: [GnuPGRequest.Addressee], signer: String?, output: any ByteSink
    ) throws {
        gpgme_set_armor(pointer, 1)
        if let signer { try withKey(signer) { try check(gpgme_signers_add(pointer, $0)) } }
        let wrapping = signer == nil ? GPGME_ENCRYPT_WRAP.rawValue : 0
        // The user vouched for these keys by importing them. Compression would leak what the padding of a letter hides.
        let flags = gpgme_encrypt_flags_t(
            GPGME_ENCRYPT_ALWAYS_TRUST.rawValue | GPGME_ENCRYPT_NO_COMPRESS.rawValue | wrapping)
        // Without the "!", GnuPG takes any key that holds this one, and encrypts to that key's newest subkey.
        let lines = addressees.flatMap { [$0.isHidden ? "--hidden" : "--no-hidden", "\($0.fingerprint)!"] }
        let names = lines.joined(separator: "\n")
        let operation = signer == nil ? gpgme_op_encrypt_ext : gpgme_op_encrypt_sign_ext
        try check(try pipe(input, to: output) { operation(pointer, nil, names, flags, $0, $1) })
    }

    func sign(_ input: any ByteSource, signer: String, output: any ByteSink) throws {
        gpgme_set_armor(pointer, 1)
        try withKey(signer) { try check(gpgme_signers_add(pointer, $0)) }
        try check(try pipe(input, to: output) { gpgme_op_sign(pointer, $0, $1, GPGME_SIG_MODE_DETACH) })
    }

    func decrypt(_ input: any ByteSource, sessionKey: Secret?, output: any ByteSink) throws -> Signatures {
        try sessionKey?.withRawBytes { key in
            let text = key.baseAddress?.assumingMemoryBound(to: CChar.self)
            try check(gpgme_set_ctx_flag(pointer, "override-session-key", text))
        }
        let error = try pipe(input, to: output) { gpgme_op_decrypt_verify(pointer, $0, $1) }
        if error != 0, sessionKey == nil, isForOthersOnly() { throw Refusal(.noSecretKey) }
        return try signatures(after: error)
    }

    func verify(_ input: any ByteSource, output: any ByteSink) throws -> Signatures {
        let error = try pipe(input, to: output) { gpgme_op_verify(pointer, $0, nil, $1) }
        return try signatures(after: error)
    }

    func verify(_ signature: Bytes, over input: any ByteSource) throws -> Signatures {
        let error = try withData(lending: signature) { signature in
            try withData(reading: input) { text in gpgme_op_verify(pointer, signature, text, nil) }
        }
        return try signatures(after: error)
    }

    private func pipe(
        _ input: any ByteSource, to output: any ByteSink,
        through operation: (gpgme_data_t?, gpgme_data_t?) -> gpgme_error_t
    ) throws -> gpgme_error_t {
        try withData(reading: input) { input in
            try withData(writing: output) { output in operation(input, output) }
        }
    }

    private func signatures(after error: gpgme_error_t) throws -> Signatures {
        guard error == 0 else { throw Refusal(reason(for: error)) }
        let found = linked(gpgme_op_verify_result(pointer)?.pointee.signatures, next: \.next)
        return Signatures(found.map(Self.signature))
    }

    private static func signature(_ found: _gpgme_signature) -> PGPContent.Signature {
        var signature = PGPContent.Signature(signer: bytes(found.fpr).text, verdict: verdict(on: found))
        signature.expires = found.exp_timestamp != 0
        return signature
    }

    /// For a hidden recipient, GnuPG 2.5 tries our key and reports whatever came of that.
    private func isForOthersOnly() -> Bool {
        let recipients = linked(gpgme_op_decrypt_result(pointer)?.pointee.recipients, next: \.next)
        return !recipients.isEmpty && recipients.allSatisfy { gpgme_err_code($0.status) == GPG_ERR_NO_SECKEY }
    }

    private func reason(for error: gpgme_error_t) -> Refusal.Reason {
        switch gpgme_err_code(error) {
        case GPG_ERR_NO_SECKEY:
            return .noSecretKey
        case GPG_ERR_NO_PIN_ENTRY, GPG_ERR_CANCELED, GPG_ERR_BAD_PASSPHRASE:
            let hasRecipients = gpgme_op_decrypt_result(pointer)?.pointee.recipients != nil
            return hasRecipients ? .keyLocked : .passphraseOnly
        default:
            return .damaged
        }
    }

    private static func verdict(on signature: _gpgme_signature) -> PGPContent.Signature.Verdict {
        switch gpgme_err_code(signature.status) {
        case GPG_ERR_NO_ERROR: signature.wrong_key_usage == 0 ? .good : .bad
        case GPG_ERR_KEY_EXPIRED, GPG_ERR_SIG_EXPIRED, GPG_ERR_CERT_REVOKED: .withdrawn
        case GPG_ERR_NO_PUBKEY: .unknownKey
        default: .bad
        }
    }
}
