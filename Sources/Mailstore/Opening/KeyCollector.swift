import Keys
import Model
import Octets

/// Takes up the tickets, keys and cards that contacts' letters bring.
public struct KeyCollector: Sendable {
    private let carriedCards: CarriedCards
    private let carriedKeys: CarriedKeys
    private let ui: any UserInterface

    public init(_ vault: Vault, telling ui: any UserInterface) {
        carriedCards = CarriedCards(vault)
        carriedKeys = CarriedKeys(vault)
        self.ui = ui
    }

    /// A failure must not keep mail from being stored or read; the next reading tries again.
    public func collectKeys(_ mail: OpenedMail) {
        for section in mail.sections {
            guard let letter = section.letter, let author = section.author, !author.isBlocked else { continue }
            do {
                try carriedCards.consider(letter, from: author)
                try carriedKeys.store(from: letter, in: author, telling: ui)
                if let card = letter.card { try carriedCards.take([card], for: author) }
            } catch {
                ui.tell("could not take up the letter's ticket and key: \(Failure(error).what)")
            }
        }
    }
}
