import Model
import Octets
import WorkerProtocol

/// A file that is attached to mail being written.
public struct OutgoingAttachment {
    public static let messageType: String = "message/rfc822"
    private static let unknownType = "application/octet-stream"
    /// RFC 5322 2.1.1.
    private static let longestLine = 998

    public let name: String
    public let contents: Blob
    /// If `mediaType` or `charset` is nil, it is worked out from the file.
    public var mediaType: String?
    public var charset: String?

    public init(name: String, contents: Blob) {
        self.name = name
        self.contents = contents
    }

    /// Writes the file as a MIME part.
    func write(by parser: Parser, to output: any ByteSink) throws {
        let file = NamedBytes(name: name, bytes: Bytes(try contents.prefix(4096)))
        let made = HeaderBlock(
            try parser.make("an attachment", Requests.attachmentHeader, file))
        let guess = made.value("content-type")?.prefix { $0 != UInt8(ascii: ";") }.trimmed.lowercasedASCII
        let type = try sendable(mediaType ?? guess ?? "")
        let label = type.hasPrefix("text/") ? "; charset=\(try charset.flatMap(Self.token) ?? foundCharset())" : ""
        let method = try type == "text/calendar" ? calendarMethod().map { "; method=\($0)" } : nil
        try output.write(
            "Content-Type: \(type)\(label)\(method ?? "")\n".bytes + made.fields("content-disposition").flatMap(\.raw))
        guard type == Self.messageType else {
            try output.write("Content-Transfer-Encoding: base64\n\n")
            return try Composer.writeBase64(contents, to: output)
        }
        try output.write("Content-Transfer-Encoding: 8bit\n\n")
        try contents.copy(to: output)
    }

    /// A message or a multipart may not be in base64 (RFC 2046 5.2.1), which is what keeps other files exact.
    private func sendable(_ type: String) throws -> String {
        let halves = type.split(separator: "/", omittingEmptySubsequences: false).map { Self.token(String($0)) }
        guard halves.count == 2, !halves.contains(nil) else { return Self.unknownType }
        if type == Self.messageType { return try travelsAsItIs() ? type : Self.unknownType }
        return halves[0] == "message" || halves[0] == "multipart" ? Self.unknownType : type
    }

    /// Calendar programs act on a part only if its header repeats this (RFC 6047 2.4).
    private func calendarMethod() throws -> String? {
        let line = try contents.prefix(4096).lines.first { $0.starts(with: "METHOD:".utf8) }
        return line.flatMap { Self.token($0.dropFirst("METHOD:".utf8.count).trimmed.text) }
    }

    private func travelsAsItIs() throws -> Bool {
        guard try HeaderBlock(contents).looksLikeMail else { return false }
        let source = contents.source()
        var column = 0
        while let chunk = try source.next() {
            for byte in chunk {
                column = byte == ASCII.lineFeed ? 0 : column + 1
                if byte == 0 || byte == ASCII.carriageReturn || column > Self.longestLine { return false }
            }
        }
        return true
    }

    /// A label is required, and a wrong one leaves the file's bytes as they are, so text that is not Unicode is called
    /// Western.
    private func foundCharset() throws -> String {
        let start = try contents.prefix(2)
        if start == [0xFF, 0xFE] || start == [0xFE, 0xFF] { return "utf-16" }
        let pieces = contents.source().inWholeLines()
        var isASCII = true
        while let piece = try pieces.next() {
            guard String(validating: piece, as: UTF8.self) != nil else { return "windows-1252" }
            isASCII = isASCII && piece.allSatisfy { $0 < 0x80 }
        }
        return isASCII ? "us-ascii" : "utf-8"
    }

    /// A label from other mail goes into our header only if it is one word.
    private static func token(_ text: String) -> String? {
        let isPlain = text.utf8.allSatisfy {
            $0 != UInt8(ascii: "/") && (Base64.isDigit($0) || "-._".utf8.contains($0))
        }
        return isPlain && (1...127).contains(text.utf8.count) ? text : nil
    }
}
