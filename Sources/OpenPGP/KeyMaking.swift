internal import CGPGME
import Crypto
import KeyBlock
import Platform

extension GnuPG {
    private static let forever = UInt32(GPGME_CREATE_NOPASSWD | GPGME_CREATE_NOEXPIRE)

    /// Makes a P-256 primary key and returns its fingerprint.
    public func makeKey(userID: String) throws -> String {
        let context = try context(usingSecrets: true)
        let flags = Self.forever | UInt32(GPGME_CREATE_SIGN | GPGME_CREATE_CERT)
        try check(gpgme_op_createkey(context.pointer, userID, "nistp256", 0, 0, nil, flags), "make a key")
        let fingerprint = try require(string(gpgme_op_genkey_result(context.pointer)?.pointee.fpr), "make a key")
        return fingerprint
    }

    public func addUserID(_ userID: String, to fingerprint: String) throws {
        let context = try context(usingSecrets: true)
        try context.requiringKey(fingerprint) {
            try check(gpgme_op_adduid(context.pointer, $0, userID, 0), "add an address")
        }
    }

    /// Marks the user ID with this address as the primary one. Unmarked, the newest or the longest counts as that.
    public func putFirst(address: String, in fingerprint: String) throws {
        let context = try context(usingSecrets: true)
        try context.requiringKey(fingerprint) { key in
            let userIDs = linked(key.pointee.uids, next: \.next).filter { $0.revoked == 0 }
            guard userIDs.count > 1, let chosen = userIDs.first(where: { string($0.address)?.lowercased() == address })
            else { return }
            try check(gpgme_op_set_uid_flag(context.pointer, key, chosen.uid, "primary", nil), "order the addresses")
        }
    }

    /// Adds a subkey that reads envelopes.
    public func addSubkey(to fingerprint: String) throws {
        let context = try context(usingSecrets: true)
        let flags = Self.forever | UInt32(GPGME_CREATE_ENCR)
        try context.requiringKey(fingerprint) {
            try check(gpgme_op_createsubkey(context.pointer, $0, "nistp256", 0, 0, flags), "make a subkey")
        }
    }

    /// The key's P-256 secrets that have no passphrase, the primary first.
    public func privateKeys(of fingerprint: String) throws -> [PrivateKey] {
        let context = try context(usingSecrets: true)
        let mode = gpgme_export_mode_t(GPGME_EXPORT_MODE_SECRET)
        let block = try collectSecret {
            try check(gpgme_op_export(context.pointer, fingerprint, mode, $0), "export a secret key")
        }
        return try SecretKeyBlock.keys(in: block)
    }

    /// The fingerprints of the keys whose secrets are in the home.
    public func secretFingerprints() throws -> [String] {
        let context = try context(usingSecrets: true)
        try check(gpgme_op_keylist_start(context.pointer, nil, 1), "list keys")
        var fingerprints: [String] = []
        var key: gpgme_key_t?
        while gpgme_op_keylist_next(context.pointer, &key) == 0 {
            fingerprints += [string(key?.pointee.fpr)].compactMap { $0 }
            gpgme_key_unref(key)
        }
        return fingerprints
    }

    /// Revokes a subkey, or with nil the whole key.
    /// - Parameter isSuperseded: false gives no reason, which other programs take to hold at any date.
    public func revoke(subkey: String?, of fingerprint: String, isSuperseded: Bool) throws {
        let dialogue = Dialogue(
            commands: (subkey.map { ["key \($0)"] } ?? []) + ["revkey", "save"], reason: isSuperseded ? "2" : "0")
        let context = try context(usingSecrets: true)
        try context.requiringKey(fingerprint) { key in
            _ = try collect { output in
                let respond: gpgme_interact_cb_t = { handle, _, prompt, descriptor in
                    guard descriptor >= 0 else { return 0 }
                    guard let handle, let prompt,
                        let answer = Unmanaged<Dialogue>.fromOpaque(handle).takeUnretainedValue().answer(
                            String(cString: prompt)),
                        gpgme_io_writen(descriptor, answer + "\n", answer.utf8.count + 1) == 0
                    else { return gpgme_error(GPG_ERR_UNEXPECTED) }
                    return 0
                }
                try withExtendedLifetime(dialogue) {
                    let handle = Unmanaged.passUnretained(dialogue).toOpaque()
                    try check(gpgme_op_interact(context.pointer, key, 0, respond, handle, output), "revoke a key")
                }
            }
        }
    }

    /// Takes the passphrase off a secret key in this home. False if it is the wrong one.
    public func unprotect(_ fingerprint: String, passphrase: Secret) throws -> Bool {
        let context = try context(usingSecrets: true)
        try check(gpgme_set_pinentry_mode(context.pointer, GPGME_PINENTRY_MODE_LOOPBACK), "start")
        let answers = Passphrases(old: passphrase)
        let respond: gpgme_passphrase_cb_t = { handle, _, _, _, descriptor in
            guard let handle, Unmanaged<Passphrases>.fromOpaque(handle).takeUnretainedValue().answer(on: descriptor)
            else { return gpgme_error(GPG_ERR_CANCELED) }
            return 0
        }
        gpgme_set_passphrase_cb(context.pointer, respond, Unmanaged.passUnretained(answers).toOpaque())
        return try withExtendedLifetime(answers) {
            try context.requiringKey(fingerprint) { gpgme_op_passwd(context.pointer, $0, 0) == 0 }
        }
    }
}

/// Our side of `gpg --edit-key`. It goes by each prompt's keyword, and gives up on one that it does not know.
private final class Dialogue {
    private var commands: ArraySlice<String>
    private let reason: String

    init(commands: [String], reason: String) {
        self.commands = commands[...]
        self.reason = reason
    }

    func answer(_ prompt: String) -> String? {
        switch prompt {
        case "keyedit.prompt": commands.popFirst()
        case "keyedit.revoke.subkey.okay", "ask_revocation_reason.okay": "y"
        case "ask_revocation_reason.code": reason
        case "ask_revocation_reason.text": ""
        default: nil
        }
    }
}

/// Our side of `gpg --passwd`: the old passphrase, then an empty new one.
private final class Passphrases {
    private let old: Secret
    private var asked = 0

    init(old: Secret) { self.old = old }

    func answer(on descriptor: Int32) -> Bool {
        asked += 1
        let wroteOld = asked > 1 || old.withRawBytes { gpgme_io_writen(descriptor, $0.baseAddress, $0.count) == 0 }
        return wroteOld && gpgme_io_writen(descriptor, "\n", 1) == 0
    }
}
