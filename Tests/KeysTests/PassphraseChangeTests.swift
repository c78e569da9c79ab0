import Crypto
import Envelope
import Support

@testable import Keys

@Suite struct PassphraseChangeTests {
    private let owner: Owner
    private let record = RecordKey(group: "test", name: "record")

    init() throws { owner = try Owner() }

    @Test func aCommandThatBeganBeforeItWritesNothingUnderTheOldKey() throws {
        let running = try #require(try owner.vault.locked.openUnattended())
        try running.state.write([1], at: record)
        try owner.vault.setPassphrase(nil)
        #expect(failureKind { try running.state.write([2], at: record) } == .locked)
        #expect(failureKind { try running.records.write([2], at: record) } == .locked)
        #expect(failureKind { _ = try running.state.read(record) } == .locked)
        #expect(try running.reopened(from: running.locked) == nil)
        let renewed = try #require(try running.locked.openUnattended())
        #expect(try renewed.state.read(record)?.exposed == [1])
        try renewed.state.checkAll()
    }

    @Test func aCommandThatBeganBeforeARotationSealsToTheNewKey() throws {
        let vault = owner.vault

        let key = try vault.locked.archiveKey()
        let before = try key.fileText()
        let header = vault.locked.id + (try PrivateKey()).publicKey.point
        try vault.locked.database.set(header, for: LockedVault.Row.header)
        #expect(try key.fileText() != before)
    }

    private func failureKind(_ body: () throws -> Void) -> Failure.Kind? {
        #expect(throws: Failure.self, performing: body)?.kind
    }
}
