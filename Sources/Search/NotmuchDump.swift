import Mailstore
import Model
import Octets
import Policy

extension Tags {
    /// notmuch works these out from the mail or its flags.
    private static let automatic: Set = ["passed", "signed", "encrypted"]

    /// Reads what `notmuch dump` prints: a line such as "+inbox +to%20do -- id:1@example.org" for each message.
    public init(notmuchDump dump: Chunk) throws {
        self.init()
        for (number, line) in dump.asSavedText.lines.map(\.trimmed).enumerated()
        where !line.isEmpty && line.first != UInt8(ascii: "#") {
            let mark = "-- id:".bytes
            let split = line.find(mark)
            let words = line[..<(split ?? line.endIndex)].split(whereSeparator: \.isSpace)
            guard let split, words.allSatisfy({ $0.first == UInt8(ascii: "+") }) else {
                throw Failure(
                    .badInput, "line \(number + 1) is no line of 'notmuch dump'; no tag was added",
                    hint: "make it with 'notmuch dump --format=batch-tag'")
            }
            var id = line[(split + mark.count)...].text
            if id.hasPrefix("\"") { id = String(id.dropFirst().dropLast().replacing("\"\"", with: "\"")) }
            let message = try MessageIDs.number("<\(id)>")
            for name in words.map({ $0.dropFirst().percentDecoded.text })
            where Self.isName(name) && !Self.automatic.contains(name) {
                messages[name, default: []].append(message)
            }
        }
        messages = messages.mapValues { Set($0).sorted() }
    }
}
