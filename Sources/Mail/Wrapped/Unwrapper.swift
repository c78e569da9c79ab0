import Model
import Octets
import Platform
import WorkerProtocol

/// Looks into the attachments that are really part of a mail: calendars, winmail.dat and S/MIME. The attachment itself
/// always stays, since it may hold more than is found. One serves one mail, and keeps count of what that has cost.
public final class Unwrapper {
    /// Something that was found in an attachment.
    public enum Finding {
        /// Our own words, which quote nothing of the mail.
        case remark(String)
        case part(Part)
        /// Text that the mail has often given already.
        case repetition(Part)
    }

    private enum Format { case calendar, winmail, smime }

    /// Each costs a process.
    private static let mostFiles = 16
    /// Signing, forwarding and signing again needs three.
    private static let deepest = 4
    private static let largestTotal = 64 << 20
    /// A hundred times an invitation.
    private static let largestCalendar = 1 << 20
    /// libical is quadratic in both. A meeting of a thousand people has fewer.
    private static let mostLinesAndParameters = 10_000

    private let showsTimes: Bool
    private var filesLeft = mostFiles
    private var bytesLeft = largestTotal
    private var hasFailed = false
    private var calendars = Set<String>()

    /// - Parameter showsTimes: false for text that must be the same in every time zone.
    public init(showsTimes: Bool = true) { self.showsTimes = showsTimes }

    /// Returns an empty result for a part that is no wrapping.
    /// - Parameter depth: how many wrappings it is inside.
    public func findings(in part: Part, depth: Int) throws -> [Finding] {
        guard let format = try Self.format(of: part) else { return [] }
        guard depth < Self.deepest else { return Self.past("\(Self.deepest) wrappings, one inside another") }
        guard filesLeft > 0 else { return Self.past("\(Self.mostFiles) wrapped files in one mail") }
        filesLeft -= 1
        let room = format == .calendar ? min(Self.largestCalendar, bytesLeft) : bytesLeft
        guard let bytes = try part.source().readAll(limit: room) else {
            let isTotal = room == bytesLeft
            return Self.past(isTotal ? "\(Self.largestTotal >> 20) MiB of wrapped files" : "1 MiB for a calendar")
        }
        bytesLeft -= bytes.count
        // Each failure may take the whole of the time limit.
        if !hasFailed, let findings = try findings(in: bytes, of: part, as: format) { return findings }
        hasFailed = true
        return [.remark("the next attachment could not be unpacked")]
    }

    /// Returns the first invitation among the parts.
    public static func invitation(in root: Part) throws -> Invitation? {
        for part in try root.leaves.filter({ try format(of: $0) == .calendar }).prefix(mostFiles) {
            guard let bytes = try part.source().readAll(limit: largestCalendar) else { continue }
            let text = try calendarText(bytes[...], label: part.parameters["charset"])
            guard linesAndParameters(in: text) <= mostLinesAndParameters else { continue }
            if let invitation = try Parser(.formats).ask(Requests.invitation, text) { return invitation }
        }
        return nil
    }

    private static func past(_ limit: String) -> [Finding] {
        [.remark("the next attachment is past the limit of \(limit), so it is not unpacked")]
    }

    /// Gateways relabel all three as bytes, so names and contents count too.
    private static func format(of part: Part) throws -> Format? {
        guard case .leaf = part.content else { return nil }
        let name = part.fileName?.lowercased() ?? ""
        if ["text/calendar", "application/ics"].contains(part.mediaType) || name.hasSuffix(".ics") { return .calendar }
        if ["application/pkcs7-mime", "application/x-pkcs7-mime"].contains(part.mediaType) || name.hasSuffix(".p7m") {
            return .smime
        }
        return try !Layout.isBody(part) && part.prefix(4) == WinmailContents.signature[...] ? .winmail : nil
    }

    /// Returns nil if the worker fails. Each file gets a worker of its own, which so never sees two mails.
    private func findings(in bytes: Bytes, of part: Part, as format: Format) throws -> [Finding]? {
        switch format {
        case .calendar:
            let text = try Self.calendarText(bytes[...], label: part.parameters["charset"])
            // Google sends each invitation twice.
            guard calendars.insert(text.trimmed).inserted else { return [] }
            guard Self.linesAndParameters(in: text) <= Self.mostLinesAndParameters else {
                return Self.past("\(Self.mostLinesAndParameters) lines and parameters in a calendar")
            }
            return (try? Parser(.formats).ask(Requests.calendar, text))?.findings(showingTimes: showsTimes)
        case .winmail:
            return try (try? Parser(.formats).ask(Requests.winmail, bytes))?.findings(showingTimes: showsTimes)
        case .smime:
            let binary = Armor("PKCS7").blocks(in: bytes.starts(with: "-----".utf8) ? bytes[...] : []).first?.bytes
            let file = binary ?? bytes
            let contents = try? Parser(.formats).ask(Requests.smime, file) { $0.bytes.count < max(file.count, 1) }
            return try contents?.findings(fileName: part.fileName)
        }
    }

    /// A semicolon with a backslash before it is one of the text.
    private static func linesAndParameters(in text: String) -> Int {
        zip(text.utf8, text.utf8.dropFirst()).count { before, byte in
            byte == ASCII.lineFeed || (byte == UInt8(ascii: ";") && before != UInt8(ascii: "\\"))
        }
    }

    /// Lines are unfolded first, since a fold may cut a character in two (RFC 5545 3.1).
    private static func calendarText(_ file: Chunk, label: String?) throws -> String {
        let saved = file.asSavedText
        var unfolded = Bytes()
        for line in saved.lines {
            let isFolded = line.first == ASCII.space || line.first == ASCII.tab
            if !isFolded { unfolded.append(ASCII.lineFeed) }
            unfolded += line.withoutLineEnd.dropFirst(isFolded ? 1 : 0).filter { $0 != 0 }
        }
        let text = Part(text: unfolded.dropFirst() + [ASCII.lineFeed], charset: saved.count == file.count ? label : nil)
        return try BodyText(text).string()
    }
}
