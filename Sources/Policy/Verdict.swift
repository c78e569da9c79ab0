import Model
import Octets

/// The status of a mail. `filter`, `list`, `verify` and every reader ask here.
public enum Verdict {
    /// What a From field, around or inside the signature, says of the sender.
    public enum Claim: Sendable {
        /// The address is in lower case. `isAContacts` matters only where the signer has no address of their own.
        case address(String, isAContacts: Bool)
        /// No address to a program, which may still read as one to a user.
        case unreadable
    }

    /// A letter or an OpenPGP message in a mail.
    public struct Section: Sendable {
        public let status: Status
        public let signer: String?
        public let isReadable: Bool

        public init(status: Status, signer: String?, isReadable: Bool) {
            self.status = status
            self.signer = signer
            self.isReadable = isReadable
        }
    }

    /// Returns the status of something that has a sound signature.
    /// - Parameter author: the contact whose key made it.
    public static func status(signedBy author: Contact?, claims: [Claim], at now: Seconds) -> Status {
        guard let author else { return .stranger }
        if author.isBlocked { return .blocked }
        if author.key.isWithdrawn(at: now) { return .revoked }
        let isTheirs = claims.allSatisfy { claim in
            guard case .address(let address, let isAContacts) = claim else { return false }
            return author.addresses.isEmpty ? !isAContacts : author.addresses.contains(address)
        }
        return isTheirs ? .verified : .mismatch
    }

    /// The index of the section that stands for the mail.
    public static func primary(among sections: [Section]) -> Int? {
        sections.firstIndex { $0.status == .verified } ?? sections.firstIndex(where: \.isReadable)
            ?? sections.indices.first
    }

    /// - Parameter hasRest: whether the mail holds anything outside its sections.
    public static func status(of sections: [Section], hasRest: Bool, isArchived: Bool) -> Status {
        guard let primary = primary(among: sections).map({ sections[$0] }) else {
            return isArchived ? .archived : .plain
        }
        guard primary.status == .verified else { return primary.status }
        let isAllTheirs = sections.allSatisfy { $0.status == .verified && $0.signer == primary.signer }
        return isAllTheirs && !hasRest ? .verified : .partial
    }
}
