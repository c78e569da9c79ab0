import Octets
import WorkerProtocol

/// Gathers the message and the files in Outlook's winmail.dat.
struct WinmailReader {
    /// An object starts with the ID of its interface.
    private static let interfaceSize = 16

    private var contents = WinmailContents()
    private var codePage = WindowsNames.westernCodePage

    static func contents(of file: Bytes) -> WinmailContents {
        let stream = WinmailStream(file)
        var reader = WinmailReader()
        reader.contents.isWhole = stream.isWhole
        if let message = reader.item(stream.message) { reader.add(message: message) }
        for group in stream.files {
            if let file = reader.item(group) { reader.add(file: file) }
        }
        return reader.contents
    }

    private mutating func item(_ group: WinmailStream.Group) -> WinmailItem? {
        let item = WinmailItem(group)
        if item?.isWhole != true { contents.isWhole = false }
        return item
    }

    private mutating func add(message: WinmailItem) {
        codePage = message.codePage
        contents.text = message.body
        contents.meeting = Self.meeting(in: message)
        if let html = message.bytes(.html, .binary) {
            contents.html = html
            contents.htmlCharset = message.bytes(.internetCodePage, .number).map { "cp\($0.littleEndian(UInt32.self))" }
        } else if let html = message.text(.html) {
            (contents.html, contents.htmlCharset) = (html.bytes, "utf-8")
        }
        if let stored = message.bytes(.compressedRTF, .binary) { add(rtf: CompressedRTF.expand(stored)) }
    }

    private mutating func add(rtf: Bytes?) {
        guard let rtf else {
            contents.isWhole = false
            return
        }
        let reader = RTFReader(rtf)
        if reader.isHTML {
            if contents.html.isEmpty { (contents.html, contents.htmlCharset) = (reader.text.bytes, "utf-8") }
            return
        }
        // The plain form may be only the start of it.
        if reader.text.utf8.count > contents.text.utf8.count { contents.text = reader.text }
        // Its pictures and links are not among its words.
        if !reader.text.utf8.isBlank { contents.files.append(NamedBytes(name: "message.rtf", bytes: rtf)) }
    }

    private mutating func add(file: WinmailItem) {
        file.codePage = codePage
        let names = [file.text(.longName), file.title, file.text(.shortName), file.text(.displayName)]
        let name = names.compactMap { $0 }.first { !$0.isEmpty } ?? ""
        // An attached message is an object, which holds a stream like this one.
        let object = file.bytes(.fileData, .object).map { Bytes($0.dropFirst(Self.interfaceSize)) }
        let bytes = object ?? file.bytes(.fileData, .binary) ?? file.fileData
        // Its data may have been among the properties that were refused.
        guard file.isWhole || !bytes.isEmpty else { return }
        contents.files.append(NamedBytes(name: name, bytes: bytes))
    }

    private static func meeting(in message: WinmailItem) -> CalendarEntry? {
        guard let purpose = purpose(ofClass: message.messageClass.lowercased().chunk) else { return nil }
        func time(_ properties: WinmailItem.Property...) -> EntryTime? {
            properties.compactMap(message.time).map { EntryTime(written: $0, instant: $0) }.first(where: \.isPossible)
        }
        var entry = CalendarEntry(purpose)
        entry.summary = message.text(.subject) ?? ""
        entry.location = message.text(.location) ?? ""
        entry.repetition = message.text(.recurrenceWords) ?? ""
        entry.start = time(.meetingStart, .startDate)
        entry.end = time(.meetingEnd, .endDate)
        return entry
    }

    /// Each class has an older name too.
    private static func purpose(ofClass name: Chunk) -> CalendarEntry.Purpose? {
        let marks: KeyValuePairs<String, CalendarEntry.Purpose> = [
            "meeting.request": .invitation, "mtgreq": .invitation, "meeting.canceled": .cancellation,
            "mtgcncl": .cancellation, "meeting.resp": .answer, "mtgresp": .answer, "ipm.appointment": .event,
        ]
        return marks.first { name.find($0.key.bytes) != nil }?.value
    }
}
