internal import CGPGME
import Platform

extension GnuPG {
    /// Armored, and signed by `signer`, whose secret is in the home.
    public func signAndEncrypt(_ plaintext: Bytes, to recipients: [String], hiding hidden: [String], signer: String)
        throws -> Bytes
    {
        let context = try context(usingSecrets: true)
        gpgme_set_armor(context.pointer, 1)
        try context.requiringKey(signer) { try check(gpgme_signers_add(context.pointer, $0), "sign") }
        // The user vouched for these keys by importing them. Compression would leak what the padding of a letter hides.
        let flags = gpgme_encrypt_flags_t(GPGME_ENCRYPT_ALWAYS_TRUST.rawValue | GPGME_ENCRYPT_NO_COMPRESS.rawValue)
        return try withInput(plaintext) { input in
            try collect {
                let names = recipients.map { (hidden.contains($0) ? "--hidden\n" : "--no-hidden\n") + $0 }.joined(
                    separator: "\n")
                try check(gpgme_op_encrypt_sign_ext(context.pointer, nil, names, flags, input, $0), "encrypt")
            }
        }
    }
}
