import Model
import Octets

/// Who may be sent text that came encrypted.
public enum Disclosure {
    /// Which parts of a quotation a reply still holds after editing.
    public struct Held: Equatable, Sendable {
        public let text: Bool
        public let subject: Bool

        public var isAnything: Bool { text || subject }

        public init(text: Bool, subject: Bool) {
            self.text = text
            self.subject = subject
        }
    }

    /// Those whom the user must be asked about.
    public struct Doubts: Equatable, Sendable {
        public var inClear: [String] = []
        public var unvouched: [String] = []

        public var isEmpty: Bool { inClear.isEmpty && unvouched.isEmpty }
    }

    /// This many words in a row are taken from the original, and not written anew.
    private static let run = 4

    /// It errs towards yes: a quotation may have been cut, re-wrapped, or stripped of its marks.
    public static func held(of quotation: Quotation, subject: String, text: String, hasFiles: Bool = false) -> Held {
        let subjectWords = subjectWords(of: quotation)
        let sharesSubject = words(in: subject.chunk).contains(where: subjectWords.contains)
        let isSameSubject = !quotation.subject.isEmpty && subject.chunk.find(quotation.subject.bytes) != nil
        let holdsText =
            (quotation.isForward && hasFiles) || !passages(in: text.bytes, from: quotation.text.chunk).isEmpty
        return Held(text: holdsText, subject: sharesSubject || isSameSubject)
    }

    /// The text with a mark in place of all that `held` would find in it.
    public static func redacted(text: String, of quotation: Quotation) -> String {
        replacing(passages(in: text.bytes, from: quotation.text.chunk), in: text.bytes)
    }

    public static func redacted(subject: String, of quotation: Quotation) -> String {
        let taken = words(in: subject.chunk).filter(subjectWords(of: quotation).contains)
        return replacing(taken.map(\.indices), in: subject.bytes)
    }

    /// - Parameter own: the fingerprint of the user's key.
    public static func doubts(about plan: [Recipient], getting quotation: Quotation, own: String) -> Doubts {
        let unvouched = Set(quotation.unvouched)
        var doubts = Doubts()
        for recipient in plan {
            guard let address = recipient.mailbox?.address else { continue }
            guard let contact = recipient.key?.contact else {
                doubts.inClear.append(address)
                continue
            }
            let isEntitled = contact.fingerprint == quotation.signer || contact.fingerprint == own
            if !isEntitled, unvouched.contains(address.lowercased()) { doubts.unvouched.append(address) }
        }
        return doubts
    }

    private static func subjectWords(of quotation: Quotation) -> Set<Chunk> {
        Set(words(in: quotation.subject.chunk)).subtracting(["re".chunk, "fwd".chunk])
    }

    /// Where the reply has lines or runs of words of the original. They may overlap.
    private static func passages(in reply: Bytes, from original: Chunk) -> [Range<Int>] {
        guard !original.isBlank else { return [] }
        let originalWords = words(in: original)
        let vocabulary = Set(originalWords)
        let lines = Set(original.lines.map(unquoted))
        let shortRuns = Set((2..<run).flatMap { runs(of: $0, in: originalWords) })
        let marked = reply[...].lines.flatMap { line -> [Range<Int>] in
            let own = words(in: line)
            if lines.contains(unquoted(line)) && !unquoted(line).isEmpty || shortRuns.contains(own[...]) {
                return [line.trimmed.indices]
            }
            // Some put the writer's name before the mark. The user may have typed on such a line too.
            guard line.trimmed.prefix(20).prefix(while: { !$0.isSpace }).contains(UInt8(ascii: ">")) else { return [] }
            let shared = own.filter(vocabulary.contains)
            if !own.isEmpty, shared.count == own.count { return [line.trimmed.indices] }
            guard shared.contains(where: isTelling) else { return [] }
            return shared.map { line.startIndex + $0.startIndex..<line.startIndex + $0.endIndex }
        }
        let length = min(run, originalWords.count)
        guard length > 0 else { return marked }
        let shared = runs(of: length, in: words(in: reply[...])).filter(
            Set(runs(of: length, in: originalWords)).contains)
        return marked + shared.map { $0[$0.startIndex].startIndex..<$0[$0.endIndex - 1].endIndex }
    }

    /// Returns false for such as "the" and "you", which any two texts share.
    private static func isTelling(_ word: Chunk) -> Bool {
        word.count > 3 || !word.allSatisfy { (0x61...0x7A).contains($0) }
    }

    /// Passages with no word between them get one mark.
    private static func replacing(_ passages: [Range<Int>], in text: Bytes) -> String {
        var result = Bytes()
        var end: Int?
        for passage in passages.sorted(by: { $0.lowerBound < $1.lowerBound }) {
            let between = text[(end ?? 0)..<max(end ?? 0, passage.lowerBound)]
            if end == nil || !words(in: between).isEmpty { result += between + "[…]".utf8 }
            end = max(end ?? 0, passage.upperBound)
        }
        return (result + text[(end ?? 0)...]).text
    }

    private static func unquoted(_ line: Chunk) -> Chunk { line.drop { $0.isSpace || ">|".utf8.contains($0) }.trimmed }

    private static func runs(of length: Int, in words: [Chunk]) -> [ArraySlice<Chunk>] {
        words.indices.dropLast(length - 1).map { words[$0..<$0 + length] }
    }

    /// Runs of letters and digits, in lower case. Past the alphabets, which take two bytes, each character counts as
    /// one, since many of those scripts have no spaces. Their indices count from the start of `text`.
    private static func words(in text: Chunk) -> [Chunk] {
        let lowered = text.map(\.lowercased)[...]
        var words: [Chunk] = []
        var rest = lowered
        let isLetter = { (byte: UInt8) in
            (0x61...0x7A).contains(byte) || (0x30...0x39).contains(byte) || (0xC3...0xDF).contains(byte)
        }
        while let first = rest.first {
            let following = rest.dropFirst().prefix { $0 & 0xC0 == 0x80 || (isLetter(first) && isLetter($0)) }
            if first >= 0xE0 || isLetter(first) { words.append(rest[..<following.endIndex]) }
            rest = rest[following.endIndex...]
        }
        return words
    }
}
