internal import CGPGME
import Octets
import Platform
import WorkerProtocol

/// Making and changing a key whose secret is in the home.
extension Context {
    private static let curve = "nistp256"
    private static let forever = UInt32(GPGME_CREATE_NOPASSWD | GPGME_CREATE_NOEXPIRE)

    func makeKey(userID: String) throws -> String {
        let flags = Self.forever | UInt32(GPGME_CREATE_SIGN | GPGME_CREATE_CERT)
        try check(gpgme_op_createkey(pointer, userID, Self.curve, 0, 0, nil, flags))
        let fingerprint = try require(gpgme_op_genkey_result(pointer)?.pointee.fpr)
        return bytes(fingerprint).text
    }

    func addUserID(_ userID: String, to fingerprint: String) throws {
        try withKey(fingerprint) { try check(gpgme_op_adduid(pointer, $0, userID, 0)) }
    }

    func putFirst(address: String, in fingerprint: String) throws {
        try withKey(fingerprint) { key in
            let userIDs = linked(key.pointee.uids, next: \.next).filter { $0.revoked == 0 }
            let chosen = userIDs.first { bytes($0.address).text.lowercased() == address }
            guard let chosen, userIDs.count > 1 else { return }
            let error = gpgme_op_set_uid_flag(pointer, key, chosen.uid, "primary", nil)
            // GnuPG 2.5 calls it an error if that one is marked already. The primary one is listed first.
            if userIDs[0].uid != chosen.uid { try check(error) }
        }
    }

    func addSubkey(to fingerprint: String) throws {
        let flags = Self.forever | UInt32(GPGME_CREATE_ENCR)
        try withKey(fingerprint) { try check(gpgme_op_createsubkey(pointer, $0, Self.curve, 0, 0, flags)) }
    }

    func revoke(subkey: String?, of fingerprint: String, isSuperseded: Bool) throws {
        let dialogue = RevocationDialogue(subkey: subkey, isSuperseded: isSuperseded)
        defer { withExtendedLifetime(dialogue) {} }
        let handle = Unmanaged.passUnretained(dialogue).toOpaque()
        try withKey(fingerprint) { key in
            try withData(writing: Consumer { _ in }) { screen in
                try check(gpgme_op_interact(pointer, key, 0, RevocationDialogue.callback, handle, screen))
            }
        }
    }

    func unprotect(_ fingerprint: String, passphrase: Secret) throws {
        let dialogue = PassphraseDialogue(old: passphrase)
        defer { withExtendedLifetime(dialogue) {} }
        try check(gpgme_set_pinentry_mode(pointer, GPGME_PINENTRY_MODE_LOOPBACK))
        gpgme_set_passphrase_cb(pointer, PassphraseDialogue.callback, Unmanaged.passUnretained(dialogue).toOpaque())
        try withKey(fingerprint) { key in
            guard gpgme_op_passwd(pointer, key, 0) == 0 else { throw Refusal(.wrongPassphrase) }
        }
    }
}
