import Model
import Octets

/// A mail with its header split off.
public struct Message {
    public let bytes: Blob
    public let header: HeaderBlock

    public init(_ bytes: Blob) throws {
        self.bytes = bytes
        header = try HeaderBlock(bytes)
    }

    /// A mail of these fields, with LF line ends, and this body.
    public init(header: HeaderBlock, body: Blob) throws {
        let buffer = Buffer(header.fields.flatMap(\.normalized) + [ASCII.lineFeed])
        try body.copy(to: buffer)
        try self.init(buffer.blob)
    }

    public var body: Blob { bytes.slice(from: header.bodyOffset) }

    /// The MIME tree. Throws a `Failure` with `.pastLimit` past one of the limits, and if the parser fails on it.
    public func structure() throws -> Part {
        if let carrier = try Carrier.structure(ofUntouched: self) { return carrier }
        try header.requireWhole()
        guard header.looksLikeMail || header.has("content-transfer-encoding") else {
            return try Part(unlabelled: header.fields.isEmpty ? body : bytes)
        }
        return try parsedStructure()
    }

    /// `structure`, or else the undecoded bytes as one part, with the limit that was passed or the parser's failure.
    public func structureOrBytes() throws -> (root: Part, limit: Failure?) {
        do {
            return (try structure(), nil)
        } catch let failure as Failure where failure.kind == .pastLimit {
            return (try Part(unlabelled: header.isCutShort ? bytes : body), failure)
        }
    }

    /// GMime gets every Content field, so that it reads a repeated one here as it does in a part.
    func parsedStructure() throws -> Part {
        let described = header.fields.filter { $0.name.hasPrefix("content-") }
        let entityHeader = described.flatMap(\.normalized) + "X-End: -\n\n".utf8
        // The body of any other type is one leaf, which need not be held.
        let lowered = entityHeader.map(\.lowercased)[...]
        let isContainer = ["multipart", "message"].contains { lowered.find($0.bytes) != nil }
        let outline = try Outline(header: entityHeader, body: isContainer ? body : Blob([]))
        var root = try PartTree.root(of: body, outline: outline)
        if case .leaf(_, let encoding) = root.content { root.content = .leaf(body, encoding) }
        return root
    }
}
