import Keys
import Mail
import Maildir
import Model
import Octets
import Platform
import Policy
import View

/// The plaintext copies that a mail reader is lent, and the sealed messages that they stand for.
final class LentMail {
    /// A sealed message that has a copy in the view.
    struct Original {
        let entry: Entry
        /// Readers rename what they move, so a copy is known by this, in a field that we give it.
        let token: String
        let digest: Bytes
        let bodySize: Int
        let letters: [Letter]
        let burnLetters: [Letter]
        /// Nil unless it burns.
        let burnText: LineMarks?
        /// Of a letter that burns.
        let excerpt: Excerpt?
        let unshown: Burning.Unshown?
        /// Whether burning leaves nothing else in the file.
        let isOnlyBurnLetters: Bool
        let description: String
        /// For an edited copy.
        let marks: ArchiveMarks
    }

    private static let batchSize = 2048

    let sealed: Maildir
    let plain: Maildir
    private let view: View
    private let account: Account
    private(set) var originals: [Original] = []
    private var byToken: [String: Original] = [:]
    private var examined: [MessageIdentity: [Entry]] = [:]

    init(_ account: Account, in view: View) throws {
        self.account = account
        sealed = account.maildir
        self.view = view
        plain = Maildir(try view.makeFolder("Maildir"))
        try plain.create()
        try view.makeFolder(LooseMail.stagingFolder)
    }

    /// Copies the selected messages that it has not looked at yet, and returns why any could not be read.
    func copyNewMail(_ selection: Selection, with vault: Vault) throws -> [Failure] {
        let survey = try Survey(sealed)
        for folder in survey.tree.folders where examined.isEmpty { try plainFolder(for: folder).create() }
        let fresh = survey.entries.filter(isNew)
        guard !fresh.isEmpty else { return survey.skipped }
        var (chosen, failures) = try Finder(account, vault).choose(selection, among: fresh)
        try requireRoom(for: chosen)
        let intake = Intake(vault, telling: account.person)
        let staging = "\(view.path)/\(LooseMail.stagingFolder)"
        for batch in chosen.batches(of: Self.batchSize) {
            let (staged, unread) = MailScanner(sealed, Opener(vault)).scan(batch) {
                entry, mail -> (Original, path: String)? in
                guard selection.showsBlocked || mail.status != .blocked else { return nil }
                intake.takeUp(mail)
                return try Self.stageCopy(of: entry, mail, in: staging)
            }
            if let locked = unread.first(where: { $0.kind == .locked }) { throw locked }
            failures += unread
            for (original, path) in staged { try publish(original, from: path) }
        }
        for entry in fresh { examined[entry.identity, default: []].append(entry) }
        return survey.skipped + failures
    }

    /// The size of the body of the copy that has this header, if it is one.
    func bodySize(header: Bytes) -> Int? { original(of: HeaderBlock(header))?.bodySize }

    /// How a message in the view stands to the copies, and to which.
    func kinship(of message: Message) throws -> (kinship: SavedMail.Kinship, original: Original?) {
        let marked = original(of: message.header)
        if let marked {
            if try marked.digest == message.copyDigest() { return (.sameAsCopy, marked) }
            if marked.burnText != nil { return (.editedBurnLetter, marked) }
        }
        let marks = try LineMarks(message)
        if let whole = originals.first(where: { $0.burnText.map(marks.isPart) ?? false }) {
            return (.partOfBurnLetter, whole)
        }
        if try quotesBurnLetter(message) { return (.quotesBurnLetter, nil) }
        if marked != nil { return (.editedCopy, marked) }
        return (message.header.has(Carrier.statusField.lowercased()) ? .rendering : .unrelated, nil)
    }

    /// By its decoded words, since a reader wraps and encodes a quotation as it likes.
    private func quotesBurnLetter(_ message: Message) throws -> Bool {
        let excerpts = originals.compactMap(\.excerpt)
        guard !excerpts.isEmpty else { return false }
        let text = try Self.start(of: try message.structureOrBytes().root)
        return excerpts.contains { Disclosure.held(of: $0, subject: "", text: text).text }
    }

    private static func excerpt(of mail: OpenedMail) throws -> Excerpt {
        let roots = try mail.readable.filter(\.provenance.burns).compactMap { try $0.structure() }
        var excerpt = Excerpt()
        excerpt.text = try start(of: Part(mixing: roots))
        return excerpt
    }

    /// Far more of its text than a person writes.
    private static func start(of root: Part) throws -> String {
        let layout = try Layout(root, unwrapper: Unwrapper())
        let texts = try layout.texts.flatMap { [try $0.source(), Blob([ASCII.lineFeed]).source()] }
        return try BufferedSource(Producer(joining: texts)).read(256 << 10).text
    }

    private func original(of header: HeaderBlock) -> Original? { PlainCopy.token(of: header).flatMap { byToken[$0] } }

    private func plainFolder(for folder: Maildir) -> Maildir { folder.rebased(from: sealed, onto: plain) }

    /// False also for a message that another program has moved since it was copied.
    private func isNew(_ entry: Entry) -> Bool {
        !examined[entry.identity, default: []].contains {
            $0.place == entry.place || $0.refreshed()?.place == entry.place
        }
    }

    private func requireRoom(for entries: [Entry]) throws {
        // A copy is smaller than its carrier, but takes whole pages, and the reader needs room too.
        let needed = entries.reduce(1 << 20) { $0 + (FileInfo($1.path)?.size ?? 0) + 4096 }
        let free = try view.freeBytes()
        guard needed > free else { return }
        throw Failure(
            .tryAgain,
            "the mail needs \(needed.asSize), and \(Files.parent(of: view.path)) has \(free.asSize) of free space",
            hint: "take less with --limit, --unread or --from, or set MAYFLY_VIEW_DIR to a larger tmpfs")
    }

    private static func stageCopy(of entry: Entry, _ mail: OpenedMail, in folder: String) throws -> (
        Original, path: String
    ) {
        let token = try Bytes.random(16).hex
        let plainCopy = try PlainCopy(mail)
        let path = "\(folder)/\(token)"
        try plainCopy.write(token: token, to: try File(creating: path))
        let copy = try Message(try Spool.take(try File(reading: path)))
        let summary = try Summary(entry, mail)
        let details = try File.standardError.reachesDisk() ? "" : "  \(summary.synopsis.from)  \(summary.markedSubject)"
        let excerpt = try mail.burns ? Self.excerpt(of: mail) : nil
        let attachments = try mail.burns ? Layout(try copy.structureOrBytes().root).attachments.count : 0
        let note = attachments > 0 ? " (with \(attachments.counting("attachment")))" : ""
        let original = Original(
            entry: entry, token: token, digest: try copy.copyDigest(), bodySize: copy.body.count,
            letters: mail.letters, burnLetters: mail.burnLetters, burnText: mail.burns ? try LineMarks(copy) : nil,
            excerpt: excerpt, unshown: plainCopy.unshown,
            isOnlyBurnLetters: try mail.burns && mail.holdsOnlyBurnLetters(),
            description: entry.handle + details + note,
            marks: mail.marksOfEditedCopy)
        return (original, path)
    }

    private func publish(_ original: Original, from staged: String) throws {
        let entry = original.entry
        let folder = plainFolder(for: entry.folder)
        try folder.create()
        let part = "\(folder.path)/\(entry.isNew ? "new" : "cur")"
        let usual = "\(part)/\(entry.stem)\(entry.flagSuffix)"
        // Two messages of one folder may differ only in what mbsync has appended.
        try Files.move(staged, to: Files.exists(usual) ? "\(part)/\(original.token)\(entry.flagSuffix)" : usual)
        originals.append(original)
        byToken[original.token] = original
        examined[entry.identity, default: []].append(entry)
    }
}
