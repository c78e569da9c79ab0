import Octets

/// The user's tags. As in notmuch, a message goes by its Message-ID, so it keeps them wherever it is filed, and when it
/// is fetched again.
public struct Tags: Equatable, Sendable {
    private static let longestName = 200
    private static let reserved: Set = ["unread", "read", "flagged", "replied", "draft", "attachment"]

    /// For each tag, the hashes of its messages' IDs, in ascending order.
    public var messages: [String: [Int]]

    public init(_ messages: [String: [Int]] = [:]) { self.messages = messages }

    /// Returns false for a name that a query takes for something else.
    public static func isName(_ name: String) -> Bool {
        (1...longestName).contains(name.utf8.count) && name == name.safeLine && !reserved.contains(name.lowercased())
    }

    public func has(_ tag: String, _ message: Int) -> Bool {
        var rest = messages[tag, default: []][...]
        while rest.count > 1 {
            let middle = rest.startIndex + rest.count / 2
            rest = rest[middle] <= message ? rest[middle...] : rest[..<middle]
        }
        return rest.first == message
    }

    public func names(of message: Int) -> [String] { messages.keys.filter { has($0, message) }.sorted() }
}
