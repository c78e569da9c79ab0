import Keys
import Mail
import Mailstore
import Model
import Octets

extension Sealer {
    func sealWithPGP(_ draft: Draft, to recipients: [Recipient], output: any ByteSink) throws {
        let fields = try draft.outerFields(naming: recipients, by: .pgp, sender: ownMailbox)
        let header = PGPMIME.protectedHeader(draft.header, outer: fields)
        let entity = try canonical(header, followedBy: draft.body())
        // A key ID in the ciphertext would name a Bcc recipient to the others.
        let open = Set(recipients.filter { !$0.isBlind }.keys.map(\.contact.fingerprint))
        let keys = recipients.keys
        let hidden = keys.count > 1 ? Set(keys.map(\.contact.fingerprint)).subtracting(open) : []
        let ciphertext = Spool()
        try vault.pgp.signAndEncrypt(entity, to: keys, hidden: hidden, output: ciphertext)
        let names = keys.filter { !$0.readsLetters }.map(\.contact.label).joined(separator: ", ")
        ui.tell("PGP/MIME for \(names): it cannot burn or expire, and stays readable to their key")
        try output.write(MboxLine.outer(for: draft.header.mboxLine))
        try PGPMIME.write(armored: ciphertext.blob, fields: fields, to: output)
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
