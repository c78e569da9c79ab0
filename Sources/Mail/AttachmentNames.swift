import Octets

/// Gives the attachments of one message file names that are safe and distinct.
public struct AttachmentNames {
    /// File systems allow 255 bytes; this leaves room for a number.
    private static let maximumBytes = 200
    private static let extensions = [
        "text/plain": "txt", "text/html": "html", "text/calendar": "ics", "image/jpeg": "jpg", "image/png": "png",
        "image/gif": "gif", "application/pdf": "pdf", "message/rfc822": "eml", "application/pgp-signature": "asc",
        "application/rtf": "rtf",
    ]

    private var taken: Set<String> = []
    private var nextNumber: [String: Int] = [:]

    public init() {}

    /// Returns nil unless it ends as one of the commonest files. Never a type that MIME would look inside.
    static func mediaType(ofName name: String) -> String? {
        let lowered = name.lowercased()
        return extensions.first { lowered.hasSuffix(".\($1)") && !$0.hasPrefix("message/") }?.key
    }

    public mutating func name(for part: Part) -> String {
        let cleaned = (part.fileName ?? "").safeLine.trimmed.unicodeScalars.map {
            "/\\".unicodeScalars.contains($0) ? "_" : $0
        }
        // A leading dot would hide it, and a leading dash would make it an option.
        var name = String(String.UnicodeScalarView(cleaned.drop { $0 == "." || $0 == "-" || $0 == " " }))
        if name.isEmpty { name = "attachment.\(Self.extensions[part.mediaType] ?? "bin")" }
        let dot = name.lastIndex(of: ".").flatMap { name[$0...].utf8.count <= 12 ? $0 : nil } ?? name.endIndex
        var room = Self.maximumBytes
        let stem = String(
            String.UnicodeScalarView(
                name[..<dot].unicodeScalars.prefix {
                    room -= $0.utf8.count
                    return room >= 0
                }))
        let plain = stem + name[dot...]
        var candidate = plain
        while !taken.insert(candidate).inserted {
            nextNumber[plain, default: 1] += 1
            candidate = "\(stem)-\(nextNumber[plain, default: 1])\(name[dot...])"
        }
        return candidate
    }
}
