import KeyBlock
import Mail
import Model
import OpenPGP
import Platform
import Vault

/// Decrypts and verifies the OpenPGP data in one mail.
struct PGPOpener {
    let session: Session
    /// The mail's header, last, after those of the carriers around it.
    let headers: [HeaderBlock]
    let mayPrompt: Bool

    func open(_ root: Part) throws -> (sections: [Section], rest: Part?, notices: [String]) {
        var notices: [String] = []
        let extraction = try PGPItem.find(in: root) { signature in
            let isKnown = try !signers(named: issuers(of: signature)).isEmpty
            if !isKnown {
                notices = ["it has an OpenPGP signature by a key that is no contact's, which was not checked"]
            }
            return isKnown
        }
        return (try extraction.found.map(section), extraction.rest, notices)
    }

    private func section(_ item: PGPItem) throws -> Section {
        do {
            switch item {
            case .encryptedEntity(let ciphertext):
                return try entitySection(try decrypt(ciphertext))
            case .signedEntity(let entity, let signature):
                let checked = try verify(entity, signature)
                return try section(checked, layers: [], entity: try Message(Blob(Bytes(entity))), isEncrypted: false)
            case .inline(let message, let charset):
                let isEncrypted = GnuPG.isEncrypted(message[...])
                let content = try isEncrypted ? decrypt(message) : withSigners { try $0.verify(message) }
                return try textSection(content, charset: charset, isEncrypted: isEncrypted)
            case .clearSigned(let text, let charset):
                let signers = try signers(
                    named: issuers(of: PGPMIME.signatureArmor.blocks(in: text[...]).last?.bytes ?? []))
                let content = try orBadSignature(over: text) {
                    try session.keyring.use(with: signers) { try $0.verify(text) }
                }
                return try textSection(content, charset: charset, isEncrypted: false)
            }
        } catch let fault as PGPFault {
            return Self.section(for: fault)
        } catch let failure as Failure where failure.code == .badInput {
            return Section(.damaged, failure.what, hint: failure.hint)
        }
    }

    /// Most mailers sign an entity and then encrypt the result; others do both at once.
    private func entitySection(_ decrypted: PGPContent) throws -> Section {
        let entity = try Message(Blob(decrypted.plaintext))
        guard decrypted.signatures.isEmpty, let root = try? entity.structure(),
            let signed = try PGPItem.signed(root, { _ in true }), signed.rest == nil,
            case .signedEntity(let inner, let signature) = signed.found.first
        else { return try section(decrypted, layers: [], entity: entity, isEncrypted: true) }
        let payload = try Message(Blob(Bytes(inner)))
        return try section(try verify(inner, signature), layers: [entity.header], entity: payload, isEncrypted: true)
    }

    private func textSection(_ content: PGPContent, charset: String?, isEncrypted: Bool) throws -> Section {
        let text = Charset.decode(content.plaintext[...], label: charset)
        let entity = try Message(Blob("Content-Type: text/plain; charset=utf-8\n\n\(text)".bytes))
        return try section(content, layers: [], entity: entity, isEncrypted: isEncrypted)
    }

    /// - Parameter layers: the headers between the mail's and `entity`'s. No signature covers them.
    private func section(_ content: PGPContent, layers: [HeaderBlock], entity: Message, isEncrypted: Bool) throws
        -> Section
    {
        let verdicts = content.signatures.map(\.verdict)
        var section = Section(verdicts.isEmpty ? .unsigned : .stranger)
        if verdicts.contains(.bad) {
            section = Section(
                .damaged, "its OpenPGP signature does not match", hint: "do not trust it; ask for it again")
            if isEncrypted { return section }
        } else if let signature = content.signatures.first(where: { $0.verdict != .unknownKey }) {
            section.author = try owner(of: signature.signer)
            section.status = try session.judge(section.author, headers: headers + layers + [entity.header])
            if signature.verdict == .withdrawn, section.status != .blocked { section.status = .revoked }
        }
        let fields = PGPMIME.mergedFields(headers.suffix(1) + layers + [entity.header])
        let message = try Message(Blob(try PGPMIME.message(fields: fields, content: entity)))
        section.content = message
        section.isEncrypted = isEncrypted
        section.hasUnsignedHeader = Rendering.shownFields.map { $0.lowercased() }.contains {
            message.header.has($0) && !entity.header.has($0)
        }
        return section
    }

    private func decrypt(_ ciphertext: Bytes) throws -> PGPContent {
        do {
            return try withSigners(secrets: true) { try $0.decrypt(ciphertext) }
        } catch PGPFault.noSecretKey {
            let key = try session.keyring.use { _ in try UserKeyring.sessionKey(of: ciphertext, mayPrompt: mayPrompt) }
            return try withSigners { try $0.decrypt(ciphertext, sessionKey: key) }
        }
    }

    private func verify(_ entity: Chunk, _ signature: Bytes) throws -> PGPContent {
        // Signatures are made over CRLF, and maildirs hold LF.
        let canonical = entity.withLineEnds([ASCII.carriageReturn, ASCII.lineFeed])
        return try orBadSignature(over: canonical) {
            try session.keyring.use(with: try signers(named: issuers(of: signature))) {
                try $0.verify(signature, over: canonical)
            }
        }
    }

    /// Text that was sent in the clear stays readable, labelled, when its signature is broken.
    private func orBadSignature(over text: Bytes, _ check: () throws -> PGPContent) throws -> PGPContent {
        do {
            let content = try check()
            if !content.signatures.isEmpty, !content.signatures.contains(where: { $0.verdict == .bad }) {
                return content
            }
        } catch PGPFault.damaged {}
        return PGPContent(badlySigned: text)
    }

    /// Runs an operation, and again with their keys if the signers turn out to be contacts.
    private func withSigners(secrets: Bool = false, _ operation: (GnuPG) throws -> PGPContent) throws -> PGPContent {
        let content = try session.keyring.use(secrets: secrets, operation)
        let missing = try signers(named: content.signatures.filter { $0.verdict == .unknownKey }.map(\.signer))
        return missing.isEmpty ? content : try session.keyring.use(with: missing, secrets: secrets, operation)
    }

    private func issuers(of signature: Bytes) -> [String] {
        ((try? Packet.all(in: signature)) ?? []).prefix(8).compactMap(\.issuer)
    }

    private func signers(named keyIDs: [String]) throws -> [Contact] {
        try keyIDs.prefix(8).flatMap { try session.addressBook.contacts(by: .keyID($0)) }
    }

    /// Anyone can bind another's key to their own as a subkey, so a key that several contacts have is its primary
    /// owner's or nobody's.
    private func owner(of fingerprint: String) throws -> Contact? {
        let candidates = try signers(named: [fingerprint])
        let holders = candidates.filter { $0.key.subkeys.contains { $0.fingerprint == fingerprint } }
        return candidates.first { $0.fingerprint == fingerprint } ?? (holders.count == 1 ? holders.first : nil)
    }

    private static func section(for fault: PGPFault) -> Section {
        let elsewhere = "'mayfly open --raw' gives the message as it arrived"
        return switch fault {
        case .noSecretKey:
            Section(
                .noKey, "it is encrypted to an OpenPGP key that is in neither the vault nor your GnuPG keyring",
                hint: "set GNUPGHOME to the keyring that has it, or send them 'mayfly key export'")
        case .keyLocked:
            Section(
                .noKey, "its key in your GnuPG keyring is locked by a passphrase",
                hint: "view it on a terminal, or unlock the key in gpg-agent first")
        case .passphraseOnly: Section(.noKey, "it is encrypted with a passphrase and not to a key", hint: elsewhere)
        case .damaged: Section(.damaged, "the OpenPGP message fails its integrity check", hint: "ask for it again")
        }
    }
}
