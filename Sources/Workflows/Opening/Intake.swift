import Keys
import Model
import Octets

/// Takes up the tickets and the keys that contacts' letters bring.
struct Intake: Sendable {
    private let tickets: TicketState
    private let carriedKeys: CarriedKeys
    private let person: any Person

    init(_ vault: Vault, telling person: any Person) {
        tickets = vault.tickets
        carriedKeys = CarriedKeys(vault)
        self.person = person
    }

    /// A failure must not keep mail from being stored or read; the next reading tries again.
    func takeUp(_ mail: OpenedMail) {
        for section in mail.sections {
            guard let letter = section.letter, let author = section.author, !author.isBlocked else { continue }
            do {
                try tickets.consider(letter)
                try carriedKeys.store(from: letter, in: author, telling: person)
            } catch {
                person.tell("could not take up the letter's ticket and key: \(Failure(error).what)")
            }
        }
    }
}
