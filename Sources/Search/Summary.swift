import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Policy

/// One row of a listing.
public struct Summary: Sendable {
    /// This length is enough for a row, and for the people whom one writes to.
    private static let longestRecipients = 400

    public let entry: Entry
    public let metadata: Metadata

    public init(_ entry: Entry, metadata: Metadata) {
        self.entry = entry
        self.metadata = metadata
    }

    public init(_ entry: Entry, _ mail: OpenedMail) throws {
        let header = mail.header
        let date = mail.primary?.letter.map { $0.terms.sent / 1000 } ?? header.date ?? entry.arrival / 1_000_000
        var metadata = Metadata(status: mail.status, date: date, links: try ThreadLinks(of: mail, at: entry))
        metadata.from = mail.author?.label.safeLine ?? header.shown("from") ?? mail.original.header.shown("from") ?? ""
        let name = metadata.from.utf8.prefix { $0 != UInt8(ascii: "<") }.filter { $0 != UInt8(ascii: "\"") }[...]
            .trimmed
        metadata.shortFrom = mail.author?.name.safeLine ?? (name.isEmpty ? metadata.from : name.text)
        metadata.to = Self.recipients(in: header)
        metadata.subject = header.shown("subject") ?? ""
        metadata.isSubjectSigned = mail.isSubjectSigned
        metadata.burns = mail.burns
        metadata.size = mail.exactBytes.reduce(0) { $0 + $1.count }
        metadata.author = mail.author?.fingerprint
        metadata.claimedSender = mail.primary?.claimedSender?.fingerprint
        metadata.fromAddresses = mail.unsignedFromAddresses
        self.init(entry, metadata: metadata)
    }

    /// This summary is for a file that could not be read at all.
    public init(_ entry: Entry, failure: Failure) {
        let links = ThreadLinks(
            name: nil, alias: nil, parent: nil, origin: Int(truncatingIfNeeded: entry.identity.inode))
        var metadata = Metadata(status: .damaged, date: entry.arrival / 1_000_000, links: links)
        metadata.subject = failure.what.safeLine
        self.init(entry, metadata: metadata)
    }

    /// A long list is cut after an entry.
    private static func recipients(in header: HeaderBlock) -> String {
        let all = ["to", "cc"].compactMap(header.shown).joined(separator: ", ").utf8
        guard all.count > longestRecipients else { return all.text }
        return all.prefix(longestRecipients).split(separator: UInt8(ascii: ",")).dropLast().map(\.text).joined(
            separator: ",")
    }

    /// The recipients' names, or else their addresses.
    public var shortTo: String {
        AddressEntry.received(metadata.to.bytes).map {
            $0.mailbox.flatMap { $0.name.isEmpty ? nil : $0.name } ?? $0.text
        }
        .joined(separator: ", ").safeLine
    }

    /// The word for the status in a row. Most OpenPGP mail leaves its subject unsigned, which is no cause for alarm.
    public var listedStatus: String {
        metadata.isTextSigned ? Status.textSigned : metadata.status.listed
    }

    /// The subject for a user to read beside `listedStatus`.
    public var markedSubject: String {
        metadata.hasUnsignedSubject && !metadata.isTextSigned
            ? HeaderTrust.unsignedMark + metadata.subject : metadata.subject
    }

    public func key(by order: Order) -> Int { order == .arrival ? entry.arrival : metadata.date }

    public func precedes(_ other: Summary, by order: Order) -> Bool {
        guard key(by: order) == other.key(by: order) else { return key(by: order) > other.key(by: order) }
        return entry.precedes(other.entry, dates: (metadata.date, other.metadata.date))
    }
}

extension Entry {
    /// The order is newest first. Sync tools give many messages one second of arrival, and then their dates decide.
    public func precedes(_ other: Entry, dates: (own: Seconds, other: Seconds)) -> Bool {
        if arrival != other.arrival { return arrival > other.arrival }
        if dates.own != dates.other { return dates.own > dates.other }
        // The longer first, so that a count of 10 comes before one of 9.
        let (own, theirs) = (name.utf8, other.name.utf8)
        if own.count != theirs.count { return own.count > theirs.count }
        return own.elementsEqual(theirs) ? path > other.path : theirs.lexicographicallyPrecedes(own)
    }
}

extension OpenedMail {
    var unsignedFromAddresses: [String] {
        author == nil ? header.entries("from").compactMap { $0.mailbox?.address.lowercased() } : []
    }
}
