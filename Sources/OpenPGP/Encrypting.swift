internal import CGPGME
import Octets

extension GnuPG {
    /// A key or subkey to encrypt to.
    public struct Subkey {
        let fingerprint: String
        /// Whether the ciphertext leaves out its key ID.
        let isHidden: Bool

        public init(fingerprint: String, isHidden: Bool) {
            self.fingerprint = fingerprint
            self.isHidden = isHidden
        }
    }

    /// Armored, and signed by `signer`, whose secret is in the home.
    public func signAndEncrypt(_ plaintext: any ByteSource, to subkeys: [Subkey], signer: String, output: any ByteSink)
        throws
    {
        let context = try context(usingSecrets: true)
        gpgme_set_armor(context.pointer, 1)
        try context.requiringKey(signer) { try check(gpgme_signers_add(context.pointer, $0), "sign") }
        // The user vouched for these keys by importing them. Compression would leak what the padding of a letter hides.
        let flags = gpgme_encrypt_flags_t(GPGME_ENCRYPT_ALWAYS_TRUST.rawValue | GPGME_ENCRYPT_NO_COMPRESS.rawValue)
        // Without the "!", GnuPG takes any key that holds this one, and encrypts to that key's newest subkey.
        let names = subkeys.map { "\($0.isHidden ? "--hidden" : "--no-hidden")\n\($0.fingerprint)!" }
        let input = try StreamData(reading: plaintext)
        let ciphertext = try StreamData(writing: output)
        let error = gpgme_op_encrypt_sign_ext(
            context.pointer, nil, names.joined(separator: "\n"), flags, input.data, ciphertext.data)
        if let failure = input.failure ?? ciphertext.failure { throw failure }
        try check(error, "encrypt")
    }
}
