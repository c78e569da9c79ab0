internal import CGumbo
import Octets
import ParserProtocol

/// Has Gumbo read HTML's names of characters. The libxml2 of Debian 12 and 13 knows only a ninth of them.
enum HTMLEntities {
    static func characters(named names: WordList) throws -> WordList { WordList(try names.words.map(character)) }

    /// Through the parser, since its table is not public.
    private static func character(named name: String) throws -> String {
        // The brackets keep a blank from being dropped.
        let text = try "[&\(name)]".withCString { page in
            let output = try required(gumbo_parse(page))
            defer { gumbo_destroy_output(mf_gumbo_options(), output) }
            let body = try lastChild(of: try required(output.pointee.root))
            let node = try lastChild(of: body)
            guard node.pointee.type == GUMBO_NODE_TEXT else { throw LibraryFault() }
            return String(cString: try required(node.pointee.v.text.text)).chunk.dropFirst().dropLast()
        }
        // What is left of the name, if it only starts as one.
        let isUnknown = text.count > 1 && text.last == name.utf8.last
        return isUnknown ? "" : text.text
    }

    private static func lastChild(of node: UnsafeMutablePointer<GumboNode>) throws -> UnsafeMutablePointer<GumboNode> {
        guard node.pointee.type == GUMBO_NODE_ELEMENT else { throw LibraryFault() }
        let children = node.pointee.v.element.children
        guard children.length > 0 else { throw LibraryFault() }
        return try required(children.data[Int(children.length) - 1]).assumingMemoryBound(to: GumboNode.self)
    }
}
