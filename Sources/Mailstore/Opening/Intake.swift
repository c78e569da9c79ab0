import Keys
import Model
import Octets

/// Takes up the tickets, keys and cards that contacts' letters bring.
public struct Intake: Sendable {
    private let carriedCards: CarriedCards
    private let carriedKeys: CarriedKeys
    private let person: any Person

    public init(_ vault: Vault, telling person: any Person) {
        carriedCards = CarriedCards(vault)
        carriedKeys = CarriedKeys(vault)
        self.person = person
    }

    /// A failure must not keep mail from being stored or read; the next reading tries again.
    public func takeUp(_ mail: OpenedMail) {
        for section in mail.sections {
            guard let letter = section.letter, let author = section.author, !author.isBlocked else { continue }
            do {
                try carriedCards.consider(letter, from: author)
                try carriedKeys.store(from: letter, in: author, telling: person)
                if let card = letter.card { try carriedCards.take([card], for: author) }
            } catch {
                person.tell("could not take up the letter's ticket and key: \(Failure(error).what)")
            }
        }
    }
}
