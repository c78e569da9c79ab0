internal import CCrypto
import Octets
import Platform

/// AES-256-GCM under one key, with the tag after the ciphertext. Not for sharing between threads.
public final class AEAD {
    public static let tagSize: Int = 16
    public static let nonceSize: Int = 12

    private let context: OpaquePointer

    public init(key: Secret) throws {
        precondition(key.count == 32)
        context = try require(EVP_CIPHER_CTX_new())
        let cipher = try require(Library.aesGCM)
        try key.withRawBytes { try check(EVP_CipherInit_ex2(context, cipher, $0.start, nil, 1, nil)) }
    }

    deinit { EVP_CIPHER_CTX_free(context) }

    public func seal(_ plaintext: any SecretPiece, nonce: Bytes, associated: Bytes = []) throws -> Bytes {
        try Bytes(unsafeUninitializedCapacity: plaintext.count + Self.tagSize) { buffer, count in
            let output = try require(buffer.baseAddress)
            try run(encrypting: true, plaintext, nonce: nonce, associated: associated, into: output)
            var written: Int32 = 0
            try check(EVP_CipherFinal_ex(context, output, &written))
            try check(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, output + plaintext.count))
            count = plaintext.count + Self.tagSize
        }
    }

    /// Returns nil if the tag is wrong.
    public func open(_ sealed: Chunk, nonce: Bytes, associated: Bytes = []) throws -> Bytes? {
        guard sealed.count >= Self.tagSize else { return nil }
        var isSound = false
        let plaintext = try Bytes(unsafeUninitializedCapacity: sealed.count) { buffer, count in
            isSound = try open(sealed, nonce: nonce, associated: associated, into: try require(buffer.baseAddress))
            count = sealed.count - Self.tagSize
        }
        return isSound ? plaintext : nil
    }

    /// `open`, into locked memory.
    func openSecret(_ sealed: Chunk, nonce: Bytes, associated: Bytes = []) throws -> Secret? {
        guard sealed.count >= Self.tagSize else { return nil }
        var isSound = false
        let plaintext = try Secret(count: sealed.count - Self.tagSize) {
            isSound = try open(sealed, nonce: nonce, associated: associated, into: try require($0.start))
        }
        return isSound ? plaintext : nil
    }

    /// A random nonce, then the sealed bytes: for keys that seal many things in no order.
    public func box(_ plaintext: any SecretPiece, associated: Bytes) throws -> Bytes {
        let nonce = try Bytes.random(Self.nonceSize)
        return nonce + (try seal(plaintext, nonce: nonce, associated: associated))
    }

    public func unbox(_ box: Chunk, associated: Bytes) throws -> Secret? {
        try openSecret(box.dropFirst(Self.nonceSize), nonce: Bytes(box.prefix(Self.nonceSize)), associated: associated)
    }

    /// `unbox`, for what holds no key, to the start of `room`. Returns the size; or nil, and then nothing of it stays.
    public func unbox(_ box: Chunk, associated: Bytes, into room: UnsafeMutableRawBufferPointer) throws -> Int? {
        let size = box.count - Self.nonceSize - Self.tagSize
        guard size >= 0, size <= room.count, let output = room.start else { return nil }
        let nonce = Bytes(box.prefix(Self.nonceSize))
        if try open(box.dropFirst(Self.nonceSize), nonce: nonce, associated: associated, into: output) { return size }
        output.update(repeating: 0, count: size)
        return nil
    }

    private func open(_ sealed: Chunk, nonce: Bytes, associated: Bytes, into output: UnsafeMutablePointer<UInt8>) throws
        -> Bool
    {
        try run(encrypting: false, sealed.dropLast(Self.tagSize), nonce: nonce, associated: associated, into: output)
        var tag = Bytes(sealed.suffix(Self.tagSize))
        try check(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, &tag))
        var written: Int32 = 0
        return succeeds(EVP_CipherFinal_ex(context, output, &written))
    }

    private func run(
        encrypting: Bool, _ input: any SecretPiece, nonce: Bytes, associated: Bytes,
        into output: UnsafeMutablePointer<UInt8>
    ) throws {
        precondition(nonce.count == Self.nonceSize)
        var written: Int32 = 0
        try check(EVP_CipherInit_ex2(context, nil, nil, nonce, encrypting ? 1 : 0, nil))
        if !associated.isEmpty {
            try check(EVP_CipherUpdate(context, nil, &written, associated, Int32(associated.count)))
        }
        try input.withRawBytes { try check(EVP_CipherUpdate(context, output, &written, $0.start, Int32($0.count))) }
    }
}

/// AES-256-CTR, which both encrypts and decrypts. It authenticates nothing.
public func aesCTR(_ input: Bytes, key: Secret, iv: Bytes) throws -> Bytes {
    precondition(key.count == 32 && iv.count == 16)
    let context = try require(EVP_CIPHER_CTX_new())
    defer { EVP_CIPHER_CTX_free(context) }
    let cipher = try require(Library.aesCTR)
    try key.withRawBytes { try check(EVP_EncryptInit_ex2(context, cipher, $0.start, iv, nil)) }
    var output = Bytes(zeros: input.count)
    var written: Int32 = 0
    try check(EVP_EncryptUpdate(context, &output, &written, input, Int32(input.count)))
    return output
}
