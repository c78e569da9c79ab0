internal import CGPGME
import Octets
import Platform
import WorkerProtocol

/// One GPGME context, for one request. It never uses the network.
final class Context {
    let pointer: gpgme_ctx_t

    /// Points every later context at this gpg and this home.
    static func startGPGME(gpg: String, home: String) throws {
        // GPGME also runs gpg with no home named, to ask for its version.
        Environment["GNUPGHOME"] = home
        // mayfly has found gpg already, so GPGME need not run four programs to look for it.
        guard gpgme_set_global_flag("disable-gpgconf", "1") == 0, gpgme_check_version(nil) != nil,
            gpgme_set_engine_info(GPGME_PROTOCOL_OpenPGP, gpg.system, home.system) == 0,
            gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP) == 0
        else { throw Refusal(.gpgDoesNotRun) }
    }

    init() throws {
        var made: gpgme_ctx_t?
        try check(gpgme_new(&made))
        pointer = try require(made)
        try check(gpgme_set_pinentry_mode(pointer, GPGME_PINENTRY_MODE_CANCEL))
        gpgme_set_offline(pointer, 1)
    }

    deinit { gpgme_release(pointer) }

    func withKey<Result>(_ fingerprint: String, _ body: (gpgme_key_t) throws -> Result) throws -> Result {
        var key: gpgme_key_t?
        let error = gpgme_get_key(pointer, fingerprint, &key, 0)
        guard gpgme_err_code(error) != GPG_ERR_EOF else { throw Refusal(.noSuchKey) }
        try check(error)
        defer { gpgme_key_unref(key) }
        return try body(try require(key))
    }
}
