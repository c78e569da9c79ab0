internal import CGPGME
import Model
import Octets
import Platform

extension GnuPG {
    /// Decrypts with a secret in the home or with `sessionKey`, and checks signatures against the keys in the home.
    public func decrypt(_ message: Bytes, sessionKey: Secret? = nil) throws -> PGPContent {
        let context = try context(usingSecrets: true)
        try sessionKey?.withRawBytes {
            let text = $0.baseAddress?.assumingMemoryBound(to: CChar.self)
            try check(gpgme_set_ctx_flag(context.pointer, "override-session-key", text), "decrypt")
        }
        return try context.read(message) { gpgme_op_decrypt_verify(context.pointer, $0, $1) }
    }

    /// Checks a signature that holds its text, or a detached one over `signed`.
    public func verify(_ signature: Bytes, over signed: Bytes? = nil) throws -> PGPContent {
        let context = try context()
        guard let signed else { return try context.read(signature) { gpgme_op_verify(context.pointer, $0, nil, $1) } }
        let checked = try withInput(signed) { text in
            try context.read(signature) { signature, _ in gpgme_op_verify(context.pointer, signature, text, nil) }
        }
        return PGPContent(plaintext: signed, signatures: checked.signatures)
    }

}

extension Context {
    /// Runs an operation from `message` to a buffer. GnuPG writes plaintext before its integrity check, so the buffer
    /// is handed over only if there was no error at all.
    fileprivate func read(_ message: Bytes, _ operation: (gpgme_data_t?, gpgme_data_t?) -> gpgme_error_t) throws
        -> PGPContent
    {
        let (buffer, limit) = (Buffer(), PGPLimit.expansion(of: message.count))
        let output = try Output(into: buffer, limit: limit)
        let error = try Deadline.enforce(seconds: PGPLimit.seconds(for: message.count)) {
            try withInput(message) { operation($0, output.data) }
        }
        guard !output.overflowed else {
            throw Failure(
                .badInput, "the OpenPGP data expands past the size limit of \(limit >> 20) MiB",
                hint: "'mayfly open --raw' gives the message as it arrived")
        }
        guard error == 0 else { throw fault(error) }
        let signatures = linked(gpgme_op_verify_result(pointer)?.pointee.signatures, next: \.next)
        return PGPContent(
            plaintext: buffer.bytes,
            signatures: signatures.map { PGPContent.Signature(signer: string($0.fpr) ?? "", verdict: Self.verdict($0)) }
        )
    }

    private func fault(_ error: gpgme_error_t) -> PGPFault {
        let hasRecipients = gpgme_op_decrypt_result(pointer)?.pointee.recipients != nil
        switch gpgme_err_code(error) {
        case GPG_ERR_NO_SECKEY: return .noSecretKey
        case GPG_ERR_NO_PIN_ENTRY, GPG_ERR_CANCELED, GPG_ERR_BAD_PASSPHRASE:
            return hasRecipients ? .keyLocked : .passphraseOnly
        default: return .damaged
        }
    }

    private static func verdict(_ signature: _gpgme_signature) -> PGPContent.Signature.Verdict {
        switch gpgme_err_code(signature.status) {
        case GPG_ERR_NO_ERROR: signature.wrong_key_usage == 0 ? .good : .bad
        case GPG_ERR_KEY_EXPIRED, GPG_ERR_SIG_EXPIRED, GPG_ERR_CERT_REVOKED: .withdrawn
        case GPG_ERR_NO_PUBKEY: .unknownKey
        default: .bad
        }
    }
}
