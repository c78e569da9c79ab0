import Octets
import Platform

/// Dovecot spells a keyword as a small letter among a file's flags, and each folder has its own list of them.
enum DovecotKeywords {
    private static let letters = Array("abcdefghijklmnopqrstuvwxyz")

    /// Returns the flags that mean in `destination` what these do in `source`. A keyword is lost only where Dovecot
    /// itself has no letter left for it.
    static func translate(_ flags: String, from source: Maildir, to destination: Maildir) throws -> String {
        guard flags.contains(where: letters.contains),
            try [source, destination].contains(where: { try !list(in: $0).isEmpty })
        else { return flags }
        let keywords = try list(in: source).filter { flags.contains(letters[$0.key]) }.values.sorted()
        let known = try list(in: destination, adding: keywords)
        let translated = known.filter { keywords.contains($0.value) }.map { letters[$0.key] }
        return String((flags.filter { !letters.contains($0) } + translated).sorted())
    }

    private static func path(in folder: Maildir) -> String { "\(folder.path)/dovecot-keywords" }

    private static func list(in folder: Maildir) throws -> [Int: String] {
        guard try Files.isPresent(path(in: folder)) else { return [:] }
        var keywords: [Int: String] = [:]
        for words in try Files.read(path(in: folder)).text.lines.map({ $0.split(separator: " ", maxSplits: 1) }) {
            if words.count == 2, let number = Int(words[0]), letters.indices.contains(number) {
                keywords[number] = String(words[1])
            }
        }
        return keywords
    }

    private static func list(in folder: Maildir, adding wanted: [String]) throws -> [Int: String] {
        var keywords = try list(in: folder)
        guard !wanted.allSatisfy(keywords.values.contains) else { return keywords }
        // Dovecot changes the list only while it holds this file.
        let lock = try File(creating: "\(folder.path)/dovecot-uidlist.lock")
        defer { try? Files.remove(lock.name) }
        keywords = try list(in: folder)
        for keyword in wanted where !keywords.values.contains(keyword) {
            if let free = letters.indices.first(where: { keywords[$0] == nil }) { keywords[free] = keyword }
        }
        let text = keywords.sorted { $0.key < $1.key }.map { "\($0) \($1)\n" }.joined()
        try Files.write(text.bytes, to: path(in: folder), replacing: true)
        return keywords
    }
}
