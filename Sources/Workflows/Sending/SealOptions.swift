import Octets
import Platform

/// What the sender asks of a letter, on the command line or in the draft's X-Mayfly field.
public struct SealOptions: Equatable, Sendable {
    /// Nil goes by the recipients' defaults.
    public var burns: Bool?
    public var lifetimeSeconds: Int?
    public var requiresTicket = false
    /// True refuses anyone who cannot get format 2, and false writes format 1. Nil goes by the cards.
    public var isPostQuantum: Bool?
    /// Refuses anyone who cannot burn it.
    var mustBurn = false

    static let field = "X-Mayfly"

    public init() {}

    init(parsing text: String) throws {
        let unspaced = text.split(separator: "=", omittingEmptySubsequences: false).map(\.trimmed).joined(
            separator: "=")
        for word in unspaced.lowercased().split(separator: ";").flatMap(\.words) {
            switch word {
            case "keep": burns = false
            case "burn": burns = true
            case "must-burn": mustBurn = true
            case "require-ticket": requiresTicket = true
            case "require-post-quantum": isPostQuantum = true
            case "classical": isPostQuantum = isPostQuantum ?? false
            default:
                guard word.hasPrefix("expire="), let seconds = Clock.parseSpan(String(word.dropFirst(7))) else {
                    throw Failure(
                        .badInput, "the draft's \(Self.field) field has a word that is no option; nothing was sent",
                        hint:
                            "it takes keep, burn, must-burn, require-ticket, require-post-quantum, classical and expire=7d"
                    )
                }
                lifetimeSeconds = seconds
            }
        }
    }

    /// As the X-Mayfly field has them.
    var words: [String] {
        [
            burns.map { $0 ? "burn" : "keep" }, lifetimeSeconds.map { "expire=\($0)s" },
            requiresTicket ? "require-ticket" : nil, mustBurn ? "must-burn" : nil,
            isPostQuantum.map { $0 ? "require-post-quantum" : "classical" },
        ].compactMap { $0 }
    }

    /// These options, with `other` for whatever they leave open. What either requires stays required.
    func over(_ other: SealOptions) throws -> SealOptions {
        var merged = self
        merged.burns = burns ?? other.burns
        merged.lifetimeSeconds = lifetimeSeconds ?? other.lifetimeSeconds
        merged.requiresTicket = requiresTicket || other.requiresTicket
        merged.isPostQuantum = other.isPostQuantum == true ? true : isPostQuantum ?? other.isPostQuantum
        merged.mustBurn = mustBurn || other.mustBurn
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
