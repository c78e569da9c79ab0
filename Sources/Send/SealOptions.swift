import Mailstore
import Model
import Octets
import Platform
import Policy

/// What the sender asks of a letter, on the command line or in the draft's X-Mayfly field.
public struct SealOptions: Equatable, Sendable {
    /// If `burns` is nil, the recipients' defaults decide.
    public var burns: Bool?
    public var lifetimeSeconds: Int?
    public var requiresTicket = false
    /// Whether those who get it in the clear get it signed. All sealed mail is.
    public var signs = false
    /// True refuses anyone who cannot get format 2, and false writes format 1. If it is nil, the cards decide.
    public var isPostQuantum: Bool?
    /// Refuses anyone who cannot burn it.
    var mustBurn = false
    /// When the letter that it quotes expires, in milliseconds. Refuses anyone for whom it cannot expire by then.
    var notAfter: Int?
    /// Those who have the mail from an earlier try, and do not get it again. Each is as `word(for:)` has it.
    var served: [String] = []

    public static let field = "X-Mayfly"
    private static let servedWord = "sent-to="

    public init() {}

    init(parsing text: String) throws {
        let unspaced = text.split(separator: "=", omittingEmptySubsequences: false).map(\.trimmed).joined(
            separator: "=")
        for word in unspaced.lowercased().split(separator: ";").flatMap(\.words) {
            switch word {
            case "keep": burns = false
            case "burn": burns = true
            case "sign": signs = true
            case "must-burn": mustBurn = true
            case "require-ticket": requiresTicket = true
            case "require-post-quantum": isPostQuantum = true
            case "classical": isPostQuantum = isPostQuantum ?? false
            case _ where word.hasPrefix(Self.servedWord): served.append(String(word.dropFirst(Self.servedWord.count)))
            default:
                guard word.hasPrefix("expire="), let seconds = Clock.parseSpan(String(word.dropFirst(7))) else {
                    throw Failure(
                        .badInput, "the draft's \(Self.field) field has a word that is no option; nothing was sent",
                        hint:
                            "it takes keep, burn, sign, must-burn, require-ticket, require-post-quantum, classical and expire=7d"
                    )
                }
                lifetimeSeconds = seconds
            }
        }
    }

    /// The options as the X-Mayfly field has them.
    public var words: [String] {
        [
            burns.map { $0 ? "burn" : "keep" }, lifetimeSeconds.map { "expire=\($0)s" },
            requiresTicket ? "require-ticket" : nil, mustBurn ? "must-burn" : nil, signs ? "sign" : nil,
            isPostQuantum.map { $0 ? "require-post-quantum" : "classical" },
        ].compactMap { $0 } + served.map { Self.servedWord + $0 }
    }

    /// An address without what would end a word of the field.
    public static func word(for address: String) -> String {
        String(address.lowercased().map { $0.isWhitespace || ",;=".contains($0) ? "_" : $0 })
    }

    func isServed(_ recipient: Recipient) -> Bool {
        recipient.mailbox.map { served.contains(Self.word(for: $0.address)) } ?? false
    }

    /// Returns the expiry in milliseconds, for a letter that is written at `now`.
    func expiry(at now: Int) -> Int? { [lifetimeSeconds.map { now + $0 * 1000 }, notAfter].compactMap { $0 }.min() }

    /// These options, and what follows from holding the text of another letter.
    func bound(by quoted: HeldQuotation?) throws -> SealOptions {
        guard let quoted, quoted.held.text, let terms = Retention.decide(.mail, quoting: quoted.lifetime) else {
            return self
        }
        guard terms.lifetime.expires ?? .max > Clock.milliseconds else {
            throw Failure(
                .badInput, "the letter that it quotes has expired; nothing was sent", hint: "take the quotation out")
        }
        var required = SealOptions()
        required.mustBurn = terms.lifetime.burns
        required.requiresTicket = quoted.quotation.isFullyTicketed
        required.notAfter = terms.lifetime.expires
        return try over(required)
    }

    /// These options, with `other` for whatever they leave open. What either requires stays required.
    func over(_ other: SealOptions) throws -> SealOptions {
        var merged = self
        merged.burns = burns ?? other.burns
        merged.lifetimeSeconds = lifetimeSeconds ?? other.lifetimeSeconds
        merged.requiresTicket = requiresTicket || other.requiresTicket
        merged.isPostQuantum = other.isPostQuantum == true ? true : isPostQuantum ?? other.isPostQuantum
        merged.mustBurn = mustBurn || other.mustBurn
        merged.signs = signs || other.signs
        merged.notAfter = notAfter ?? other.notAfter
        merged.served = (served + other.served).distinct
        guard merged.insistsOnBurning else { return merged }
        guard merged.burns != false else {
            let what =
                merged.mustBurn ? "mail that quotes a burn letter burns too" : "only a burn letter uses a ticket"
            throw Failure(
                .usage, "it cannot be kept: \(what)", hint: "leave out keep, or else the quotation or the ticket")
        }
        merged.burns = true
        return merged
    }

    var insistsOnBurning: Bool { requiresTicket || mustBurn }
}
