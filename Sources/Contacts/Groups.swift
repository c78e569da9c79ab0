import Keys
import Mailstore
import Model
import Octets

extension AddressBook {
    public func setGroup(_ name: String, members: [String]) throws {
        let name = try checkedName(name)
        guard !name.contains("@"), name.asFingerprint == nil, try contacts(by: .name(name)).isEmpty else {
            throw Failure(.usage, "'\(name)' could be taken for a contact", hint: "give the group another name")
        }
        try save(Group(name: name, fingerprints: try contacts(named: members).map(\.fingerprint)))
    }

    public func removeGroup(_ name: String) throws {
        guard try group(named: name) != nil else {
            throw Failure(.badInput, "there is no group '\(name)'", hint: "see 'mayfly group list'")
        }
        try save(Group(name: name, fingerprints: []))
    }
}
