import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Sync
import View

/// Seals what one run of a sync brings.
public struct AccountSealing: Sealing {
    let receiver: Receiver

    public func seal(_ mail: Blob, to output: any ByteSink) throws -> Status {
        try receiver.admitFromProvider(try EnvelopeSearch(unparsed: mail), to: output)
    }

    public func sealedFile(of listed: Entry) throws -> Blob? {
        let (found, file) = try listed.open()
        guard !found.isBeingWritten(file) else { return nil }
        let entry = found.stamped(try file.info())
        let search = try EnvelopeSearch(unparsed: try MailFile(entry).bytes)
        guard try !search.isIntact() else { return search.message.bytes }
        let delivery = try receiver.stageInPlace(of: entry, search)
        let sealed = try delivery.written()
        guard entry.isUnchanged else { return nil }
        try Delivery.commit([delivery])
        guard delivery.isPublished else { return nil }
        try Shredder.shred(delivery.displacedPath)
        return sealed
    }

    public func isSound(_ entry: Entry) -> Bool {
        do {
            let search = try EnvelopeSearch(unparsed: try MailFile(entry).bytes)
            return try search.isIntact() && Carrier.endsAsOurs(search.message.bytes)
                && (!search.envelopes[0].isArchive() || receiver.opensWhole(search))
        } catch {
            return !Failure(error).liesInInput
        }
    }

    public func isOrdinaryCopy(_ entry: Entry) -> Bool { Carrier.isFromProvider(at: entry.path, as: .archived) }

    public func open(_ archive: Blob) throws -> Blob? {
        do { return try receiver.vaultIfUnlocked()?.envelopes.openIntoSpool(archive.source()).mail } catch is Unopenable
        {
            throw Failure(
                .badInput, "a sent mail that waited to go to the provider does not open",
                hint: "your own copy is in Sent")
        }
    }
}
