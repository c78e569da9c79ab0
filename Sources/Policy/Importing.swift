import Model
import Octets

/// What an import changes. An address has one owner, and a key that replaces another takes over all that led to it.
public enum Importing {
    /// A key, already merged with any stored copy, and what the user said about it.
    public struct Offer: Sendable {
        public let key: CheckedKey
        /// The well-formed addresses in the key.
        public let addresses: [String]
        /// The addresses in the stored copy.
        public let formerAddresses: [String]
        public var chosenName: String?
        public var chosenAddresses: [String] = []

        public init(key: CheckedKey, addresses: [String], formerAddresses: [String]) {
            self.key = key
            self.addresses = addresses
            self.formerAddresses = formerAddresses
        }
    }

    /// Ends the name of a contact whose key was replaced.
    public static let retiredSuffix: String = " (old key)"

    public static func plan(_ offer: Offer, in contactList: ContactList) -> ImportPlan {
        let stored = contactList[offer.key.fingerprint]
        let held = stored?.addresses ?? []
        var plan = ImportPlan(contact: updated(stored, by: offer))
        plan.conflicts = contactList.holders(of: offer.key).map { .sharesKey(with: $0) }

        let claimed = plan.contact.addresses.filter { !held.contains($0) }
        let rivals = claimed.flatMap(contactList.owners).distinct(by: \.fingerprint)
        var replaced: [Contact] = []
        for rival in rivals {
            let contested = rival.addresses.filter(claimed.contains)
            var remains = rival
            remains.addresses.removeAll(where: contested.contains)
            if rival.fingerprint == contactList.ownFingerprint {
                plan.conflicts.append(.claimsOwnAddress(rival))
                plan.contact.addresses.removeAll(where: contested.contains)
            } else if contested.first == rival.addresses.first || Lookalikes.areAlike(rival.name, plan.contact.name) {
                plan.conflicts.append(.replaces(rival))
                handOver(from: &remains, to: &plan.contact)
                plan.others.append(remains)
                replaced.append(rival)
            } else {
                plan.conflicts.append(.takes(addresses: contested, from: rival))
                plan.others.append(remains)
            }
        }
        if offer.chosenName == nil, !replaced.isEmpty {
            plan.contact.name = inheritedName(stored: stored, replaced: replaced) ?? plan.contact.name
        }
        plan.groups = contactList.groups.compactMap { regrouped($0, replacing: replaced, with: plan.contact) }
        plan.newAddresses = plan.contact.addresses.filter { !held.contains($0) }
        plan.clashes = clashes(in: plan, formerKeyName: stored?.key.name, contactList: contactList)
        return plan
    }

    /// Of a known key, only what has changed in it counts: the user may have edited the rest.
    private static func updated(_ stored: Contact?, by offer: Offer) -> Contact {
        var contact = stored ?? Contact(key: offer.key, name: offer.key.name, addresses: [])
        let withdrawn = offer.formerAddresses.filter { !offer.addresses.contains($0) }
        let gained = offer.addresses.filter { !offer.formerAddresses.contains($0) }
        let kept = contact.addresses.filter { !withdrawn.contains($0) }
        contact.key = offer.key
        contact.name = offer.chosenName ?? contact.name
        contact.addresses = (kept + gained + offer.chosenAddresses).distinct
        return contact
    }

    /// The old key stays a contact, so that its letters still show who wrote them. That its fingerprint was compared
    /// says nothing of the new one.
    private static func handOver(from old: inout Contact, to new: inout Contact) {
        new.isBlocked = new.isBlocked || old.isBlocked
        new.requiresTicket = new.requiresTicket || old.requiresTicket
        new.burnsByDefault = new.burnsByDefault && old.burnsByDefault
        let inOldKey = old.key.addresses
        let givenByUser = old.addresses.filter { !inOldKey.contains($0) }
        new.addresses = (new.addresses + givenByUser).distinct
        old.addresses.removeAll(where: givenByUser.contains)
        old.name = withoutSuffix(old.name) + retiredSuffix
    }

    /// A contact keeps the name that the user knows them by. A new one gets the name that the user chose before.
    private static func inheritedName(stored: Contact?, replaced: [Contact]) -> String? {
        if let stored { return withoutSuffix(stored.name) }
        return replaced.first { withoutSuffix($0.name) != $0.key.name }.map { withoutSuffix($0.name) }
    }

    private static func withoutSuffix(_ name: String) -> String {
        name.hasSuffix(retiredSuffix) ? String(name.dropLast(retiredSuffix.count)) : name
    }

    /// Returns nil if the group does not change.
    private static func regrouped(_ group: Group, replacing old: [Contact], with new: Contact) -> Group? {
        let retired = old.map(\.fingerprint)
        guard group.fingerprints.contains(where: retired.contains) else { return nil }
        let members = group.fingerprints.map { retired.contains($0) ? new.fingerprint : $0 }
        return Group(name: group.name, fingerprints: members.distinct)
    }

    /// Clashes are judged with the others as they will be, so that a key does not clash with the one that it replaces.
    private static func clashes(in plan: ImportPlan, formerKeyName: String?, contactList: ContactList) -> [NameClash] {
        var after = contactList
        for other in plan.others { after.put(other) }
        let contact = plan.contact
        let isKeyRenamed = formerKeyName != nil && formerKeyName != contact.key.name
        let names = isKeyRenamed ? [contact.name, contact.key.name] : [contact.name]
        let byName = names.flatMap { after.clashes(of: contact, named: $0) }
        let byAddress = plan.newAddresses.flatMap { after.clashes(of: contact, at: $0) }
        return (byName + byAddress).distinct(by: \.description)
    }
}
