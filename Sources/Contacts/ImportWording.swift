import Mailstore
import Model
import Platform

/// How a plan for an import is put to the user.
extension ImportPlan {
    /// What is worth knowing once it is carried out.
    func remarks(isNewContact: Bool) -> [String] {
        var remarks: [String] = []
        if let obstacle = contact.key.obstacle(at: Clock.now) {
            remarks.append("the key \(obstacle)")
        } else if !contact.readsEnvelopes {
            remarks.append("through PGP/MIME, which cannot burn")
        }
        // A new contact's first address is in their label.
        let unnamed = isNewContact ? Array(newAddresses.dropFirst()) : newAddresses
        if !unnamed.isEmpty {
            remarks.append("\(isNewContact ? "also" : "now also") gets the mail for \(unnamed.joined(separator: ", "))")
        }
        remarks += conflicts.map(\.remark)
        for other in others where !other.addresses.isEmpty {
            remarks.append("\(other.fingerprint) still gets the mail for \(other.addresses.joined(separator: ", "))")
        }
        if contact.isBlocked, !others.isEmpty { remarks.append("it is blocked") }
        remarks += clashes.map(\.description)
        if contact.addresses.isEmpty { remarks.append("no address; --email gives it one") }
        return remarks
    }
}

extension ImportPlan.Conflict {
    func question(about contact: Contact) -> String {
        let key = contact.fingerprint
        switch self {
        case .sharesKey(let other):
            return "The key \(key) shares a key with \(other.labelWithKey), so one may pose as the other. Import it?"
        case .claimsOwnAddress:
            return "The key \(key) has your own address. Add it without that address?"
        case .replaces(let old):
            return "\(old.label) has the key \(old.fingerprint). Use \(key) for that address, and for their groups, "
                + "from now on?"
        case .takes(let addresses, let other):
            return "\(other.label) has the key \(other.fingerprint). Use \(key) for "
                + "\(addresses.joined(separator: ", ")) from now on?"
        }
    }

    /// Why the key is refused when the user does not agree.
    var refusal: (reason: String, hint: String) {
        switch self {
        case .sharesKey(let other):
            (
                "it shares a primary key or a subkey with \(other.labelWithKey)",
                "anyone can copy another's key into their own; ask both owners, then remove the one that does, or "
                    + "import it again with --yes"
            )
        case .claimsOwnAddress:
            (
                "it has your own address",
                "if it is your GnuPG key, set pgp-key to its fingerprint to sign with it; --yes adds it as a contact without that address"
            )
        case .replaces(let other), .takes(_, let other):
            (
                "its address already belongs to \(other.labelWithKey)",
                "check the new fingerprint with its owner, then import it again with --yes to replace the old key"
            )
        }
    }

    fileprivate var remark: String {
        switch self {
        case .sharesKey(let other): "shares a primary key or a subkey with \(other.labelWithKey)"
        case .claimsOwnAddress: "without your own address"
        case .replaces(let old): "replaces \(old.fingerprint) for that address, with its groups and settings"
        case .takes(let addresses, let other): "replaces \(other.fingerprint) for \(addresses.joined(separator: ", "))"
        }
    }
}
