import Keys
import Model
import Octets
import Platform

/// How signers and letters stand now. Metadata from the index counts only if it was made on the same dependencies.
final class DependencyCheck {
    private let addressBook: AddressBook
    private let tickets: TicketState
    /// The time is taken before any mail is opened, so that a key which expires meanwhile leaves no metadata that
    /// counts.
    private let now = Clock.now
    private var digests: [Dependencies.Signer: Bytes] = [:]

    init(_ vault: Vault) {
        addressBook = vault.addressBook
        tickets = vault.tickets
    }

    func dependencies(signers: Set<Dependencies.Signer>, letters: [Bytes]) throws -> Dependencies {
        var dependencies = Dependencies()
        dependencies.letters = letters
        for signer in signers { dependencies.signers[signer] = try digest(of: signer) }
        return dependencies
    }

    /// Returns false too if that cannot be told, which opening the mail then explains.
    func hold(_ dependencies: Dependencies) -> Bool {
        let areSame = dependencies.signers.allSatisfy { (try? digest(of: $0.key)) == $0.value }
        return areSame && dependencies.letters.allSatisfy { (try? tickets.isSpent($0)) == false }
    }

    private func digest(of signer: Dependencies.Signer) throws -> Bytes {
        let digest = try digests[signer] ?? addressBook.digest(of: signer, at: now)
        digests[signer] = digest
        return digest
    }
}
