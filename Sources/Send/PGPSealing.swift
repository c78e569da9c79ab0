import KeyBlock
import Keys
import Mail
import Mailstore
import Model
import Octets
import Platform

extension Sealer {
    /// Autocrypt allows 10 KiB for the whole field.
    private static let largestAutocryptKey = 7000

    func sealWithPGP(_ draft: Draft, to recipients: [Recipient], output: any ByteSink) throws {
        let fields = try draft.outerFields(naming: recipients, by: .pgp, sender: ownMailbox)
        let header = PGPMIME.protectedHeader(draft.header, outer: fields)
        let entity = try canonical(header, followedBy: draft.body())
        // A key ID in the ciphertext would name a Bcc recipient to the others.
        let open = Set(recipients.filter { !$0.isBlind }.keys.map(\.contact.fingerprint))
        let keys = recipients.keys
        let hidden = keys.count > 1 ? Set(keys.map(\.contact.fingerprint)).subtracting(open) : []
        let ciphertext = Spool()
        let signer = try userKey()
        try signing(with: signer) {
            try vault.pgp.signAndEncrypt(entity, to: keys, hidden: hidden, signer: signer, output: ciphertext)
        }
        let names = keys.filter { !$0.readsLetters }.map(\.contact.label).joined(separator: ", ")
        ui.tell("PGP/MIME for \(names): it cannot burn or expire, and stays readable to their key")
        try output.write(MboxLine.outer(for: draft.header.mboxLine))
        try PGPMIME.write(
            armored: ciphertext.blob, fields: fields + (try autocrypt(for: HeaderBlock(fields), signer: signer)),
            to: output)
    }

    /// Writes mail for the clear as multipart/signed (RFC 3156 5). The header is repeated inside, so it is signed too.
    /// - Parameter added: the fields that the draft lacks.
    func sign(_ draft: Draft, adding added: Bytes, output: any ByteSink) throws {
        let mail = try Message(try Spool.holding(Producer(joining: [Blob(added).source(), draft.content()]).copy))
        let entity = try Spool.holding { try PGPMIME.writeSignable(mail, to: $0) }
        let signer = try userKey()
        let signature = try signing(with: signer) {
            try vault.pgp.signature(of: entity.source().withCRLF(), signer: signer)
        }
        let packets = try Packet.all(in: PGPMIME.signatureArmor.blocks(in: signature[...]).first?.bytes ?? [])
        let fields = mail.header.fields.filter { !$0.name.hasPrefix("content-") && $0.name != "mime-version" }.flatMap(
            \.normalized)
        try PGPMIME.write(
            signed: entity, signature: signature, hash: packets.first?.hashName ?? "sha256",
            fields: fields + (try autocrypt(for: mail.header, signer: signer)), to: output)
    }

    /// Returns the key that the pgp-key setting names, if it names one.
    private func userKey() throws -> CheckedKey? {
        guard let fingerprint = pgpKey else { return nil }
        guard
            let block = try PGPKeys.userKeys(named: fingerprint).first(where: {
                try $0.primary?.fingerprint() == fingerprint
            })
        else {
            throw Failure(
                .notSetUp, "your GnuPG keyring has no primary key \(fingerprint); nothing was sent",
                hint: "mend the pgp-key setting, or GNUPGHOME")
        }
        let key = try vault.merger.merge(block, into: nil, fingerprint: fingerprint)
        guard !key.isWithdrawn(at: Clock.now) else {
            throw Failure(
                .notSetUp, "your GnuPG key \(fingerprint) is revoked or expired; nothing was sent",
                hint: "extend it with 'gpg --quick-set-expire', or mend the pgp-key setting")
        }
        return key
    }

    /// The user's own GnuPG may need the terminal for pinentry.
    private func signing<Result>(with signer: CheckedKey?, _ work: () throws -> Result) throws -> Result {
        try signer == nil ? work() : ui.lendingTerminal(work)
    }

    /// Returns the Autocrypt field, or nothing if the key does not name the sender. The key's other addresses are left
    /// out, since the field is in the clear.
    private func autocrypt(for header: HeaderBlock, signer: CheckedKey?) throws -> Bytes {
        let block = try signer.map { try KeyBlock($0.block) } ?? vault.addressBook.ownContact().key.compactBlock()
        guard !header.has("autocrypt"), let address = header.entries("from").first?.mailbox?.address,
            let key = block.keeping(address: address)?.bytes, key.count <= Self.largestAutocryptKey
        else { return [] }
        return
            "Autocrypt: addr=\(address); keydata=\n \(key.batches(of: 57).map(Base64.encode).joined(separator: "\n "))\n"
            .bytes
    }

    /// The entity with CRLF line ends (RFC 3156 5), if a reader that keeps to our limit could open it.
    private func canonical(_ header: Bytes, followedBy body: any ByteSource) throws -> any ByteSource {
        let spool = Spool()
        var isBinary = false
        var size = 0
        let entity = Producer(joining: [Blob(header).source(), body])
        while let chunk = try entity.next() {
            isBinary = isBinary || chunk.find(0) != nil
            size += chunk.count + chunk.count { $0 == ASCII.lineFeed }
            guard size <= PGPLimit.size else {
                throw Failure(
                    .badInput, "the mail is past the size limit of \(PGPLimit.size >> 20) MiB for PGP/MIME",
                    hint: "send less at once")
            }
            try spool.write(chunk)
        }
        // Raw binary content has no lines to make canonical.
        return isBinary ? spool.blob.source() : spool.blob.source().withCRLF()
    }
}
