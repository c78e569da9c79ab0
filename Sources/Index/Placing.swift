import Model
import Octets

/// What gives a message its place in a list and in a tree. It is one column, since the inbox reads it for every
/// message, and SQLite's cost goes by the number of columns.
struct Placing {
    /// The numbers that each has, before those of `between`.
    private enum Field: Int { case absent, date, name, alias, parent, origin, topic }

    private static let width = MemoryLayout<Int>.size

    let date: Seconds
    let links: ThreadLinks

    init(date: Seconds, links: ThreadLinks) {
        self.date = date
        self.links = links
    }

    /// The first number has a bit for each field that is nil.
    var encoded: Bytes {
        let fields = [0, date, links.name, links.alias, links.parent, links.origin, links.topic.bits]
        let absent = fields.indices.reduce(0) { fields[$1] == nil ? $0 | 1 << $1 : $0 }
        let numbers = [absent] + fields.dropFirst().map { $0 ?? 0 } + links.between
        return numbers.withUnsafeBytes { Bytes($0) }
    }

    /// Nil for a row that has none.
    init?(decoding bytes: UnsafeRawBufferPointer) {
        let count = bytes.count / Self.width
        let fixedCount = Field.topic.rawValue + 1
        guard count >= fixedCount else { return nil }
        func number(at place: Int) -> Int { bytes.loadUnaligned(fromByteOffset: place * Self.width, as: Int.self) }
        func number(_ field: Field) -> Int { number(at: field.rawValue) }
        func optional(_ field: Field) -> Int? { number(.absent) & 1 << field.rawValue == 0 ? number(field) : nil }

        var links = ThreadLinks(
            name: optional(.name), alias: optional(.alias), parent: optional(.parent), origin: number(.origin))
        links.topic = ThreadLinks.Topic(bits: number(.topic))
        if count > fixedCount { links.between = (fixedCount..<count).map(number(at:)) }
        self.init(date: number(.date), links: links)
    }
}
