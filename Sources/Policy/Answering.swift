import Model
import Octets

/// Whom a reply is addressed to.
public enum Answering {
    /// An entry of an address field of the mail that is answered.
    public struct Named: Sendable {
        public let entry: AddressEntry
        public let isSigned: Bool

        public init(_ entry: AddressEntry, isSigned: Bool) {
            self.entry = entry
            self.isSigned = isSigned
        }
    }

    public struct Header: Sendable {
        public var from: [Named] = []
        public var replyTo: [Named] = []
        public var to: [Named] = []
        public var cc: [Named] = []
        /// Mail-Followup-To: where answers to all go, in place of everyone else.
        public var followupTo: [Named] = []
        /// The address in List-Post.
        public var list: [Named] = []
        /// What the servers on the way say that it was for.
        public var deliveredTo: [AddressEntry] = []

        public init() {}
    }

    public enum Audience: Sendable { case sender, all, list }

    public struct Reply: Equatable, Sendable {
        public var to: [AddressEntry] = []
        public var cc: [AddressEntry] = []
        /// The user's address that it was written to, perhaps with a +tag.
        public var from: Address?
        /// What is no address, and names with no domain, which mean something only on the sender's machine.
        public var leftOut: [String] = []
        /// The addresses, in lower case, that no signed field names.
        public var unvouched: [String] = []
    }

    /// - Parameters:
    ///   - author: who signed it. No field that they did not sign takes the answer from them.
    ///   - own: the user's addresses.
    ///   - isLocal: whether the settings let this bare name have mail. No other may reach the address book, where a
    ///     sender could pick a group or a contact with it.
    public static func reply(
        to header: Header, author: Contact?, audience: Audience, own: [String], isLocal: (String) -> Bool
    ) -> Reply {
        func isUsable(_ entry: AddressEntry) -> Bool {
            guard case .name(let name) = entry else { return entry.mailbox != nil }
            return name == author?.fingerprint || isLocal(name)
        }
        let replyTo = header.replyTo.map(\.entry)
        let claimed = replyTo.contains(where: isUsable) ? replyTo : replyTo + header.from.map(\.entry)
        let isOwn = { (entry: AddressEntry) in
            own.contains(spelling(entry)) || own.contains(entry.mailbox?.untagged?.lowercased() ?? "")
        }
        var to = author.map { [entry(for: $0, preferring: claimed)] } ?? claimed
        if to.allSatisfy(isOwn), !header.to.isEmpty { to = header.to.map(\.entry) }
        var others = audience == .all ? (header.to + header.cc).map(\.entry).filter { !isOwn($0) } : []
        let followers = header.followupTo.filter { $0.entry.mailbox != nil && !isOwn($0.entry) }
        if audience == .list {
            to = (header.list.isEmpty ? followers : header.list).map(\.entry)
        } else if audience == .all, !followers.isEmpty {
            let isBinding = author == nil || followers.allSatisfy(\.isSigned)
            (to, others) = isBinding ? (followers.map(\.entry), []) : (to, others + followers.map(\.entry))
        }

        var reply = Reply()
        let named = (header.from + header.to + header.cc).map(\.entry) + header.deliveredTo
        reply.from = named.first(where: isOwn)?.mailbox
        var seen = Set<String>()
        func keeps(_ entry: AddressEntry) -> Bool {
            guard seen.insert(spelling(entry)).inserted else { return false }
            if !isUsable(entry) { reply.leftOut.append(entry.text) }
            return isUsable(entry)
        }
        let (keptTo, keptCc) = (to.filter(keeps), others.filter(keeps))
        (reply.to, reply.cc) = (keptTo, keptCc)
        let all = header.from + header.replyTo + header.to + header.cc + header.followupTo + header.list
        let vouched = Set(all.filter(\.isSigned).map { spelling($0.entry) })
        reply.unvouched = all.map { spelling($0.entry) }.filter { !vouched.contains($0) }.distinct
        return reply
    }

    /// Returns the author at the first of `claimed` that is theirs, or else at their first address.
    private static func entry(for author: Contact, preferring claimed: [AddressEntry]) -> AddressEntry {
        let theirs = claimed.compactMap(\.mailbox?.address).first { author.addresses.contains($0.lowercased()) }
        guard let address = theirs ?? author.addresses.first else { return .name(author.fingerprint) }
        return .mailbox(author.mailbox(at: address))
    }

    private static func spelling(_ entry: AddressEntry) -> String { entry.text.lowercased() }
}
