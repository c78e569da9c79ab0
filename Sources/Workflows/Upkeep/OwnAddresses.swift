import Keys
import Model
import Octets
import Platform

extension Session {
    /// Puts addresses of the user's into their key, where contacts find them.
    func publish(_ addresses: [String]) throws {
        let own = try vault.addressBook.ownContact()
        let known = KeyImport.addresses(in: own.key)
        let missing = addresses.filter { !known.contains($0) }.distinct
        guard !missing.isEmpty, !own.key.isWithdrawn(at: Clock.now) else { return }
        let first = own.addresses.first { known.contains($0) || addresses.contains($0) }
        try OwnKey(vault).publish(missing, first: first, name: own.name)
        person.tell("your key now names \(addresses.joined(separator: ", ")); give contacts 'mayfly key export' again")
    }
}
