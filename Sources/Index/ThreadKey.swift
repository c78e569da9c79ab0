import Model
import Octets

/// What gives a message its place in a list and in a tree. It is one short column, since the inbox reads it for every
/// message, and SQLite's cost goes by the number of columns and of pages.
public struct ThreadKey: Equatable, Sendable {
    /// The first byte. It tells which numbers stand between the date and topic, and those of `between`.
    private struct Contents: OptionSet {
        static let name = Contents(rawValue: 1)
        static let alias = Contents(rawValue: 2)
        static let parent = Contents(rawValue: 4)
        /// Most often the origin is the parent, or else the message itself.
        static let origin = Contents(rawValue: 8)

        let rawValue: UInt8
    }

    private static let width = MemoryLayout<Int>.size

    public let date: Seconds
    public let links: ThreadLinks

    init(date: Seconds, links: ThreadLinks) {
        self.date = date
        self.links = links
    }

    init(_ metadata: Metadata) { self.init(date: metadata.date, links: metadata.links) }

    var encoded: Bytes {
        var contents: Contents = []
        var numbers = [date, links.topic.bits]
        func add(_ number: Int?, as field: Contents) {
            guard let number else { return }
            contents.insert(field)
            numbers.append(number)
        }
        add(links.name, as: .name)
        add(links.alias, as: .alias)
        add(links.parent, as: .parent)
        add(links.origin == links.parent ?? links.name ? nil : links.origin, as: .origin)
        return [contents.rawValue] + (numbers + links.between).withUnsafeBytes { Bytes($0) }
    }

    /// Returns nil for a row that has none.
    init?(decoding bytes: UnsafeRawBufferPointer) {
        guard let contents = bytes.first.map(Contents.init) else { return nil }
        guard bytes.count > (2 + contents.rawValue.nonzeroBitCount) * Self.width else { return nil }
        var offset = 1
        func next() -> Int {
            defer { offset += Self.width }
            return bytes.loadUnaligned(fromByteOffset: offset, as: Int.self)
        }
        func next(_ field: Contents) -> Int? { contents.contains(field) ? next() : nil }

        let (date, topic) = (next(), next())
        let (name, alias, parent) = (next(.name), next(.alias), next(.parent))
        guard let origin = next(.origin) ?? parent ?? name else { return nil }
        var links = ThreadLinks(name: name, alias: alias, parent: parent, origin: origin)
        links.topic = ThreadLinks.Topic(bits: topic)
        while offset + Self.width <= bytes.count { links.between.append(next()) }
        self.init(date: date, links: links)
    }
}
