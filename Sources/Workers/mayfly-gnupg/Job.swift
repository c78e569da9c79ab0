import Octets
import Platform
import WorkerProtocol

/// Carries out one request. Its input and output stream over the channel, where mayfly sets their limits.
struct Job {
    private let channel: Channel
    private let context: Context
    private let input: any ByteSource
    private let output: BufferedWriter

    init(on channel: Channel) throws {
        self.channel = channel
        context = try Context()
        input = Producer {
            try channel.send(GnuPGReply.needsInput.wireBytes)
            let bytes = try channel.receive(limit: streamChunkSize)
            return bytes.isEmpty ? nil : bytes[...]
        }
        output = BufferedWriter(Consumer { try channel.send(GnuPGReply.output($0).wireBytes) })
    }

    func perform(_ request: GnuPGRequest, with secret: Secret) throws {
        var answer: any Wire = Done()
        var secretAnswer: any SecretPiece = Bytes()
        switch request {
        case .importKeys:
            try context.importKeys(from: input)
        case .importSecretKey:
            try context.importSecretKey(secret)
        case .list(let fingerprint):
            answer = try context.listing(of: fingerprint)
        case .listSecretKeys:
            answer = try context.secretFingerprints()
        case .export(let fingerprint, let isMinimal):
            try context.export(fingerprint, isMinimal: isMinimal, to: output)
        case .exportSecretKey(let fingerprint):
            secretAnswer = try context.exportSecretKey(fingerprint)
        case .makeKey(let userID):
            answer = Fingerprints([try context.makeKey(userID: userID)])
        case .addUserID(let userID, let fingerprint):
            try context.addUserID(userID, to: fingerprint)
        case .putFirst(let address, let fingerprint):
            try context.putFirst(address: address, in: fingerprint)
        case .addSubkey(let fingerprint):
            try context.addSubkey(to: fingerprint)
        case .revoke(let subkey, let fingerprint, let isSuperseded):
            try context.revoke(subkey: subkey, of: fingerprint, isSuperseded: isSuperseded)
        case .unprotect(let fingerprint):
            try context.unprotect(fingerprint, passphrase: secret)
        case .signAndEncrypt(let addressees, let signer):
            try context.signAndEncrypt(input, to: addressees, signer: signer, output: output)
        case .sign(let signer):
            try context.sign(input, signer: signer, output: output)
        case .decrypt:
            answer = try context.decrypt(input, sessionKey: secret.count == 0 ? nil : secret, output: output)
        case .verify:
            answer = try context.verify(input, output: output)
        case .verifyDetached(let signature):
            answer = try context.verify(signature, over: input)
        }
        try output.flush()
        try channel.send(GnuPGReply.done(answer.wireBytes[...]).wireBytes)
        try channel.send(secretAnswer)
    }
}
