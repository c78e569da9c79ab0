import Keys
import Model
import OpenPGP
import Platform

extension GnuPG {
    /// Gives a key, whose secret is in the home, a user ID for each address that it lacks.
    /// - Parameter first: the address that contacts are to write to.
    func publish(_ addresses: [String], first: String?, name: String, in key: CheckedKey) throws {
        let known = KeyImport.addresses(in: key)
        for address in addresses where !known.contains(address) {
            // A key with no name goes by an address, which has no place beside another.
            try addUserID(name.contains("@") ? address : "\(name) <\(address)>", to: key.fingerprint)
        }
        if let first { try putFirst(address: first, in: key.fingerprint) }
    }
}

extension Session {
    /// Puts addresses of the user's into their key, where contacts find them.
    func publish(_ addresses: [String]) throws {
        let own = try vault.ownContact()
        let known = KeyImport.addresses(in: own.key)
        let isNews = addresses.contains { !known.contains($0) }
        guard isNews, !own.key.isWithdrawn(at: Clock.now) else { return }
        let first = own.addresses.first { known.contains($0) || addresses.contains($0) }
        try changeKey { gnupg, _, key in try gnupg.publish(addresses, first: first, name: own.name, in: key) }
        person.tell("your key now names \(addresses.joined(separator: ", ")); give contacts 'mayfly key export' again")
    }
}
