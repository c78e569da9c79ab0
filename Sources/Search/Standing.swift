import Keys
import Model
import Octets
import Platform

/// How signers and letters stand now. A synopsis from the index counts only if it was made on the same grounds.
final class Standing {
    private let addressBook: AddressBook
    private let tickets: TicketState
    /// Taken before any mail is opened, so that a key which expires meanwhile leaves no synopsis that counts.
    private let now = Clock.now
    private var digests: [Grounds.Signer: Bytes] = [:]

    init(_ vault: Vault) {
        addressBook = vault.addressBook
        tickets = vault.tickets
    }

    func grounds(signers: Set<Grounds.Signer>, letters: [Bytes]) throws -> Grounds {
        var grounds = Grounds()
        grounds.letters = letters
        for signer in signers { grounds.signers[signer] = try digest(of: signer) }
        return grounds
    }

    /// False too if that cannot be told, which opening the mail then explains.
    func hold(_ grounds: Grounds) -> Bool {
        let areSame = grounds.signers.allSatisfy { (try? digest(of: $0.key)) == $0.value }
        return areSame && grounds.letters.allSatisfy { (try? tickets.isSpent($0)) == false }
    }

    private func digest(of signer: Grounds.Signer) throws -> Bytes {
        let digest = try digests[signer] ?? addressBook.digest(of: signer, at: now)
        digests[signer] = digest
        return digest
    }
}
