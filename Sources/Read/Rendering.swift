import Mail
import Mailstore
import Model
import Octets
import Platform
import Policy

/// A mail as lines that are safe for a terminal.
///
/// What mayfly itself says comes first, on lines that start with a mark. The mark and its look-alikes are taken out
/// of everything that the mail supplies, so that a message cannot imitate a status.
public struct Rendering {
    public struct Line: Sendable {
        public enum Style: Sendable { case good, doubtful, bad, remark, header, text }

        public let text: String
        public let style: Style
        /// The index of the attachment that it announces.
        public var attachment: Int?

        public var isOurs: Bool { style != .header && style != .text }

        /// The line as rows that fit, of which only ours start with the mark.
        public func rows(width: Int) -> [Line] {
            guard isOurs else { return text.wrapped(to: width).map { Line(text: $0, style: style) } }
            // Indented, since a name in a long line could otherwise be made to start a row.
            return text.utf8.dropFirst(4).text.wrapped(to: max(width - 4, 1)).enumerated().map {
                Line(text: "\(Rendering.mark) \($0 == 0 ? "" : "  ")\($1)", style: style)
            }
        }
    }

    public struct Attachment {
        /// Safe as a file name, and distinct within the mail.
        public let name: String
        public let mediaType: String
        public let part: Part
        /// Whether burning destroys it, though the text does not show it.
        let burnsUnshown: Bool

        /// A JPEG, or a PNG that is not animated. Of other kinds, a drawing may show only the first frame or page.
        public var isStillPicture: Bool {
            guard let start = try? part.prefix(streamChunkSize) else { return false }
            return start.starts(with: [0xFF, 0xD8])
                || (start.starts(with: [0x89] + "PNG".utf8) && start.find("acTL".bytes) == nil)
        }
    }

    /// The mail's own text stays where it is until it is written, so that no mail is held twice.
    public enum Block {
        case line(Line)
        case text(BodyText)
    }

    public static let mark: Character = "┃"
    public static let shownFields = ["From", "To", "Cc", "Date", "Subject"]
    /// More of one field would push the text out of sight.
    private static let maximumRepeats = 10

    public private(set) var blocks: [Block] = []
    public private(set) var attachments: [Attachment] = []
    /// `isComplete` is false if any of it was past a limit or the parser failed, so that it is shown undecoded.
    public private(set) var isComplete = true
    private var names = AttachmentNames()
    private let unwrapper = Unwrapper()
    private let html: Layout.HTMLConverter?

    public init(_ mail: OpenedMail, html: Layout.HTMLConverter? = nil) throws {
        self.html = html
        let fault = try Parser.noticingFault { try add(mail) }.fault
        if fault ?? mail.parserFault != nil { isComplete = false }
    }

    private mutating func add(_ mail: OpenedMail) throws {
        let isSingle = mail.sections.count + (mail.rest == nil ? 0 : 1) <= 1
        addVerdict(mail.status, mail.primary)
        for notice in mail.notices { say(notice, .doubtful) }
        // The header around bare text is shown once, and only if it says more than a carrier's.
        var wrapperSubject = mail.wrapperSubject
        for (index, section) in mail.sections.enumerated() {
            if !isSingle {
                sayApart("part \(index + 1), \(Self.describe(section.status, section))", Self.style(section.status))
            }
            let showsWrapper = section.isRaw && section.content != nil && wrapperSubject != nil
            if showsWrapper { wrapperSubject = nil }
            let repeatsHeader = section.isFile && mail.sections[..<index].contains { $0.content != nil }
            try add(
                section, showingHeader: (!section.isRaw && !repeatsHeader) || showsWrapper)
        }
        if let wrapperSubject {
            sayApart("the mail around it has a Subject of its own: anyone may have written it", .bad)
            add(wrapperSubject, as: "Subject", isMarked: true)
        }
        guard let rest = mail.rest else { return }
        if !isSingle { sayApart("the rest is NOT signed: anyone may have written it", .bad) }
        if mail.readable.isEmpty, mail.original.header.looksLikeMail { add(TracedHeader(mail.original.header, .open)) }
        try add(rest, burns: false)
    }

    private mutating func addVerdict(_ status: Status, _ primary: Section?) {
        say(Self.describe(status, primary), Self.style(status))
        guard let author = primary?.author else { return }
        let comparison = author.verifiedAt.map { "compared on \(Clock.day($0))" } ?? "not yet compared"
        say("key \(author.fingerprint), \(comparison)", .remark)
    }

    private mutating func add(_ section: Section, showingHeader: Bool) throws {
        if let problem = section.problem { say(problem.hint, .remark) }
        guard let (root, limit) = try section.structureAndLimit() else { return }
        if showingHeader, !section.unsignedFields.isEmpty {
            let names = section.unsignedFields.joined(separator: ", ")
            say("the signature covers the text, but not all of the header: not \(names)", .doubtful)
        }
        if section.isFile, section.author != nil { say("the signature covers the file, but not its name", .remark) }
        addTerms(of: section)
        if let limit {
            say("\(limit.what), so it is shown undecoded", .doubtful)
            isComplete = false
        }
        if showingHeader { add(section.header, isBesideSigner: section.author != nil) }
        try add(root, burns: section.provenance.burns)
        guard let relabelled = section.relabelled else { return }
        sayApart("the same bytes in the charset that the mail names, which is NOT signed", .doubtful)
        try add(relabelled, burns: false)
    }

    private mutating func addTerms(of section: Section) {
        guard let letter = section.letter else { return }
        if section.status == .stranger { say("to accept them, run 'mayfly contact import' on this message", .remark) }
        if let expires = letter.terms.expires { say("expires on \(Clock.minute(expires / 1000))", .remark) }
        say(Self.describeFormat(of: letter), .remark)
        guard letter.terms.burns else { return }
        let gap: String? =
            if !letter.usesTicket {
                "with no ticket, your key still opens a recorded copy"
            } else if !letter.terms.isFullyTicketed {
                "another recipient had no ticket"
            } else if letter.isPostQuantum, !letter.usesHybridTicket { "its ticket is classical" } else { nil }
        say("burns after reading" + (gap.map { "; \($0)" } ?? ""), .remark)
    }

    private mutating func add(_ header: TracedHeader, isBesideSigner: Bool = false) {
        let isProtected = { (name: String) in header.provenance(of: name) != .open }
        for title in Self.shownFields {
            let name = title.lowercased()
            let isMarked = isBesideSigner && name == "subject" && !header.isSigned(name)
            let fields = header.block.fields(name)
            let shown = fields.prefix(isProtected(name) ? .max : Self.maximumRepeats)
            for field in shown { add(field, as: title, isMarked: isMarked) }
            if shown.count < fields.count {
                say("it is past the limit of \(shown.count) \(title) fields shown", .doubtful)
            }
        }
        // Any other line that the sender put inside may be one of their text, which only looks like a field.
        let shown = Set(Self.shownFields.map { $0.lowercased() })
        for field in header.block.fields where isProtected(field.name) && !shown.contains(field.name) {
            guard !HeaderTrust.isTechnical(field),
                !isBesideSigner || header.provenance(of: field.name).signer != nil
            else { continue }
            add(field, as: field.title, isMarked: false)
        }
    }

    private mutating func add(_ field: HeaderBlock.Field, as title: String, isMarked: Bool) {
        let name = isMarked ? "Unsigned \(title.lowercased())" : title
        blocks.append(.line(Line(text: "\(name): \(Self.unmarked(field.shown))", style: .header)))
        if field.isPastLimit {
            say("that field is past the limit of encoded words, so it is shown undecoded", .doubtful)
        }
    }

    private mutating func add(_ root: Part, burns: Bool) throws {
        var followsAttachment = false
        for item in try Layout(root, isExhaustive: burns, html: html, unwrapper: unwrapper).items {
            switch item {
            case .text(let text):
                addEmptyLine()
                blocks.append(.text(text))
                followsAttachment = false
            case .limit(let limit): sayApart("this is past the limit of \(limit)", .remark)
            case .undecoded(let reason):
                sayApart("\(reason), so this text is shown undecoded", .doubtful)
                isComplete = false
            case .remark(let words):
                sayApart(words, .remark)
                followsAttachment = true
            case .partHeader(let header):
                let unusual = header.fields.filter { !HeaderTrust.isTechnical($0) }
                if !unusual.isEmpty { blocks.append(.text(try BodyText(Part(text: unusual.flatMap(\.normalized))))) }
            case .attachedHeader(let header):
                sayApart("an attached message, whose header proves nothing", .remark)
                add(TracedHeader(header, burns ? Provenance(signer: nil, isEncrypted: true, burns: true) : .open))
                followsAttachment = false
            case .attachment(let part, let isInline):
                if !followsAttachment { addEmptyLine() }
                try announce(part, burnsUnshown: burns && !isInline)
                followsAttachment = true
            }
        }
    }

    private mutating func announce(_ part: Part, burnsUnshown: Bool) throws {
        var size = 0
        try part.source().copy(to: Consumer { size += $0.count })
        let name = names.name(for: part)
        var line = Self.ours("attachment: \(name) (\(part.mediaType.prefix(80)), \(size.asSize))", .remark)
        line.attachment = attachments.count
        blocks.append(.line(line))
        attachments.append(
            Attachment(name: name, mediaType: part.mediaType, part: part, burnsUnshown: burnsUnshown && size > 0))
    }

    private mutating func addEmptyLine() { blocks.append(.line(Line(text: "", style: .text))) }

    private mutating func say(_ text: String, _ style: Line.Style) { blocks.append(.line(Self.ours(text, style))) }

    private mutating func sayApart(_ text: String, _ style: Line.Style) {
        addEmptyLine()
        say(text, style)
    }

    private static func ours(_ text: String, _ style: Line.Style) -> Line {
        Line(text: "\(mark) \(unmarked(text.safeLine))", style: style)
    }

    static func unmarked(_ text: String) -> String {
        guard text.utf8.contains(0xE2) else { return text }
        let bars = "┃│┇┋╏║╽╿▌▍▎▏▐❙❚⎮".unicodeScalars
        return String(String.UnicodeScalarView(text.unicodeScalars.map { bars.contains($0) ? "|" : $0 }))
    }
}
