internal import CGPGME
import Octets

/// One GPGME context. It never uses the network.
final class Context {
    let pointer: gpgme_ctx_t

    init(home: String) throws {
        try Installation.gpg()
        var made: gpgme_ctx_t?
        try check(gpgme_new(&made), "start")
        pointer = try require(made, "start")
        try check(gpgme_ctx_set_engine_info(pointer, GPGME_PROTOCOL_OpenPGP, nil, home), "start")
        try check(gpgme_set_pinentry_mode(pointer, GPGME_PINENTRY_MODE_CANCEL), "start")
        gpgme_set_offline(pointer, 1)
    }

    deinit { gpgme_release(pointer) }

    /// Nil if the home has no such key.
    func withKey<Result>(_ fingerprint: String, _ body: (gpgme_key_t) throws -> Result) throws -> Result? {
        var key: gpgme_key_t?
        let error = gpgme_get_key(pointer, fingerprint, &key, 0)
        guard gpgme_err_code(error) != GPG_ERR_EOF else { return nil }
        try check(error, "list a key")
        defer { gpgme_key_unref(key) }
        return try body(try require(key, "list a key"))
    }

    func requiringKey<Result>(_ fingerprint: String, _ body: (gpgme_key_t) throws -> Result) throws -> Result {
        try require(try withKey(fingerprint, body), "find the key \(fingerprint)")
    }
}

/// `action` completes "GnuPG could not …".
func check(_ error: gpgme_error_t, _ action: String) throws {
    guard error != 0 else { return }
    throw Failure(
        .tryAgain, "GnuPG could not \(action): \(String(cString: gpgme_strerror(error)))",
        hint: "check the clock and the free space on tmpfs; 'mayfly doctor' checks the rest")
}

func require<Value>(_ value: Value?, _ action: String) throws -> Value {
    guard let value else { throw Failure(.tryAgain, "GnuPG could not \(action)", hint: "run 'mayfly doctor'") }
    return value
}

func string(_ pointer: UnsafeMutablePointer<CChar>?) -> String? {
    pointer.map { String(cString: $0).withAccentRunsBroken }
}

/// The nodes of one of GPGME's linked lists.
func linked<Node>(_ first: UnsafeMutablePointer<Node>?, next: (Node) -> UnsafeMutablePointer<Node>?) -> [Node] {
    var nodes: [Node] = []
    var cursor = first
    while let node = cursor?.pointee {
        nodes.append(node)
        cursor = next(node)
    }
    return nodes
}
