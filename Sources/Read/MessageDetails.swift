import Mail
import Mailstore
import Model
import Octets
import Policy

/// What the pager shows of a message only when it is asked to. All of it is safe for a terminal.
extension OpenedMail {
    private static let mostLinks = 1000
    private static let longestLink = 4000
    private static let mostTextSearched = 4 << 20

    /// Every field, less those by which a sender could speak for us. Beside a signer, the unsigned ones say so.
    public var headerLines: [String] {
        let outside = original.header.fields.filter { !header.has($0.name) }.map { ($0, false) }
        let inside = header.fields.map { ($0, tracedHeader.isSigned($0.name)) }
        return (outside + inside).filter { !$0.0.name.isEmpty && !$0.0.isForgeable }.map { field, isSigned in
            let mark = author != nil && !isSigned ? HeaderTrust.unsignedMark : ""
            return Rendering.unmarked("\(field.title): \(mark)\(field.shown)")
        }
    }

    /// Returns the links in the order of the text. Of HTML, these are where its links lead, whatever they say.
    public func links() throws -> [String] {
        var links: [Chunk] = []
        let root = try everythingReadable()
        let shown = try Layout(root, unwrapper: Unwrapper()).texts
        for text in shown + (try root.leaves.filter(Layout.isBody).map(BodyText.init)) {
            links += text.links(withPictures: false).map(\.chunk)
            links += Self.webAddresses(in: try BufferedSource(try text.source()).read(Self.mostTextSearched))
        }
        let absolute = links.filter { $0.count <= Self.longestLink && $0.contains(UInt8(ascii: ":")) }
        return absolute.distinct.prefix(Self.mostLinks).map { Rendering.unmarked($0.trimmed.text.safeLine) }
    }

    public func everythingReadable() throws -> Part {
        Part(mixing: try readable.compactMap { try $0.relabelled ?? $0.structure() } + (rest.map { [$0] } ?? []))
    }

    private static func webAddresses(in text: Chunk) -> [Chunk] {
        text.split { $0.isSpace || "<>\"".utf8.contains($0) }.compactMap { word in
            guard let start = ["http://", "https://"].compactMap({ word.find($0.bytes) }).min() else { return nil }
            var link = word[start...]
            // The sentence's own punctuation, and a bracket that the link did not open.
            let trailing = (link.contains(UInt8(ascii: "(")) ? ".,;:!?']" : ".,;:!?'])").utf8
            while let last = link.last, trailing.contains(last) { link = link.dropLast() }
            return link
        }
    }
}
