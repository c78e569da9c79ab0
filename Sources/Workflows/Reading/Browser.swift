import Crypto
import Envelope
import Mail
import Maildir
import Platform
import View

/// The maildir in the clear, in a view, for another mail reader; and the way back for what the reader did there.
public final class Browser {
    /// A sealed message that has a copy in the view.
    private struct Original {
        let entry: Entry
        let token: String
        let bodyDigest: Bytes
        let burnLetters: [Letter]
        /// Whether burning leaves nothing else in the file.
        let isOnlyBurnLetters: Bool
        let description: String
    }

    private let session: Session
    private let selection: Selection
    private let view: View
    private let plain: Maildir
    private var originals: [Original] = []
    private var examined: Set<String> = []

    private var sealed: Maildir { session.account.maildir }

    public init(_ session: Session, _ selection: Selection) throws {
        self.session = session
        self.selection = selection
        view = try View()
        plain = Maildir(try view.makeFolder("Maildir"))
    }

    /// Runs the reader, with "{}" for the maildir, and returns its status.
    public func run(_ command: String) throws -> Int32 {
        try sealed.create()
        let watcher = try MaildirWatcher(sealed)
        for folder in try sealed.folders() { try folder.rebased(from: sealed, onto: plain).create() }
        try copyNewMail(selection)
        var arrivals = selection
        arrivals.limit = nil
        let reader = try MailReader(command, maildir: plain, view: view)
        let status = try view.run(
            reader.arguments, variables: reader.variables.merging(session.account.inheritance) { $1 }
        ) {
            // A message that cannot be copied now is still safe where it is.
            if (try? watcher.hasChanged(withinMilliseconds: 0)) == true { try? copyNewMail(arrivals) }
        }
        let ungathered = [Result { try LooseMail.gather(in: plain) }.failure].compactMap { $0 }
        let (copies, strangers) = try survey()
        // Even after a failure: mail that the reader saved here exists nowhere else.
        let unsaved = ungathered + strangers.compactMap { entry in Result { try seal(entry) }.failure }
        if let failure = unsaved.first {
            try view.linger(seconds: 3600)
            throw Failure(
                failure.code,
                "\(unsaved.count.counting("message")) saved in the reader could not be sealed: \(failure.what)",
                hint: "they stay in \(plain.path) for an hour; give each to 'mayfly deliver'")
        }
        try view.close()
        if let failure = Failure(ifMissing: command, status: status) { throw failure }
        if status == 0 { try carryBack(copies) }
        return status
    }

    private func copyNewMail(_ selection: Selection) throws {
        let fresh = try sealed.entries().filter { examined.insert("\($0.folder.path)/\($0.stem)").inserted }
        // A copy is smaller than its carrier, but takes whole pages, and the reader needs room too.
        let needed = fresh.filter(selection.admits).prefix(selection.limit ?? .max).reduce(1 << 20) {
            $0 + (FileInfo($1.path)?.size ?? 0) + 4096
        }
        guard try needed <= view.freeBytes() else {
            throw Failure(
                .tryAgain,
                "the mail needs \(needed.asSize), and \(Files.parent(of: view.path)) has \(try view.freeBytes().asSize) of free space",
                hint: "take less with --limit, --unread or --from, or set MAYFLY_VIEW_DIR to a larger tmpfs")
        }
        try session.select(selection, among: fresh, for: .read, stageCopy) { staged in
            for (original, staging) in staged {
                let folder = original.entry.folder.rebased(from: sealed, onto: plain)
                try folder.create()
                try Files.move(
                    staging,
                    to:
                        "\(folder.path)/\(original.entry.isNew ? "new" : "cur")/\(original.entry.stem + original.entry.flagSuffix)"
                )
                originals.append(original)
            }
        }
    }

    private func stageCopy(_ entry: Entry, _ mail: OpenedMail) throws -> (Original, path: String) {
        let token = try Bytes.random(16).hex
        let copy = try Message(try Spool.holding { try PlainCopy(mail).write(token: token, to: $0) })
        let summary = Summary(entry, mail)
        let original = Original(
            entry: entry, token: token, bodyDigest: try Self.digest(copy), burnLetters: mail.burnLetters,
            isOnlyBurnLetters: try mail.burns && mail.holdsOnlyBurnLetters(),
            description: entry.handle
                + (try File.standardError.reachesDisk() ? "" : "  \(summary.from)  \(summary.subject)"))
        return (original, try view.write(copy.bytes.source(), to: "Maildir/tmp/\(token)"))
    }

    /// The copies of each original, by token, and the files that are no copy. Readers rename what they move, so a copy
    /// is known by a field that we gave it, as long as its body is unchanged.
    private func survey() throws -> (copies: [String: [Entry]], strangers: [Entry]) {
        let known = Dictionary(originals.map { ($0.token, $0) }) { $1 }
        var (copies, strangers) = ([String: [Entry]](), [Entry]())
        for entry in try plain.entries() {
            // Even altered, a burn letter must not come back as lasting mail.
            if let message = try? Message(MailFile(entry).bytes),
                let original = PlainCopy.token(of: message.header).flatMap({ known[$0] }),
                try !original.burnLetters.isEmpty || original.bodyDigest == Self.digest(message)
            {
                copies[original.token, default: []].append(entry)
            } else if !entry.flags.contains(Entry.trashedFlag) {
                strangers.append(entry)
            }
        }
        guard view.isOpen else { throw Failure.viewWiped }
        return (copies, strangers)
    }

    private func seal(_ entry: Entry) throws {
        let folder = entry.folder.rebased(from: plain, onto: sealed)
        try session.archiver.stage(
            try Message(try MailFile(entry).bytes), in: folder, try Delivery.Placement(like: entry)
        ).commit()
    }

    private func carryBack(_ copies: [String: [Entry]]) throws {
        var (deleted, read) = ([Original](), [(original: Original, entry: Entry)]())
        for original in originals {
            let wasTrashed = original.entry.flags.contains(Entry.trashedFlag)
            let living = copies[original.token, default: []].filter {
                wasTrashed || !$0.flags.contains(Entry.trashedFlag)
            }
            guard !living.isEmpty else {
                deleted.append(original)
                continue
            }
            guard let entry = try follow(original.entry, to: living) else { continue }
            if !original.burnLetters.isEmpty, original.entry.isUnread, !entry.isUnread {
                read.append((original, entry))
            }
        }
        guard !deleted.isEmpty || !read.isEmpty else { return }
        for original in deleted { session.person.tell("to delete: \(original.description)") }
        for (original, _) in read { session.person.tell("to burn: \(original.description)") }
        let question = [
            deleted.isEmpty ? nil : "delete \(deleted.count.counting("message"))",
            read.isEmpty ? nil : "burn \(read.count.counting("letter"))",
        ].compactMap { $0 }.joined(separator: " and ")
        guard try (deleted.isEmpty && !session.settings.confirmsBurn) || session.person.agrees("Now \(question)?")
        else {
            return session.person.tell("all of them are kept; --yes agrees beforehand")
        }
        for (original, entry) in read {
            try session.burn(original.burnLetters, in: entry.refreshed()?.path, removing: original.isOnlyBurnLetters)
        }
        for batch in deleted.compactMap({ $0.entry.refreshed() }).batches(of: 500) {
            try session.shred(try batch.map(MailFile.init), isAgreed: true)
        }
    }

    /// Gives the sealed file the folders and flags of its copies. Nil if it has gone meanwhile.
    private func follow(_ original: Entry, to copies: [Entry]) throws -> Entry? {
        let folder = { [self] (copy: Entry) in copy.folder.rebased(from: plain, onto: sealed) }
        let main = copies.first { folder($0) == original.folder } ?? copies[0]
        let isUnchanged = copies.count == 1 && folder(main) == original.folder && Set(main.flags) == Set(original.flags)
        guard !isUnchanged else { return original }
        guard var entry = original.refreshed() else { return nil }
        for copy in copies.filter({ folder($0) != folder(main) }).distinct(by: \.folder) {
            let delivery = try Delivery(to: folder(copy), try Delivery.Placement(like: copy))
            try MailFile(entry).bytes.copy(to: delivery)
            try delivery.commit()
        }
        if folder(main) != entry.folder { entry = try entry.move(to: folder(main)) }
        // Only what the reader changed, so that flags set elsewhere meanwhile stay.
        let (before, after) = (Set(original.flags), Set(main.flags))
        return before == after
            ? entry
            : try entry.setFlags(
                Set(entry.flags).subtracting(before.subtracting(after)).union(after.subtracting(before)))
    }

    private static func digest(_ message: Message) throws -> Bytes {
        try SHA256.hash(Bytes(try message.body.read().trimmed))
    }
}
