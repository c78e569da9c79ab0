import KeyBlock
import Mail
import Model
import Platform
import View

/// A mail as lines that are safe for a terminal.
///
/// What mayfly itself says comes first, on lines that start with a mark. The mark and its look-alikes are taken out
/// of everything that the mail supplies, so that a message cannot imitate a status.
public struct Rendering {
    public struct Line: Sendable {
        public enum Style: Sendable { case good, doubtful, bad, remark, header, text }

        public let text: String
        public let style: Style

        public var isOurs: Bool { style != .header && style != .text }

        /// The line as rows that fit, of which only ours start with the mark.
        public func rows(width: Int) -> [Line] {
            guard isOurs else { return text.wrapped(to: width).map { Line(text: $0, style: style) } }
            // Indented, since a name in a long line could otherwise be made to start a row.
            return text.dropFirst(2).wrapped(to: max(width - 4, 1)).enumerated().map {
                Line(text: "\(Rendering.mark) \($0 == 0 ? "" : "  ")\($1)", style: style)
            }
        }
    }

    public struct Attachment {
        /// Safe as a file name, and distinct within the mail.
        public let name: String
        public let mediaType: String
        /// The index of the line that announces it.
        public let line: Int
        let part: Part
    }

    static let mark: Character = "┃"
    static let shownFields = ["From", "To", "Cc", "Date", "Subject"]

    public private(set) var lines: [Line] = []
    public private(set) var attachments: [Attachment] = []
    /// False if a section was past a limit, and so is shown undecoded.
    private(set) var isComplete = true
    private var names = AttachmentNames()
    private let html: (String) throws -> String

    init(_ mail: OpenedMail, html: @escaping (String) throws -> String) throws {
        self.html = html
        let isSingle = mail.sections.count + (mail.rest == nil ? 0 : 1) <= 1
        addVerdict(mail.status, mail.primary)
        for notice in mail.notices { say(notice, .doubtful) }
        for (index, section) in mail.sections.enumerated() {
            if !isSingle {
                lines.append(Line(text: "", style: .text))
                say("part \(index + 1), \(Self.describe(section.status, section))", Self.style(section.status))
            }
            addDetails(of: section)
            guard let content = section.content, let (root, limit) = try section.structureAndLimit() else { continue }
            if let limit { say("\(limit.what), so it is shown undecoded", .doubtful) }
            isComplete = isComplete && limit == nil
            if !section.isRaw { add(content.header) }
            try add(try Layout(root, html: html))
        }
        guard let rest = mail.rest else { return }
        if !isSingle {
            lines.append(Line(text: "", style: .text))
            say("the rest is NOT signed: anyone may have written it", .bad)
        }
        if mail.readable.isEmpty, mail.original.header.looksLikeMail { add(mail.original.header) }
        try add(try Layout(rest, html: html))
    }

    public var text: String { lines.map { $0.text + "\n" }.joined() }

    private mutating func addVerdict(_ status: Status, _ primary: Section?) {
        say(Self.describe(status, primary), Self.style(status))
        guard let author = primary?.author else { return }
        let comparison = author.verifiedAt.map { "compared on \(Clock.day($0))" } ?? "not yet compared"
        say("key \(author.fingerprint), \(comparison)", .remark)
    }

    private mutating func addDetails(of section: Section) {
        if let problem = section.problem { say(problem.hint, .remark) }
        if section.hasUnsignedHeader, section.author != nil {
            say("the signature covers the text, but not all of the header", .doubtful)
        }
        guard let letter = section.letter, section.content != nil else { return }
        if section.status == .stranger { say("to accept them, run 'mayfly contact import' on this message", .remark) }
        if let expires = letter.terms.expires { say("expires on \(Clock.minute(expires / 1000))", .remark) }
        guard letter.terms.burns else { return }
        let copies =
            letter.terms.isFullyTicketed
            ? ""
            : letter.usesTicket
                ? "; another recipient had no ticket" : "; with no ticket, your key still opens a recorded copy"
        say("burns after reading\(copies)", .remark)
    }

    public static func describe(_ status: Status, _ section: Section?) -> String {
        if let problem = section?.problem { return problem.what }
        let author = section?.author?.label ?? "an unknown key"
        let meaning =
            switch status {
            case .verified: "signed by \(author)"
            case .partial: "only a part is signed by \(author)"
            case .mismatch: "signed by \(author), but its From is NOT theirs"
            case .blocked: "signed by \(author), whom you have blocked"
            case .revoked: "signed with a revoked or expired key of \(author)"
            case .stranger: "signed by a key that is no contact's; anyone may have written it"
            case .unsigned: "encrypted but not signed; anyone may have written it"
            case .archived: "ordinary mail, sealed here; nothing proves its sender"
            case .plain: "ordinary mail, not sealed; nothing proves its sender"
            case .locked, .spent, .expired, .damaged, .unsupported, .noKey: "it cannot be read"
            }
        return "\(status.rawValue): \(meaning)"
    }

    public static func style(_ status: Status) -> Line.Style {
        switch status {
        case .verified: .good
        case .archived, .plain, .locked, .spent, .expired: .remark
        case .partial, .stranger, .unsigned: .doubtful
        case .mismatch, .blocked, .revoked, .damaged, .unsupported, .noKey: .bad
        }
    }

    private mutating func add(_ header: HeaderBlock) {
        for name in Self.shownFields {
            for field in header.fields(name.lowercased()).prefix(10) {
                lines.append(Line(text: "\(name): \(Self.unmarked(field.shown))", style: .header))
            }
        }
    }

    private mutating func add(_ layout: Layout) throws {
        var followsAttachment = false
        for item in layout.items {
            if case .attachment = item, followsAttachment {} else { lines.append(Line(text: "", style: .text)) }
            followsAttachment = false
            switch item {
            case .text(let text):
                var body = Self.unmarked(text.safeText).lines[...]
                while body.last?.utf8.allSatisfy(\.isSpace) == true { body.removeLast() }
                lines += body.map { Line(text: $0, style: .text) }
            case .attachedHeader(let header):
                say("an attached message, whose header proves nothing", .remark)
                add(header)
            case .attachment(let part):
                var size = 0
                try part.source().copy(to: Consumer { size += $0.count })
                let name = names.name(for: part)
                attachments.append(Attachment(name: name, mediaType: part.mediaType, line: lines.count, part: part))
                say("attachment: \(name) (\(part.mediaType.prefix(80)), \(size.asSize))", .remark)
                followsAttachment = true
            }
        }
    }

    private mutating func say(_ text: String, _ style: Line.Style) {
        lines.append(Line(text: "\(Self.mark) \(Self.unmarked(text.safeLine))", style: style))
    }

    private static func unmarked(_ text: String) -> String {
        guard text.utf8.contains(0xE2) else { return text }
        let bars = "┃│┇┋╏║╽╿▌▍▎▏▐❙❚⎮".unicodeScalars
        return String(String.UnicodeScalarView(text.unicodeScalars.map { bars.contains($0) ? "|" : $0 }))
    }
}
