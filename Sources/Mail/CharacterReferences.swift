import Octets
import ParserProtocol
import Synchronization

/// HTML's references to characters, such as `&eacute;` and `&#233;`. The parser knows the names.
struct CharacterReferences {
    /// That of the longest name in HTML 5, with its semicolon.
    static let longest = 32

    /// Only names that were found, and no more than HTML has, so that mail cannot make it grow.
    private static let remembered = Mutex<[String: String]>([
        // These stand for ASCII, where armor and links are, which the parser must not be able to change.
        "amp;": "&", "lt;": "<", "gt;": ">", "quot;": "\"", "apos;": "'", "nbsp;": "\u{A0}",
    ])
    private static let mostRemembered = 2500

    private var characters: [String: String]

    /// Looks up all the names in some HTML at once. If the parser fails, they stay as they are written.
    init(in html: Chunk) {
        characters = Self.remembered.withLock { $0 }
        let unknown = Self.names(in: html).distinct.filter { characters[$0] == nil }
        for names in unknown.batches(of: WordList.longest) {
            let answer = try? Parser.shared.ask(Requests.namedCharacters, WordList(names)) {
                $0.words.count == names.count
            }
            // No name stands for more than two code points. A longer answer is for a name that only starts as one.
            let found = zip(names, answer?.words ?? []).filter { (1...2).contains($1.unicodeScalars.count) }
            characters.merge(found) { known, _ in known }
        }
        guard !unknown.isEmpty, characters.count <= Self.mostRemembered else { return }
        Self.remembered.withLock { [characters] in $0 = characters }
    }

    /// What the text after an ampersand stands for, and that text's length.
    func read(_ text: Chunk) -> (character: String, length: Int)? {
        guard let name = Self.name(startingAt: text) else { return nil }
        let isNumber = name.first == UInt8(ascii: "#")
        guard let character = isNumber ? Self.numbered(name.dropFirst()) : characters[name.text] else { return nil }
        return (character == "\u{A0}" ? " " : character, name.count)
    }

    private static func numbered(_ number: Chunk) -> String? {
        let isHexadecimal = number.starts(caseless: "x")
        let digits = number.dropFirst(isHexadecimal ? 1 : 0).prefix(while: \.isLetterOrDigit)
        guard let code = UInt32(digits.text, radix: isHexadecimal ? 16 : 10) else { return nil }
        // HTML takes these for Windows' characters.
        if (0x80...0x9F).contains(code) { return Windows1252.decode([UInt8(code)]) }
        return Unicode.Scalar(code).map { String($0) }
    }

    private static func names(in html: Chunk) -> [String] {
        var names: [String] = []
        var rest = html
        while let ampersand = rest.find(UInt8(ascii: "&")) {
            rest = rest[(ampersand + 1)...]
            if let name = name(startingAt: rest), name.first != UInt8(ascii: "#") { names.append(name.text) }
        }
        return names
    }

    /// Letters and digits, perhaps after a #, with their semicolon. Old names may do without, unless in a link's query.
    private static func name(startingAt text: Chunk) -> Chunk? {
        let window = text.prefix(longest)
        let afterSign = window.dropFirst(window.first == UInt8(ascii: "#") ? 1 : 0)
        let isDecimal = window.first == UInt8(ascii: "#") && afterSign.first?.isLetter == false
        let name = afterSign.prefix { $0.isLetterOrDigit && !(isDecimal && $0.isLetter) }
        let next = window[name.endIndex...].first
        guard !name.isEmpty, next != UInt8(ascii: "=") else { return nil }
        return next == UInt8(ascii: ";") ? window[...name.endIndex] : window[..<name.endIndex]
    }
}

extension UInt8 {
    var isLetter: Bool { (UInt8(ascii: "a")...UInt8(ascii: "z")).contains(lowercased) }
    var isLetterOrDigit: Bool { isLetter || (UInt8(ascii: "0")...UInt8(ascii: "9")).contains(self) }
}
