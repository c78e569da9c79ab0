import Model
import Octets
import Platform

/// The text after a setting's equals sign.
struct Value {
    let text: String
    private let place: String

    init(_ text: String, of name: String, in path: String) {
        self.text = text
        place = "\(path): \(name)"
    }

    /// The shell deals with its comments and quotes, unless one pair of quotes is around all of it.
    var command: String? {
        let inner = Self.unquoted(text)
        return text.isEmpty ? nil : Files.exists(inner) ? inner.shellQuoted : inner
    }

    private var withoutComment: String { text.split(separator: " #", maxSplits: 1).first?.trimmed ?? "" }
    var word: String { Self.unquoted(withoutComment) }

    var list: [String] { word.lowercased().split(separator: ";").flatMap(\.words) }

    var path: String? { Self.path(word) }

    /// A path may hold spaces, so a space separates only before the start of another.
    var paths: [String] {
        var items: [String] = []
        for field in withoutComment.split(separator: ",") {
            for (index, word) in field.split(separator: " ").enumerated() {
                let startsPath = index == 0 || "~/$\"'".contains(word.prefix(1))
                items.append(startsPath ? String(word) : "\(items.removeLast()) \(word)")
            }
        }
        return items.compactMap { Self.path(Self.unquoted($0.trimmed)) }
    }

    /// A relative path starts from the home folder, since procmail's working folder is anywhere.
    private static func path(_ word: String) -> String? {
        let path = Environment.expand(word.hasPrefix("$HOME/") ? "~" + word.dropFirst(5) : word)
        return path.isEmpty ? nil : path.hasPrefix("/") ? path : "\(Environment.home)/\(path)"
    }

    func flag() throws -> Bool {
        if ["yes", "on", "true", "1"].contains(word.lowercased()) { return true }
        if ["no", "off", "false", "0"].contains(word.lowercased()) { return false }
        throw invalid(hint: "write yes or no")
    }

    func span() throws -> Int {
        guard let seconds = Clock.parseSpan(word) else { throw invalid(hint: Clock.spanHint) }
        return seconds
    }

    /// Takes it as gpg prints it, in groups or after 0x.
    func fingerprint() throws -> String? {
        guard !word.isEmpty else { return nil }
        guard let digits = word.asFingerprint, digits.count == 40 else {
            throw invalid(hint: "give all 40 digits, as 'gpg -K' shows them")
        }
        return digits
    }

    func server(_ role: Server.Role) throws -> Server {
        guard let server = try? Server(role, typed: word) else { throw invalid(hint: "write HOST or HOST:PORT") }
        return server
    }

    private func invalid(hint: String) -> Failure { Failure(.notSetUp, "\(place) cannot be '\(text)'", hint: hint) }

    private static func unquoted(_ text: String) -> String {
        let inner = text.dropFirst().dropLast()
        for (open, close) in [("\"", "\""), ("'", "'"), ("“", "”")] as [(Character, Character)]
        where text.count >= 2 && text.first == open && text.last == close && !inner.contains(close) {
            return String(inner)
        }
        return text
    }
}
