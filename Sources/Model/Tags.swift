/// The user's tags. As in notmuch, a message goes by its Message-ID, so it keeps them wherever it is filed, and when it
/// is fetched again.
public struct Tags: Equatable, Sendable {
    /// For each tag, the hashes of its messages' IDs, in ascending order.
    public var messages: [String: [Int]]

    public init(_ messages: [String: [Int]] = [:]) { self.messages = messages }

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
