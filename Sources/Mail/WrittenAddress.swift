import Octets

/// One entry of an address list, not yet judged, without its comments.
struct WrittenAddress {
    /// The entry as it was written.
    var raw: Chunk = []
    /// What stands outside angle brackets.
    var words = Bytes()
    var bracketed: Bytes?
    var firstComment: Chunk?
    /// Whether `words` holds an @ outside quotes.
    var hasAtSign = false
    var isBroken = false

    var isEmpty: Bool { words.isBlank && bracketed == nil && !isBroken }
}
