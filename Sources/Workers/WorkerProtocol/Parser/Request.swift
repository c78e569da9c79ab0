import Octets

/// One thing that the parser can be asked: its number, what it is given and what it answers.
public struct Request<Input: Wire, Answer: Wire>: Sendable {
    public let kind: RequestKind

    /// The kind's byte, and then the input.
    public func message(_ input: Input) -> Bytes {
        var bytes = [kind.rawValue]
        input.write(to: &bytes)
        return bytes
    }
}

public enum RequestKind: UInt8, Sendable {
    case parts, decodedText, date, autocryptKey, asciiDomain, conversion, uudecoded, page, foldedText
    case encodedField, textPart, attachmentHeader, qrCode
    case calendar, winmail, smime, invitation
}

public enum Requests {
    /// The structure of a MIME entity.
    public static let parts: Request<Bytes, PartTable> = Request(kind: .parts)
    /// A field's value with its encoded words decoded.
    public static let decodedText: Request<Bytes, String> = Request(kind: .decodedText)
    public static let date: Request<Bytes, Seconds?> = Request(kind: .date)
    public static let autocryptKey: Request<Bytes, Bytes?> = Request(kind: .autocryptKey)
    /// `asciiDomain` is nil if IDNA has no such form of it.
    public static let asciiDomain: Request<String, String?> = Request(kind: .asciiDomain)
    /// The text of bytes in the charset of that name, or nil if the charset is unknown.
    public static let conversion: Request<NamedBytes, String?> = Request(kind: .conversion)
    /// The first file in the output of uuencode(1).
    public static let uudecoded: Request<Bytes, Bytes> = Request(kind: .uudecoded)
    /// What HTML in UTF-8 says.
    public static let page: Request<Bytes, HTMLPage> = Request(kind: .page)

    /// UTF-8 without its differences of case and form.
    public static let foldedText: Request<Bytes, Bytes> = Request(kind: .foldedText)

    /// A whole field, folded and with its line end.
    public static let encodedField: Request<NamedBytes, Bytes> = Request(kind: .encodedField)
    /// UTF-8 as a MIME entity, in the most readable encoding that it can travel in.
    public static let textPart: Request<Bytes, Bytes> = Request(kind: .textPart)
    /// The header for a file in base64, from its name and its first bytes.
    public static let attachmentHeader: Request<NamedBytes, Bytes> = Request(kind: .attachmentHeader)
    /// `qrCode` is nil if the text is too long for one.
    public static let qrCode: Request<String, QRPicture?> = Request(kind: .qrCode)

    // These are for mayfly-formats.

    /// Reads a calendar from unfolded lines.
    public static let calendar: Request<String, EntryList> = Request(kind: .calendar)
    /// Gives nil for a calendar that invites nobody.
    public static let invitation: Request<String, Invitation?> = Request(kind: .invitation)
    public static let winmail: Request<Bytes, WinmailContents> = Request(kind: .winmail)
    public static let smime: Request<Bytes, SMIMEContents> = Request(kind: .smime)
}

/// What both sides allow a request of some size.
public enum RequestLimit {
    /// The largest request is twice the largest outline of a mail.
    public static let size: Int = 128 << 20

    /// Processor time, of which the slowest honest request takes a fifth. GMime and Gumbo are quadratic in some input.
    /// A busy machine does not use it up, so the same mail overruns it every time.
    public static func secondsToParse(size: Int) -> Int { 2 + size >> 20 }

    /// How long mayfly waits for a parser that neither works nor answers.
    public static func seconds(forSize size: Int) -> Int { 20 + 4 * (size >> 20) }

    /// This limit is for mayfly-formats, which a mail can hold up in each search.
    public static func secondsToUnwrap(size: Int) -> Int { 5 + size >> 20 }

    /// A page comes back as text, markup and links, in each of which a byte can become three or more. The rest is room
    /// for a picture, or a table of many empty parts.
    public static func answerSize(forSize size: Int) -> Int { min(12 * size + 4 << 20, 2 * Self.size) }
}
