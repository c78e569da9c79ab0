import Envelope
import Mail
import Maildir
import Model
import Platform
import Vault
import View

/// One message being read: opened, shown, and then kept or burned.
public final class Reading {
    /// How long `open` leaves a view that nobody reads.
    private static let lingerSeconds = 300

    private static let noMessage = Failure(
        .badInput, "the input is neither a mail nor a sealed block", hint: "give all of it, from its first line")

    public let mail: OpenedMail
    private let session: Session
    private let file: MailFile
    private var view: View?
    private var isViewFilled = false
    private var isSignedOnly = false
    private var rendering: Rendering?

    /// Opening takes up a contact's ticket and key, and burns nothing.
    /// - Parameter mayPrompt: whether GnuPG may ask for the passphrase of the user's own keyring.
    public init(_ session: Session, _ file: MailFile, showsBlocked: Bool = false, mayPrompt: Bool = false) throws {
        self.session = session
        self.file = file
        mail = try Opener(session: session, purpose: mayPrompt ? .readAttended : .read).open(file.bytes)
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

    /// Leaves out of `exactBytes` all that this contact has not signed. Throws unless they have signed every section.
    public func require(author: Contact) throws {
        let isTheirs = mail.readable.allSatisfy {
            $0.status == .verified && $0.author?.fingerprint == author.fingerprint
        }
        isSignedOnly = true
        guard !mail.readable.isEmpty, isTheirs else {
            throw Failure(
                .badInput,
                "it is not a message from \(author.label); it is \(Rendering.describe(mail.status, mail.primary))",
                hint: "leave out --from to open it all the same")
        }
    }

    /// What was sealed, byte for byte.
    /// - Parameter raw: the mail as it arrived, with any letter or OpenPGP message in it still sealed.
    public func exactBytes(raw: Bool) -> any ByteSource {
        let pieces =
            isSignedOnly ? mail.readable.compactMap(\.content?.bytes) : raw ? [mail.original.bytes] : mail.exactBytes
        return Producer(joining: pieces.map { $0.source(chunkSize: 1 << 20) })
    }

    /// - Parameter width: what HTML is laid out for; nil for lines that are not wrapped.
    public func render(width: Int?) throws -> Rendering {
        if let rendering { return rendering }
        let made = try Rendering(mail, html: W3M.converter(width: width) { [unowned self] in try openView() })
        rendering = made
        return made
    }

    /// The view, with message.eml, message.txt and the attachments in it.
    public func filledView(raw: Bool = false) throws -> View {
        let view = try openView()
        guard !isViewFilled else { return view }
        let rendering = try render(width: nil)
        try view.write(exactBytes(raw: raw), to: "message.eml")
        try view.write(rendering.text, to: "message.txt")
        try view.makeFolder("attachments")
        for attachment in rendering.attachments {
            try view.write(try attachment.part.source(), to: "attachments/\(attachment.name)")
        }
        isViewFilled = true
        return view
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
        try run(command, ReaderEnvironment.arguments(filling: command, with: try filledView().path))
    }

    public func show(inPager pager: String, width: Int) throws -> Int32 {
        // Wrapped here, so that no text of the mail can be made to start a row of ours.
        let rows = try render(width: width).lines.flatMap { $0.isOurs ? $0.rows(width: width) : [$0] }
        let path = try filledView().write(rows.map { $0.text + "\n" }.joined(), to: ".message")
        // Options such as -X would leave the text in the scrollback, and a preprocessor could copy it anywhere.
        return try run(
            pager, ReaderEnvironment.arguments(running: pager, on: path),
            variables: ["LESS": "-i", "LESSOPEN": "", "LESSCHARSET": "utf-8"])
    }

    /// Opens an attachment with the user's own program.
    public func open(_ attachment: Rendering.Attachment) throws -> Int32 {
        let opener = session.settings.opener
        return try run(opener, ReaderEnvironment.arguments(running: opener, on: try path(of: attachment)))
    }

    /// Copies an attachment out of the view. The caller has asked whether it may reach a disk.
    public func save(_ attachment: Rendering.Attachment, to path: String) throws {
        try Files.write(Bytes(try attachment.part.bytes()), to: path)
    }

    public var isViewWiped: Bool { view?.isOpen == false }

    public func closeView() throws {
        defer { (view, isViewFilled) = (nil, false) }
        try view?.close()
    }

    public func markSeen() throws { try mark(Entry.seenFlag) }
    public func markReplied() throws { try mark(Entry.repliedFlag) }

    private func mark(_ flag: Character) throws {
        guard let entry = try session.account.path(of: file).flatMap(Entry.init(path:)) else { return }
        try entry.setFlags(entry.flags + [flag])
    }

    /// Destroys the keys of its burn letters, and then the file if nothing unread is left in it.
    /// - Returns: whether the file, if there is one, is gone.
    @discardableResult
    public func burn() throws -> Bool {
        guard try render(width: nil).isComplete else {
            throw Failure(
                .badInput, "the letter could not be shown in full, so it is kept",
                hint: "read it with 'mayfly open', and then 'mayfly shred' it")
        }
        return try session.burn(
            mail.burnLetters, in: try session.account.path(of: file), removing: try mail.holdsOnlyBurnLetters())
    }

    /// The text of the section that a reply answers. Never that of another, which its sender may not have been
    /// able to read.
    func quotableText() throws -> String {
        guard let root = try mail.primary?.structure() ?? mail.rest else { return "" }
        return try Layout(root, html: W3M.converter(width: 72) { [unowned self] in try openView() }).texts.joined(
            separator: "\n"
        ).safeText
    }

    private func openView() throws -> View {
        let opened = try view ?? View()
        view = opened
        return opened
    }

    private func run(_ command: String, _ arguments: [String], variables: [String: String] = [:]) throws -> Int32 {
        // When the message came through a pipe, the reader still needs the keyboard.
        let input = file.path == nil && !File.standardInput.isTerminal ? Terminal()?.file : nil
        let status = try filledView().run(
            arguments, variables: session.account.inheritance.merging(variables) { $1 }, input: input)
        if let failure = Failure(ifMissing: command, status: status) { throw failure }
        return status
    }
}
