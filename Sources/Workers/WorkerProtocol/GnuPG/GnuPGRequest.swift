import Octets

/// What mayfly asks of the worker that runs GnuPG. On the channel a secret follows each request, empty if there is
/// none, and then the worker sends a `GnuPGReply` at a time.
package enum GnuPGRequest: Equatable, Sendable {
    /// Takes public packets as input.
    case importKeys
    /// The secret is a key block.
    case importSecretKey
    /// Answered by a `KeyListing`.
    case list(fingerprint: String)
    /// Answered by `Fingerprints`.
    case listSecretKeys
    /// Gives packets as output.
    case export(fingerprint: String, isMinimal: Bool)
    /// Answered by a secret key block.
    case exportSecretKey(fingerprint: String)
    /// Answered by `Fingerprints`, of one key.
    case makeKey(userID: String)
    case addUserID(String, fingerprint: String)
    case putFirst(address: String, fingerprint: String)
    case addSubkey(fingerprint: String)
    case revoke(subkey: String?, fingerprint: String, isSuperseded: Bool)
    /// The secret is the passphrase.
    case unprotect(fingerprint: String)
    /// Signs and encrypts from input to output. With no signer, the input is a signed message already.
    case signAndEncrypt(to: [Addressee], signer: String?)
    /// Gives an armored, detached signature of the input as output.
    case sign(signer: String)
    /// Decrypts from input to output, and is answered by `Signatures`. The secret, if any, is a session key as a C
    /// string.
    case decrypt
    /// Goes from a signature that holds its text to that text, and is answered by `Signatures`.
    case verify
    /// Takes the signed text as input, and is answered by `Signatures`.
    case verifyDetached(signature: Bytes)

    /// A key or subkey to encrypt to.
    package struct Addressee: Equatable, Sendable {
        package let fingerprint: String
        /// Whether the ciphertext leaves out its key ID.
        package let isHidden: Bool

        package init(fingerprint: String, isHidden: Bool) {
            self.fingerprint = fingerprint
            self.isHidden = isHidden
        }
    }
}

extension GnuPGRequest: Wire {
    private enum Tag: UInt8 {
        case importKeys, importSecretKey, list, listSecretKeys, export, exportSecretKey
        case makeKey, addUserID, putFirst, addSubkey, revoke, unprotect
        case signAndEncrypt, sign, decrypt, verify, verifyDetached
    }

    package init(from reader: inout ByteReader) throws {
        switch try reader.choice() as Tag {
        case .importKeys: self = .importKeys
        case .importSecretKey: self = .importSecretKey
        case .list: self = .list(fingerprint: try reader.string())
        case .listSecretKeys: self = .listSecretKeys
        case .export: self = .export(fingerprint: try reader.string(), isMinimal: try reader.flag())
        case .exportSecretKey: self = .exportSecretKey(fingerprint: try reader.string())
        case .makeKey: self = .makeKey(userID: try reader.string())
        case .addUserID: self = .addUserID(try reader.string(), fingerprint: try reader.string())
        case .putFirst: self = .putFirst(address: try reader.string(), fingerprint: try reader.string())
        case .addSubkey: self = .addSubkey(fingerprint: try reader.string())
        case .revoke:
            let subkey = try reader.string()
            let fingerprint = try reader.string()
            let isWholeKey = try reader.flag()
            self = .revoke(subkey: isWholeKey ? nil : subkey, fingerprint: fingerprint, isSuperseded: try reader.flag())
        case .unprotect: self = .unprotect(fingerprint: try reader.string())
        case .signAndEncrypt:
            let signer = try reader.string()
            let addressees = try reader.list { Addressee(fingerprint: try $0.string(), isHidden: try $0.flag()) }
            self = .signAndEncrypt(to: addressees, signer: signer.isEmpty ? nil : signer)
        case .sign: self = .sign(signer: try reader.string())
        case .decrypt: self = .decrypt
        case .verify: self = .verify
        case .verifyDetached: self = .verifyDetached(signature: try reader.field())
        }
    }

    package func write(to message: inout Bytes) {
        func append(_ tag: Tag, _ strings: String..., flags: Bool...) {
            message.append(tag.rawValue)
            for string in strings { message.append(string: string) }
            for flag in flags { message.append(flag: flag) }
        }
        switch self {
        case .importKeys: append(.importKeys)
        case .importSecretKey: append(.importSecretKey)
        case .list(let fingerprint): append(.list, fingerprint)
        case .listSecretKeys: append(.listSecretKeys)
        case .export(let fingerprint, let isMinimal): append(.export, fingerprint, flags: isMinimal)
        case .exportSecretKey(let fingerprint): append(.exportSecretKey, fingerprint)
        case .makeKey(let userID): append(.makeKey, userID)
        case .addUserID(let userID, let fingerprint): append(.addUserID, userID, fingerprint)
        case .putFirst(let address, let fingerprint): append(.putFirst, address, fingerprint)
        case .addSubkey(let fingerprint): append(.addSubkey, fingerprint)
        case .revoke(let subkey, let fingerprint, let isSuperseded):
            append(.revoke, subkey ?? "", fingerprint, flags: subkey == nil, isSuperseded)
        case .unprotect(let fingerprint): append(.unprotect, fingerprint)
        case .signAndEncrypt(let addressees, let signer):
            append(.signAndEncrypt, signer ?? "")
            message.append(list: addressees) { message, addressee in
                message.append(string: addressee.fingerprint)
                message.append(flag: addressee.isHidden)
            }
        case .sign(let signer): append(.sign, signer)
        case .decrypt: append(.decrypt)
        case .verify: append(.verify)
        case .verifyDetached(let signature):
            append(.verifyDetached)
            message.append(field: signature)
        }
    }
}
