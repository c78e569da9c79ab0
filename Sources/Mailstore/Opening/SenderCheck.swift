import Keys
import Mail
import Model
import Octets
import Platform
import Policy

extension AddressBook {
    /// The status of something that `author` has soundly signed, given every header around and in it.
    func judge(_ author: Contact?, headers: [HeaderBlock]) throws -> Status {
        let claims = try author.map { author in try headers.flatMap { try self.claims(in: $0, by: author) } }
        return Verdict.status(signedBy: author, claims: claims ?? [], at: Clock.now)
    }

    private func claims(in header: HeaderBlock, by author: Contact) throws -> [Verdict.Claim] {
        var addresses: [String] = []
        for field in header.fields("from") {
            guard let words = field.addressLikeWords else { return [.unreadable] }
            addresses += words
        }
        for entry in header.entries("from") {
            switch entry {
            case .mailbox(let mailbox): addresses.append(mailbox.address.lowercased())
            case .name(let name): addresses.append(name.lowercased())
            case .unreadable: return [.unreadable]
            }
        }
        return try addresses.distinct.map { address in
            let isAContacts = try author.addresses.isEmpty && !contacts(by: .address(address)).isEmpty
            return .address(address, isAContacts: isAContacts)
        }
    }
}
