import Inbox
import Octets
import Platform
import Read

/// Standard output.
enum Output {
    static var isTerminal: Bool { File.standardOutput.isTerminal }
    static var hasColor: Bool { isTerminal && Environment["NO_COLOR"] == nil && Environment["TERM"] != "dumb" }

    static func print(_ lines: String...) throws { try print(lines) }
    static func print(_ lines: [String]) throws { try File.standardOutput.write(lines.map { $0 + "\n" }.joined()) }

    /// Names and values in two columns; those without a value are left out.
    static func print(fields: KeyValuePairs<String, String?>) throws {
        let width = fields.map(\.key.count).max() ?? 0
        try print(fields.compactMap { name, value in value.map { "\(name.fitted(to: width))  \($0.safeLine)" } })
    }

    static func styled(_ text: String, _ style: Rendering.Line.Style) -> String {
        style.color.flatMap { hasColor ? "\u{1B}[3\($0)m\(text)\u{1B}[0m" : nil } ?? text
    }

    /// A failure before the end leaves nothing that is whole.
    static func stream(_ write: (any ByteSink) throws -> Void) throws {
        let writer = BufferedWriter(File.standardOutput)
        try write(writer)
        try writer.flush()
    }

    /// Call this before anything is changed, in every command that prints decrypted text.
    static func requireNoDisk() throws {
        guard try File.standardOutput.reachesDisk() else { return }
        throw Failure(
            .plaintextOnDisk, "standard output is a file on a disk, and this would put plaintext there",
            hint: "send it to a pipe, a terminal or a file on tmpfs")
    }
}
