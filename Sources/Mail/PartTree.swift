import Model
import Octets
import WorkerProtocol

/// Has the parser look at an outline, and turns its rows into parts of the real body.
struct PartTree {
    private let outline: Outline
    private let body: Blob
    private var rows: ArraySlice<PartRow>

    static func root(of body: Blob, outline: Outline) throws -> Part {
        let size = outline.bytes.count
        let table = try Parser.shared.ask(Requests.parts, outline.bytes) { PartTableCheck.passes($0, size: size) }
        // No failure of the parser's, since GMime does drop some broken text.
        guard CoverageCheck.passes(table, entity: outline.bytes[...]) else { throw Parser.Fault.failed.failure }
        return try root(of: body, outline: outline, checked: table)
    }

    static func root(of body: Blob, outline: Outline, checked table: PartTable) throws -> Part {
        var tree = PartTree(outline: outline, body: body, rows: table.rows[...])
        guard let root = try tree.takePart(depth: 0, inside: nil) else { return try Part(unlabelled: body) }
        // With a wrong boundary, the whole body is stray.
        if case .multipart = root.content, table.rows.count == 1 { return try Part(unlabelled: body) }
        return root
    }

    /// Returns nil if the next row is not at this depth.
    private mutating func takePart(depth: Int, inside boundary: String?) throws -> Part? {
        guard rows.first?.depth == depth, let row = rows.popFirst() else { return nil }
        guard depth <= PartTable.deepest else { throw MailLimit.exceeded("\(PartTable.deepest) levels of MIME depth") }
        var part = Part(mediaType: row.mediaType.lowercased(), content: .leaf(Blob([]), .identity))
        part.parameters = row.parameters
        part.fileName = row.fileName
        part.isAttachment = row.isAttachment
        part.enclosingBoundary = boundary
        if depth > 0 { part.headerStart = tail(from: row.headerOffset) }
        switch row.content {
        case .empty: break
        case .leaf(let range, let encoding):
            let bytes = body.slice(from: outline.bodyOffset(range.lowerBound), to: outline.bodyOffset(range.upperBound))
            part.content = .leaf(bytes, TransferEncoding(encoding))
        case .multipart(let strayText):
            part.tail = tail(from: row.headerOffset)
            part.content = .multipart(try takeChildren(of: row, strayText: strayText), strayText: strayText.trimmed)
        case .message(let headerOffset):
            guard let inner = try takePart(depth: depth + 1, inside: boundary) else { break }
            let tail = tail(from: headerOffset) ?? Blob([])
            part.content = .message(try HeaderBlock(tail), inner, tail: tail)
        }
        return part
    }

    private mutating func takeChildren(of row: PartRow, strayText: String) throws -> [Part] {
        var children: [Part] = []
        while let child = try takePart(depth: row.depth + 1, inside: row.parameters["boundary"]) {
            children.append(child)
        }
        guard strayText.utf8.count > outline.wholeStrayText else { return children }
        // The outline has only the start of so long a text, and the rest must not be out of reach.
        let whole = tail(from: row.headerOffset) ?? body
        return children + [Part(mediaType: "application/octet-stream", content: .leaf(whole, .identity))]
    }

    private func tail(from offset: Int?) -> Blob? { offset.map { body.slice(from: outline.bodyOffset($0)) } }
}
