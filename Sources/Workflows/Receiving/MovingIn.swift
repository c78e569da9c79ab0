import Maildir
import Model
import Octets

/// Seals a sync tool's maildir in place. Each message keeps its name and its time, and so its UID.
final class MovingIn: Crossing {
    private let account: Account
    private let maildir: Maildir
    private let isDryRun: Bool
    private let others: OtherPrograms

    init(_ account: Account, _ maildir: Maildir, isDryRun: Bool) throws {
        self.account = account
        self.maildir = maildir
        self.isDryRun = isDryRun
        others = try OtherPrograms(using: maildir)
        guard !others.hasDovecot else {
            throw Failure(
                .usage, "Dovecot serves \(maildir.path), and cannot have a message change under its name",
                hint: "leave out --for-sync")
        }
    }

    var outputs: [Maildir] { [maildir] }

    func warnings() throws -> [String] {
        let plain = try unsyncedCount()
        let unsynced =
            "the server has not had \(plain.counting("message")) yet, and would get only a sealed copy; "
            + "to send the plaintext, run your sync tool once more first"
        let elsewhere =
            "'mayfly sync' serves \(account.maildir.path); set 'maildir = \(maildir.path)' to have it serve this one"
        return (plain > 0 ? [unsynced] : []) + (account.maildir == maildir ? [] : [elsewhere]) + others.indexWarnings
    }

    /// The guards come first, so that the tool never meets a sealed file.
    func prepare() throws {
        // On a terminal the warning has been confirmed already.
        let plain = account.person.isPresent ? 0 : try unsyncedCount()
        if plain > 0 { try account.person.mustAgree("Seal \(plain.counting("message")) that the server has not had?") }
        _ = try SyncRecord(maildir).guardFolders()
    }

    private func unsyncedCount() throws -> Int {
        let survey = try Survey(maildir)
        let synced = Set(survey.entries.filter(Self.isOnServer).map(\.folder))
        let waiting = survey.entries.filter { synced.contains($0.folder) && !Self.isOnServer($0) }
        return waiting.count { (try? Receiver.search(try MailFile($0).bytes).isIntact()) != true }
    }

    func requireHarmless() {}

    func requireReady() {}

    func findFinished() {}

    func startBatch() throws -> @Sendable (Entry) throws -> Passage {
        let receiver = try Receiver(account)
        return { [isDryRun] in try Self.pass($0, with: receiver, isDryRun: isDryRun) }
    }

    func commit(_ deliveries: [Delivery]) throws { try Delivery.commit(deliveries) }

    private static func pass(_ entry: Entry, with receiver: Receiver, isDryRun: Bool) throws -> Passage {
        let search = try Receiver.search(try MailFile(entry).bytes)
        if try receiver.isFitForDisk(search) {
            if !isDryRun { try receiver.takeUpIfLetter(search) }
            return Passage(kind: .left)
        }
        if isDryRun { return Passage(kind: .sealed) }
        var placement = Delivery.Placement(fileName: entry.fileName, isNew: entry.isNew, clash: .exchange)
        placement.modifiedNanoseconds = entry.stamp?.modifiedNanoseconds
        let delivery = try Delivery(to: entry.folder, placement)
        if try receiver.holdsOwnHeader(search) {
            try receiver.writeHidingFields(search.message, to: delivery)
        } else if isOnServer(entry) {
            _ = try receiver.admitFromProvider(search, to: delivery)
        } else {
            try receiver.admit(search, to: delivery)
        }
        try delivery.finishWriting()
        return Passage(kind: .exchanged, deliveries: [delivery])
    }

    /// One that is not may be a mail reader's own copy of mail that went encrypted.
    private static func isOnServer(_ entry: Entry) -> Bool {
        SyncNames.hasUID(entry.fileName) || SyncGuards.hasUIDMap(entry.folder)
    }
}
