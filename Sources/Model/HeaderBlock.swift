import Octets

/// A message's header, split off byte for byte.
public struct HeaderBlock: Sendable {
    public struct Field: Sendable {
        /// The name is in lower case. Empty for a line that is not a field.
        public let name: String
        /// The field's bytes, with its folding and its line end.
        public let raw: Chunk

        /// The name as it was written.
        public var title: String { raw.prefix(name.utf8.count).text }

        /// Whether a sender could use it to speak for us, or to set a mail reader's flags.
        public var isForgeable: Bool { name.hasPrefix("x-mayfly") || name == "status" || name == "x-status" }

        /// Unfolded and trimmed, but not decoded.
        public var value: Bytes {
            let value = raw.drop { $0 != UInt8(ascii: ":") }.dropFirst().trimmed
            return value.find(ASCII.lineFeed) ?? value.find(ASCII.carriageReturn) == nil
                ? Bytes(value) : value.filter { $0 != ASCII.lineFeed && $0 != ASCII.carriageReturn }
        }

        /// The field with LF line ends and no stray CR, to put in another header.
        public var normalized: Bytes {
            raw.withoutLineEnd.filter { $0 != ASCII.carriageReturn && $0 != 0 } + [ASCII.lineFeed]
        }
    }

    /// The "From " line that an mbox or a delivery agent puts first.
    public private(set) var mboxLine: Chunk = []
    /// Every line up to the first empty one, as procmail would take them.
    public private(set) var fields: [Field] = []
    /// The offset just past `fields`.
    public private(set) var end = 0
    /// Where the body starts for a reader.
    public private(set) var bodyOffset = 0
    /// Whether the header goes on past the size limit.
    public private(set) var isCutShort = false

    public init(_ header: Bytes) { self.init(parsing: header[...], isWhole: true) }

    /// A header of these fields, which is part of no mail.
    public init(fields: [Field]) { self.fields = fields }

    public init(parsing bytes: Chunk, isWhole: Bool) {
        var offset = bytes.startIndex
        if Self.startsWithMboxLine(bytes) {
            mboxLine = bytes.line(at: offset)
            offset = mboxLine.endIndex
        }
        var separator = 0
        while offset < bytes.endIndex {
            let line = bytes.line(at: offset)
            if line.last == ASCII.lineFeed, line.withoutLineEnd.isEmpty {
                separator = line.count
                break
            }
            var fieldEnd = line.endIndex
            while fieldEnd < bytes.endIndex, bytes[fieldEnd] == ASCII.space || bytes[fieldEnd] == ASCII.tab {
                fieldEnd = bytes.line(at: fieldEnd).endIndex
            }
            if fieldEnd == bytes.endIndex, !isWhole { break }
            fields.append(Field(name: Self.name(ofLine: line), raw: bytes[offset..<fieldEnd]))
            offset = fieldEnd
        }
        isCutShort = separator == 0 && !isWhole
        end = offset - bytes.startIndex
        bodyOffset = end + separator
        // A line that is no field starts the body, unless the header plainly goes on after it.
        if let junk = fields.firstIndex(where: \.name.isEmpty),
            !fields[junk...].contains(where: { Self.telltales.contains($0.name) })
        {
            bodyOffset = fields[junk].raw.startIndex - bytes.startIndex
        }
    }

    /// Some programs write an odd one, which is known by the field that follows. Otherwise it is a sentence.
    private static func startsWithMboxLine(_ bytes: Chunk) -> Bool {
        guard bytes.starts(with: "From ".utf8) else { return false }
        let line = bytes.line(at: bytes.startIndex)
        guard name(ofLine: line).isEmpty, line.last == ASCII.lineFeed else { return false }
        return MboxLine.isGenuine(line) || !name(ofLine: bytes.line(at: line.endIndex)).isEmpty
    }

    private static let telltales: Set = ["content-type", "mime-version", "message-id", "date", "from", "subject"]

    public static func name(ofLine line: Chunk) -> String {
        let name = line.prefix { $0 > ASCII.space && $0 < 0x7F && $0 != UInt8(ascii: ":") }
        // RFC 5322 4.5 allows blanks before the colon.
        let next = line[name.endIndex...].first { $0 != ASCII.space && $0 != ASCII.tab }
        // No field has an @ in its name. Such a line goes on with a list of addresses.
        return next == UInt8(ascii: ":") && !name.contains(UInt8(ascii: "@")) ? name.lowercasedASCII : ""
    }

    /// The fields before any line that is not one. What follows such a line may be body text.
    public var soundFields: ArraySlice<Field> { fields.prefix { !$0.name.isEmpty } }
    public var isWellFormed: Bool { !isCutShort && soundFields.count == fields.count }

    /// `looksLikeMail` is false for text that merely has a colon in its first line.
    public var looksLikeMail: Bool {
        fields.contains { Self.telltales.contains($0.name) || ["to", "cc", "bcc", "received"].contains($0.name) }
    }

    public var lineEnd: Bytes { fields.first?.raw.suffix(2).elementsEqual([13, 10]) == true ? [13, 10] : [10] }

    /// The same header, at the same place in its mail, without the named fields.
    public func without(_ names: Set<String>) -> HeaderBlock {
        var header = self
        header.fields.removeAll { names.contains($0.name) }
        return header
    }

    /// `name` is in lower case, here and below.
    public func fields(_ name: String) -> [Field] { fields.filter { $0.name == name } }
    public func has(_ name: String) -> Bool { fields.contains { $0.name == name } }
    public func value(_ name: String) -> Bytes? { fields.first { $0.name == name }?.value }
}
