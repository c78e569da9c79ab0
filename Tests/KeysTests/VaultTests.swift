import Envelope
import Model
import Store
import Support

@testable import Keys

@Suite struct VaultTests {
    let owner: Owner

    init() throws { owner = try Owner() }

    @Test func contactsAreFoundByWhatTheyAreNowAndShowInNoFile() throws {
        let book = owner.vault.addressBook
        var contact = makeContact(1)
        try book.save(contact)
        try book.save(makeContact(2))
        contact = try book.update(contact) {
            ($0.addresses, $0.verifiedAt, $0.isBlocked) = (["new@example.org"], 7, true)
        }
        #expect(try book.contacts(by: .address("NEW@example.org")) == [contact])
        #expect(try book.contacts(by: .name("person 1")) == [contact])
        #expect(try book.contacts(by: .address("person1@example.org")).isEmpty)
        for secret in ["example.org", "Person", "the key block"] {
            #expect(files(under: owner.scratch.disk, holding: secret).isEmpty)
        }
        try book.save(Group(name: "both", fingerprints: [contact.fingerprint, makeContact(2).fingerprint]))
        try book.remove(contact)
        #expect(try book.allContacts() == [makeContact(2)])
        #expect(try book.group(named: "Both")?.fingerprints.count == 1)
    }

    @Test(arguments: ["contacts", "index"])
    func aLostRecordIsMissedByTheOthers(group: String) throws {
        let book = owner.vault.addressBook
        try book.save(makeContact(1))
        try book.checkIndex()
        try book.records.removeGroup(group.bytes)
        #expect(throws: Failure.self) { try book.checkIndex() }
    }

    @Test func recordsCannotBeSwapped() throws {
        let (first, second) = (RecordKey(group: "g", name: "1"), RecordKey(group: "g", name: "2"))
        for key in [first, second] { try owner.vault.state.write(key.name, at: key) }
        let rows = try Owner.rows(owner.stateFile)
        for (row, other) in zip(rows, rows.dropFirst() + rows.prefix(1)) {
            try Database(vaultPath: owner.stateFile).set(other.value, for: row.key)
        }
        #expect(throws: Failure.self) { try owner.vault.state.read(first) }
    }

    @Test func aFailedTransactionChangesNothing() throws {
        let key = RecordKey(group: "g", name: "1")
        #expect(throws: Failure.self) {
            try owner.vault.state.transaction {
                try owner.vault.state.write([1] as Bytes, at: key)
                throw Failure.damagedRecord
            }
        }
        #expect(try !owner.vault.state.contains(key))
    }

    @Test func aLaterFormatIsRefusedByName() throws {
        var file = try contents(owner.vault.locked.locations.vaultFile)
        file[63] = 4
        try put(file, at: owner.vault.locked.locations.vaultFile)
        #expect(
            #expect(throws: Failure.self) { try LockedVault(at: owner.vault.locked.locations) }?.what.contains(
                "format 4") == true)
    }

    @Test func waitsGrowAfterFiveWrongPassphrases() {
        #expect([0, 4, 5, 6, 7, 99, 1 << 31].map(LockedVault.wait) == [0, 0, 2, 4, 8, 900, 900])
    }

    @Test func aBackupRefusesAHostileCostAndAnyChange() throws {
        let passphrase = try Secret("pass".bytes)
        let file = try Backup(identity: owner.vault.identity, contacts: [makeContact(1)]).sealed(passphrase: passphrase)
        #expect(try Backup.open(file) { passphrase }.backup.contacts == [makeContact(1)])
        for (offset, value, cause) in [
            (22, 40, "limit is 2^20"), (22, 0, "limit"), (13, 4, "format 4"), (0, 0, "not a mayfly"),
            (15, 9, "damaged"),
        ] {
            var altered = file
            altered[offset] = UInt8(value)
            #expect(
                #expect(throws: Failure.self) { try Backup.open(altered) { passphrase } }?.what.contains(cause) == true)
        }
    }
}
