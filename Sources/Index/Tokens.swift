import Octets

/// How text is cut up, so that any part of it can be looked for.
///
/// A word is a run of letters, digits and bytes outside ASCII. An ordinary one is a token, and goes into the
/// vocabulary, where a search finds the words that hold its own. Others, such as a sentence of Chinese or a serial
/// number, would swell that for nothing, so each three bytes of them are a token. Trigrams of all text would be six
/// times the size.
enum Tokens {
    /// What `Postings` has room for.
    private static let longestWord = 32
    private static let longestWithDigits = 4
    /// Anything shorter is in nearly every message.
    static let gramSize = 3
    /// Starts a trigram, and no word.
    static let gramMark = UInt8(ascii: "_")

    /// Returns the tokens, with a space after each.
    static func of(_ text: Bytes) -> Bytes {
        var tokens = Bytes()
        tokens.reserveCapacity(text.count + 1)
        text.withUnsafeBufferPointer { text in
            eachWord(in: text) { range in
                guard !isOrdinary(text[range]) else { return append(text[range], to: &tokens) }
                for start in range.dropLast(gramSize - 1) {
                    tokens.append(gramMark)
                    append(text[start..<start + gramSize], to: &tokens)
                }
            }
        }
        return tokens
    }

    /// Every part of an ordinary word is ordinary too.
    static func isOrdinary(_ word: some Collection<UInt8>) -> Bool {
        word.count <= longestWithDigits || (word.count <= longestWord && !word.contains(where: isDigit))
    }

    /// Gives the place of each word that is long enough.
    static func eachWord(in text: UnsafeBufferPointer<UInt8>, _ visit: (Range<Int>) -> Void) {
        var start = 0
        for end in 0...text.count where end == text.count || !isWordByte(text[end]) {
            if end - start >= gramSize { visit(start..<end) }
            start = end + 1
        }
    }

    /// Gives each of the tokens that `of` has made.
    static func each(in tokens: Bytes, _ visit: (UnsafeBufferPointer<UInt8>) -> Void) {
        tokens.withUnsafeBufferPointer { tokens in
            var start = 0
            for end in tokens.indices where tokens[end] == ASCII.space {
                visit(UnsafeBufferPointer(rebasing: tokens[start..<end]))
                start = end + 1
            }
        }
    }

    private static func append(_ token: Slice<UnsafeBufferPointer<UInt8>>, to tokens: inout Bytes) {
        tokens.append(contentsOf: UnsafeBufferPointer(rebasing: token))
        tokens.append(ASCII.space)
    }

    /// The text has no capitals.
    private static func isWordByte(_ byte: UInt8) -> Bool {
        byte >= 0x80 || byte &- UInt8(ascii: "a") < 26 || isDigit(byte)
    }

    private static func isDigit(_ byte: UInt8) -> Bool { byte &- UInt8(ascii: "0") < 10 }
}
