import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Settings
import Sync
import View

/// One message being read: opened, shown, and then kept or burned.
public final class Reading {
    /// How long `open` leaves a view that nobody reads.
    private static let lingerSeconds = 300

    private static let noMessage = Failure(
        .badInput, "the input is neither a mail nor a sealed block", hint: "give all of it, from its first line")

    public private(set) var mail: OpenedMail
    public let locator: Locator
    public let burner: Burner
    private let readers: Readers
    private let opener: String
    public let file: MailFile
    public let shown: Shown = Shown()
    private var view: View?
    /// `saved` is set once another program has run.
    private var saved: SavedFiles?
    /// The message's file, once this has set a flag on it.
    public private(set) var marked: Entry?
    /// `segments` is set once the view is filled.
    private var segments: PagedText?
    private var rendering: Rendering?

    /// Opening takes up a contact's ticket and key, and burns nothing.
    /// - Parameter mayPrompt: whether GnuPG may ask for the passphrase of the user's own keyring.
    public init(
        _ profile: UserProfile, _ vault: Vault, _ file: MailFile, showsBlocked: Bool = false, mayPrompt: Bool = false
    ) throws {
        locator = profile.locator
        burner = Burner(profile, vault)
        readers = Readers(profile)
        opener = profile.settings.opener
        self.file = file
        mail = try Opener(vault, mayPrompt ? .everythingAttended : .everything).open(file.bytes)
        KeyCollector(vault, telling: profile.ui).collectKeys(mail)
        if !mail.opensAsStored, let entry = file.entry { try? SyncState.reportDamage(of: [entry]) }
        if mail.status == .blocked, !showsBlocked {
            throw Failure(
                .badInput, Rendering.describe(.blocked, mail.primary), hint: "add --blocked to see it all the same")
        }
    }

    /// Throws unless there is something to show, if only the text around a letter that does not open.
    public func requireAnythingToShow() throws {
        if let problem = mail.problem, mail.rest == nil { throw problem }
        if file.bytes.count == 0 { throw Self.noMessage }
        if mail.status == .plain, !mail.original.header.looksLikeMail,
            try file.bytes.prefix(1 << 16).find("BEGIN MAYFLY".bytes) != nil
        {
            throw Failure(
                .badInput, "the block was altered on its way",
                hint: "restore its dashes, and take any names and times off its lines")
        }
    }

    /// Throws if nothing sealed in it opens, or it is no mail at all.
    public func requireOpened() throws {
        if let problem = mail.problem { throw problem }
        if mail.status == .plain, !mail.original.header.looksLikeMail { throw Self.noMessage }
    }

    /// A letter or an OpenPGP message that does not open is no failure here.
    public func requireUnarchived() throws {
        guard !mail.isArchived, let problem = mail.problem else { return }
        let envelopes = try EnvelopeSearch(parsing: mail.original.bytes).envelopes
        if try envelopes.contains(where: { try $0.isArchive() }) { throw problem }
    }

    /// Leaves out all that this contact has not signed. Throws unless they have signed every section.
    public func narrow(to author: Contact) throws {
        let isTheirs = mail.readable.allSatisfy { $0.status == .verified && $0.provenance.signer == author.fingerprint }
        guard !mail.readable.isEmpty, isTheirs else {
            throw Failure(
                .badInput,
                "it is not a message from \(author.label); it is \(Rendering.describe(mail.status, mail.primary))",
                hint: "leave out --from to open it all the same")
        }
        mail = try mail.signedOnly()
    }

    /// What was sealed, byte for byte.
    /// - Parameter raw: the mail as it arrived, with any letter or OpenPGP message in it still sealed.
    public func exactBytes(raw: Bool) throws -> any ByteSource {
        let pieces = raw ? [mail.original.bytes] : try mail.vouchedBytes()
        return Producer(joining: pieces.map { $0.source(chunkSize: 1 << 20) })
    }

    /// - Parameter width: what HTML is laid out for; nil for lines that are not wrapped.
    public func render(width: Int?) throws -> Rendering {
        if let rendering { return rendering }
        let made = try Rendering(mail, html: htmlConverter(width: width))
        rendering = made
        return made
    }

    /// The view, with message.eml, message.txt and the attachments in it.
    public func filledView(raw: Bool = false) throws -> View {
        let view = try openView()
        guard segments == nil else { return view }
        let rendering = try render(width: nil)
        try view.write(try exactBytes(raw: raw), to: "message.eml")
        let written = try PagedText(rendering, at: "\(view.path)/message.txt")
        try view.makeFolder("attachments")
        for attachment in rendering.attachments {
            try view.write(try attachment.part.source(), to: "attachments/\(attachment.name)")
        }
        segments = written
        return view
    }

    /// The rendering, for mayfly's own pager.
    public func pagedText() throws -> PagedText {
        _ = try filledView()
        guard let segments else { throw Failure.viewWiped }
        return segments
    }

    public func path(of attachment: Rendering.Attachment) throws -> String {
        "\(try filledView().path)/attachments/\(attachment.name)"
    }

    /// Leaves the view for another program, and returns the path of its message.eml.
    public func leaveOpen(raw: Bool) throws -> String {
        let view = try filledView(raw: raw)
        try view.linger(seconds: Self.lingerSeconds, untilRead: "message.eml")
        return "\(view.path)/message.eml"
    }

    /// Runs a command on the view, with "{}" for its folder, and returns its status.
    public func show(with command: String) throws -> Int32 {
        let folder = try filledView().path
        let attachments = try render(width: nil).attachments
        var files = ["\(folder)/message.txt": [.text], "\(folder)/message.eml": [.text] + attachments.map(\.item)]
        for attachment in attachments { files[try path(of: attachment)] = [attachment.item] }
        return try shown.offering(files) {
            try run(command, ReaderEnvironment.arguments(filling: command, with: folder))
        }
    }

    /// This is not for a letter that burns or expires: nothing tells how much a pager draws, or leaves in the
    /// scrollback.
    public func show(inPager pager: String, width: Int) throws -> Int32 {
        let rendering = try render(width: width)
        let path = "\(try filledView().path)/.message"
        try rendering.write(to: try File(creating: path), width: width)
        // Options such as -X would leave the text in the scrollback, and a preprocessor could copy it anywhere.
        let variables = ["LESS": "-i", "LESSOPEN": "", "LESSCHARSET": "utf-8"]
        return try run(pager, ReaderEnvironment.arguments(running: pager, on: path), variables: variables)
    }

    /// Opens an attachment with the user's own program.
    public func open(_ attachment: Rendering.Attachment) throws -> Int32 {
        let path = try path(of: attachment)
        return try shown.offering([path: [attachment.item]]) {
            try run(opener, ReaderEnvironment.arguments(running: opener, on: path), usesNetwork: true)
        }
    }

    /// Hands a web address to the same program.
    public func open(link: String) throws -> Int32 {
        guard ["http://", "https://"].contains(where: link.chunk.starts(caseless:)) else {
            throw Failure(.badInput, "only web addresses are opened", hint: "copy it from the screen")
        }
        return try run(opener, ReaderEnvironment.arguments(running: opener, on: link), usesNetwork: true)
    }

    /// Copies an attachment out of the view. The caller has asked whether it may reach a disk.
    public func save(_ attachment: Rendering.Attachment, to path: String) throws {
        try Files.write(Bytes(try attachment.part.bytes()), to: path)
        shown.note(attachment.item)
    }

    public var isViewWiped: Bool { view?.isOpen == false }

    public func closeView() throws {
        defer { (view, segments, saved) = (nil, nil, nil) }
        if let saved { readers.tell(of: saved) }
        if !isViewWiped { try shown.stopWatching() }
        try view?.close()
    }

    public func markSeen() throws { try mark(Entry.seenFlag) }
    public func markReplied() throws { try mark(Entry.repliedFlag) }
    public func markForwarded() throws { try mark(Entry.passedFlag) }

    private func mark(_ flag: Character) throws {
        // Following a rename of our own would list the whole maildir.
        let known = marked.flatMap { $0.isUnchanged ? $0 : nil }
        guard let entry = try known ?? locator.path(of: file).flatMap(Entry.init(path:)) else { return }
        let renamed = try entry.setFlags(entry.flags + [flag])
        marked = FileInfo(renamed.path).map(renamed.stamped)
    }

    /// The text of the section that a reply answers. Never that of another, which its sender may not have been
    /// able to read.
    public func quotableText() throws -> String {
        guard let root = try mail.answeredPart() else { return "" }
        let html = htmlConverter(width: 72)
        return try Layout(root, html: html, unwrapper: Unwrapper()).string(flowingTo: 72).safeText
    }

    public func htmlConverter(width: Int?) -> Layout.HTMLConverter {
        W3M.converter(width: width) { [unowned self] in try openView() }
    }

    private func openView() throws -> View {
        let opened = try view ?? View()
        view = opened
        return opened
    }

    private func run(
        _ command: String, _ arguments: [String], variables: [String: String] = [:], usesNetwork: Bool = false
    ) throws -> Int32 {
        let view = try filledView()
        var reader = try readers.prepare(arguments, in: view)
        reader.variables = variables
        reader.usesNetwork = usesNetwork
        // When the message came through a pipe, the reader still needs the keyboard.
        reader.input = file.path == nil && !File.standardInput.isTerminal ? Terminal()?.file : nil
        saved = saved ?? SavedFiles(in: view)
        return try readers.run(reader, named: command)
    }
}
