import Mail
import Model
import Platform

/// What the sender asks of a letter, on the command line or in the draft's X-Mayfly field.
public struct SealOptions: Equatable, Sendable {
    /// Nil goes by the recipients' defaults.
    public var burns: Bool?
    public var lifetimeSeconds: Int?
    public var requiresTicket = false
    /// Refuses anyone who cannot burn it.
    var mustBurn = false

    static let field = "X-Mayfly"

    public init() {}

    init(parsing text: String) throws {
        let unspaced = text.split(separator: "=", omittingEmptySubsequences: false).map(\.trimmed).joined(
            separator: "=")
        for word in unspaced.lowercased().split(separator: ";").flatMap(\.words) {
            switch word {
            case "keep": burns = false
            case "burn": burns = true
            case "must-burn": mustBurn = true
            case "require-ticket": requiresTicket = true
            default:
                guard word.hasPrefix("expire="), let seconds = Clock.parseSpan(String(word.dropFirst(7))) else {
                    throw Failure(
                        .badInput, "the draft's \(Self.field) field has a word that is no option; nothing was sent",
                        hint: "it takes keep, burn, must-burn, require-ticket and expire=7d")
                }
                lifetimeSeconds = seconds
            }
        }
    }

    /// As the X-Mayfly field has them.
    var words: [String] {
        [
            burns.map { $0 ? "burn" : "keep" }, lifetimeSeconds.map { "expire=\($0)s" },
            requiresTicket ? "require-ticket" : nil, mustBurn ? "must-burn" : nil,
        ].compactMap { $0 }
    }

    /// These options, with `other` for whatever they leave open.
    func over(_ other: SealOptions) throws -> SealOptions {
        var merged = self
        merged.burns = burns ?? other.burns
        merged.lifetimeSeconds = lifetimeSeconds ?? other.lifetimeSeconds
        merged.requiresTicket = requiresTicket || other.requiresTicket
        merged.mustBurn = mustBurn || other.mustBurn
        guard merged.insistsOnBurning else { return merged }
        guard merged.burns != false else {
            let what =
                merged.mustBurn ? "a reply that quotes a burn letter burns too" : "only a burn letter uses a ticket"
            throw Failure(
                .usage, "it cannot be kept: \(what)", hint: "leave out keep, or else the quotation or the ticket")
        }
        merged.burns = true
        return merged
    }

    var insistsOnBurning: Bool { requiresTicket || mustBurn }
}

/// Mail about to be sealed.
public struct Draft {
    let header: HeaderBlock
    let options: SealOptions
    /// The bytes that recipients get. For a draft from a pipe, it works once.
    let content: () -> any ByteSource

    /// Recipients must not see these.
    private static let privateFields: Set = ["bcc", "resent-bcc", SealOptions.field.lowercased()]

    init(_ message: Message, options: SealOptions = SealOptions(), followedBy more: (any ByteSource)? = nil) throws {
        try message.header.requireWhole()
        header = message.header
        let asked = header.fields(SealOptions.field.lowercased()).map(\.text).joined(separator: " ")
        self.options = try options.over(try SealOptions(parsing: asked))
        content = {
            let start = message.header.stripping(Self.privateFields, from: message.bytes, keepingMboxLine: true)
            return more.map { Producer(joining: [start, $0]) } ?? start
        }
    }

    /// Reads no further than the header, so that the rest can stream.
    public init(streaming input: File, options: SealOptions) throws {
        let source = BufferedSource(input)
        var start = Bytes(try source.read(streamChunkSize))
        if try !source.isAtEnd(), start[...].find([10, 10]) ?? start[...].find([10, 13, 10]) == nil {
            start += try source.read(MailLimit.headerSize)
        }
        try self.init(try Self.message(Blob(start)), options: options, followedBy: source)
    }

    /// Without an editor's byte order mark, which would hide the first field; and that may be Bcc.
    static func message(_ bytes: Blob) throws -> Message {
        let unmarked = try bytes.prefix(3) == [0xEF, 0xBB, 0xBF] ? Message(bytes.slice(from: 3)) : nil
        return try unmarked.flatMap { $0.header.looksLikeMail ? $0 : nil } ?? Message(bytes)
    }

    /// Any bytes, sealed exactly as they are.
    public init(raw input: File, options: SealOptions) throws {
        header = HeaderBlock([])
        self.options = try options.over(SealOptions())
        content = { input }
    }

    /// The addresses in the named fields, or in their Resent forms if the draft has those.
    func addresses(_ names: String...) throws -> [String] {
        let prefix = ["resent-to", "resent-cc", "resent-bcc"].contains(where: header.has) ? "resent-" : ""
        return try names.flatMap { name in
            guard let list = header.addresses(prefix + name) else {
                throw Failure(
                    .badInput, "the draft's \(prefix + name) field is not a list of addresses; nothing was sent",
                    hint: "write them as 'Name <name@example.org>', with commas between")
            }
            return list.map(\.address)
        }
    }
}
