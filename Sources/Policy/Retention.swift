import Model

/// The terms on which a copy of a mail's words may be kept. Those of a letter that burns or expires outlast it nowhere.
public struct Retention: Equatable, Sendable {
    public enum Copy: Sendable {
        case draft
        /// A reply or a forward, as its recipients get it.
        case mail
        /// - Parameter recipients: how long each of them has the mail.
        case sentCopy(recipients: [Lifetime], keepsBurnLetters: Bool)
        case index(Indexing.Facts)
    }

    /// What becomes of the words that the copy has from another letter.
    public enum Quoting: Sendable {
        case kept
        /// The words are kept under a key that is destroyed with that letter.
        case sealedApart
        case leftOut
    }

    public let lifetime: Lifetime
    public let quotation: Quoting

    public init(_ lifetime: Lifetime = .lasting, quotation: Quoting = .kept) {
        self.lifetime = lifetime
        self.quotation = quotation
    }

    /// Returns nil if there must be no such copy.
    /// - Parameter quoted: the lifetime of the letter whose words it holds.
    public static func decide(_ copy: Copy, quoting quoted: Lifetime) -> Retention? {
        switch copy {
        case .draft: return Retention(quotation: quoted == .lasting ? .kept : .sealedApart)
        case .mail: return Retention(quoted)
        case .index(let facts): return quoted == .lasting && Indexing.mayHold(facts) ? Retention() : nil
        case .sentCopy(let recipients, let keepsBurnLetters):
            // The sender has it for as long as any recipient does.
            let keepers = recipients.filter { keepsBurnLetters || !$0.burns }
            guard !keepers.isEmpty else { return nil }
            let expiries = keepers.compactMap(\.expires)
            let expires = expiries.count == keepers.count ? expiries.max() : nil
            let outlastsBurning = quoted.burns && !keepsBurnLetters
            let outlastsExpiry = (expires ?? .max) > (quoted.expires ?? .max)
            return Retention(
                Lifetime(expires: expires), quotation: outlastsBurning || outlastsExpiry ? .leftOut : .kept)
        }
    }

    /// Whether a letter burns. One reader whose letters burn by default is enough, but a note to oneself is kept.
    /// - Parameter asked: what the sender has chosen for this letter, if anything.
    public static func burns(to readers: [Recipient.Key], asked: Bool?) -> Bool {
        !readers.isEmpty
            && asked ?? readers.contains { !$0.isOwn && ($0.contact.burnsByDefault || $0.contact.requiresTicket) }
    }
}
