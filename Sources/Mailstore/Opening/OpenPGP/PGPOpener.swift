import KeyBlock
import Keys
import Mail
import Model
import Octets
import Policy

/// Decrypts and verifies OpenPGP data, one item at a time.
final class PGPOpener {
    private let pgp: PGPKeys
    private let addressBook: AddressBook
    private let mayPrompt: Bool
    /// The surroundings of the item that is being opened.
    private var around = PGPSurroundings(headers: [])
    /// The key IDs that the signatures so far have named.
    private(set) var keyIDs: [String] = []

    private(set) var hasMetLockedKey = false

    init(pgp: PGPKeys, addressBook: AddressBook, mayPrompt: Bool) {
        self.pgp = pgp
        self.addressBook = addressBook
        self.mayPrompt = mayPrompt
    }

    func section(_ item: PGPItem, within surroundings: PGPSurroundings) throws -> Section {
        around = surroundings
        do {
            switch item {
            case .encryptedEntity(let ciphertext):
                return try entitySection(try pgp.decrypt(ciphertext, mayPrompt: mayPrompt))
            case .signedEntity(let entity, let signature):
                var section = try section(try verify(entity, signature), entity: Bytes(entity), isEncrypted: false)
                section.frame = .entity(entity)
                return section
            case .inline(let message, let charset):
                let isEncrypted = Packet.startsEncryptedMessage(message[...])
                let content = try read(message)
                return try Self.isText(content, charset: charset)
                    ? textSection(content, charset: charset, isEncrypted: isEncrypted)
                    : fileSection(content, name: nil, isEncrypted: isEncrypted)
            case .file(let file):
                return try section(of: file)
            case .clearSigned(let text, let charset):
                let signature = PGPMIME.signatureArmor.blocks(in: text[...]).last?.bytes ?? []
                let content = try orBadSignature(over: text) { try pgp.verify(clearSigned: text, signature: signature) }
                var section = try textSection(content, charset: charset, isEncrypted: false)
                section.frame = .text(content.plaintext[...])
                return section
            }
        } catch let fault as PGPFault {
            if fault == .keyLocked { hasMetLockedKey = true }
            return Self.section(for: fault)
        } catch let failure as Failure where failure.liesInInput {
            return Section(.damaged, failure.what, hint: failure.hint)
        }
    }

    private func read(_ message: Bytes) throws -> PGPContent {
        try Packet.startsEncryptedMessage(message[...])
            ? pgp.decrypt(message, mayPrompt: mayPrompt) : pgp.verify(message)
    }

    private static func isText(_ content: PGPContent, charset: String?) -> Bool {
        let isBinary =
            content.plaintext.contains(0)
            && !["utf-16", "utf-32"].contains(where: CharsetLabel(charset).name.hasPrefix)
        return !isBinary && !PGPFile.isCiphertext(content.plaintext[...])
    }

    /// One with no name of its own may be a whole mail, or a mail's text.
    private func section(of file: PGPFile) throws -> Section {
        let content = try read(file.message)
        if file.name == nil, MailOrText.isMail(try HeaderBlock(Blob(content.plaintext))) {
            return try file.isEncrypted
                ? entitySection(content) : section(content, entity: content.plaintext, isEncrypted: false)
        }
        if file.name == nil, !around.isBare, Self.isText(content, charset: file.charset) {
            return try textSection(content, charset: file.charset, isEncrypted: file.isEncrypted)
        }
        return try fileSection(content, name: file.name, isEncrypted: file.isEncrypted)
    }

    /// The exact bytes: by themselves if they came so, and else as an attachment.
    private func fileSection(_ content: PGPContent, name: String?, isEncrypted: Bool) throws -> Section {
        var section = try judge(content, claiming: [], isEncrypted: isEncrypted)
        guard section.problem == nil else { return section }
        let bytes = Blob(content.plaintext)
        guard !around.isBare else {
            section.isRaw = true
            section.content = try Message(bytes)
            return section
        }
        let entity = try Part(file: bytes, named: name ?? "").asEntity()
        let unsigned = Provenance(signer: nil, isEncrypted: around.isEncrypted, burns: false)
        section.file = bytes
        section.header = HeaderTrust.merge([around.header, TracedHeader(entity.header, unsigned)])
        section.content = try Message(header: section.header.block, body: entity.body)
        return section
    }

    /// Most mailers sign an entity and then encrypt the result; others do both at once.
    private func entitySection(_ decrypted: PGPContent) throws -> Section {
        let entity = try Message(Blob(decrypted.plaintext))
        guard decrypted.signatures.isEmpty, let root = try? entity.structure(),
            let signed = try PGPItem.signed(root, { _ in true }), signed.rest == nil,
            case .signedEntity(let inner, let signature) = signed.found.first
        else { return try section(decrypted, entity: decrypted.plaintext, isEncrypted: true) }
        var checked = try verify(inner, signature)
        checked.usedOwnKeyring = decrypted.usedOwnKeyring
        return try section(checked, entity: Bytes(inner), inside: entity.header, isEncrypted: true)
    }

    /// Inline text has no header of its own, and its charset is named outside the signature. So signed text is read
    /// without that label, which could turn a $ into a ¥.
    private func textSection(_ content: PGPContent, charset: String?, isEncrypted: Bool) throws -> Section {
        let text = content.plaintext
        let labelled = try BodyText(Part(text: text, charset: charset)).string()
        func entity(_ body: Bytes, in charset: String) -> Bytes {
            "Content-Type: text/plain; charset=\(charset)\n\n".bytes + body
        }
        guard try author(of: content) != nil else {
            return try section(content, entity: entity(labelled.bytes, in: "utf-8"), isEncrypted: isEncrypted)
        }
        let isUTF8 = String(validating: text, as: UTF8.self) != nil
        let assumed = isUTF8 ? "utf-8" : "windows-1252"
        var section = try section(content, entity: entity(text, in: assumed), isEncrypted: isEncrypted)
        // ISO 2022 is ASCII with escapes.
        let needsLabel = !isUTF8 || text.contains(0x1B)
        if needsLabel, try labelled.bytes != BodyText(Part(text: text, charset: assumed)).string().bytes {
            section.relabelled = Part(text: text, charset: charset)
        }
        return section
    }

    /// - Parameter wrapper: a header between the mail's and the entity's, which is encrypted but not signed.
    private func section(
        _ content: PGPContent, entity bytes: Bytes, inside wrapper: HeaderBlock? = nil, isEncrypted: Bool
    ) throws -> Section {
        let entity = try Self.entity(bytes)
        let between = wrapper.map { [$0] } ?? []
        var section = try judge(content, claiming: between + [entity.header], isEncrypted: isEncrypted)
        if isEncrypted, section.problem != nil { return section }
        let encrypted = between.map { TracedHeader($0, Provenance(signer: nil, isEncrypted: true, burns: false)) }
        let own = TracedHeader(entity.header, section.provenance)
        section.header = HeaderTrust.merge([around.header] + encrypted + [own])
        section.content = try Message(header: section.header.block, body: entity.body)
        return section
    }

    /// A section that has all but its header and its content.
    /// - Parameter headers: those inside the data.
    private func judge(_ content: PGPContent, claiming headers: [HeaderBlock], isEncrypted: Bool) throws -> Section {
        var section = Section(content.signatures.isEmpty ? .unsigned : .stranger)
        if content.signatures.contains(where: { $0.verdict == .bad }) {
            section = Section(
                .damaged, "its OpenPGP signature does not match", hint: "do not trust it; ask for it again")
        } else if let signature = content.signatures.first(where: { $0.verdict != .unknownKey }) {
            section.author = try author(of: content)
            section.status = try addressBook.judge(section.author, headers: around.headers + headers)
            if signature.verdict == .withdrawn, section.status != .blocked { section.status = .revoked }
        }
        keyIDs += content.signatures.map(\.signer)
        section.usedOwnKeyring = content.usedOwnKeyring || around.usedOwnKeyring
        section.isProvisional = content.signatures.contains(where: \.expires)
        section.isSealed = isEncrypted || around.isEncrypted
        section.provenance = Provenance(
            signer: section.author?.fingerprint, isEncrypted: section.isSealed, burns: false)
        return section
    }

    /// Splits an entity, with LF line ends. What has no well-formed header is all body: a signature over text also fits
    /// that text as a MIME part, and must not hide its first lines there.
    private static func entity(_ bytes: Bytes) throws -> (header: HeaderBlock, body: Blob) {
        let message = try Message(Blob(bytes))
        let hasHeader = MailOrText.isMail(message.header) || message.header.end == 0
        let body = try (hasHeader ? message.body : message.bytes).read()
        let lines = body.contains(0) ? Bytes(body) : body.withLineEnds([ASCII.lineFeed])
        return (hasHeader ? message.header : HeaderBlock([]), Blob(lines))
    }

    private func author(of content: PGPContent) throws -> Contact? {
        guard !content.signatures.contains(where: { $0.verdict == .bad }) else { return nil }
        return try content.signatures.first { $0.verdict != .unknownKey }.flatMap { try owner(of: $0.signer) }
    }

    private func verify(_ entity: Chunk, _ signature: Bytes) throws -> PGPContent {
        // Signatures are made over CRLF, and maildirs hold LF.
        let canonical = entity.withLineEnds([ASCII.carriageReturn, ASCII.lineFeed])
        return try orBadSignature(over: canonical) {
            try pgp.verify(detached: signature, over: canonical)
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

    /// Anyone can bind another's key to their own as a subkey, so a key that several contacts have is its primary
    /// owner's or nobody's.
    private func owner(of fingerprint: String) throws -> Contact? {
        let candidates = try addressBook.contacts(by: .keyID(fingerprint))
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
                hint: "open it again where pinentry can ask, and give the passphrase")
        case .passphraseOnly: Section(.noKey, "it is encrypted with a passphrase and not to a key", hint: elsewhere)
        case .unsupported:
            Section(.unsupported, "it is in the OpenPGP format of RFC 9580, which GnuPG does not read", hint: elsewhere)
        case .damaged: Section(.damaged, "the OpenPGP message fails its integrity check", hint: "ask for it again")
        }
    }
}
