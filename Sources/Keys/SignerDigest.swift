internal import Crypto
import Model
import Octets
import Platform

/// What the address book says of those who sign mail, in a form that shows any change.
extension AddressBook {
    /// Returns a digest of all that a status could take from the contacts who have this key.
    public func digest(of signer: Dependencies.Signer, at now: Seconds) throws -> Bytes {
        var facts = Bytes()
        // A post-quantum letter stops opening when the system's OpenSSL goes back.
        facts.append(flag: KEM.hybrid.isAvailable)
        facts.append(list: try holders(of: signer)) { facts, contact in
            facts.append(field: contact.key.block)
            facts.append(string: contact.label)
            facts.append(list: contact.addresses) { $0.append(string: $1) }
            facts.append(flag: contact.isBlocked)
            for part in contact.key.parts {
                facts.append(flag: part.hasExpired(at: now))
                facts.append(flag: part.created > now)
            }
        }
        return Bytes(try SHA256.hash(facts).prefix(16))
    }

    private func holders(of signer: Dependencies.Signer) throws -> [Contact] {
        switch signer {
        case .point(let point): try contacts(by: .id(point))
        case .keyID(let digits): try contacts(by: .keyID(digits))
        }
    }
}

extension Vault {
    /// Differs after any change to what `digest` covers, but for the time.
    public func revision() throws -> Bytes {
        try addressBook.changeCount().bigEndianBytes + [KEM.hybrid.isAvailable ? 1 : 0]
    }
}
