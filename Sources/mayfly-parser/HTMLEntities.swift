internal import CXML
import Octets
import ParserProtocol

/// Has libxml2 read HTML's names of characters. Up to 2.13 it knows those of HTML 4, and since then all.
enum HTMLEntities {
    private static let options = [HTML_PARSE_NOERROR, HTML_PARSE_NOWARNING, HTML_PARSE_NONET]
        .reduce(0) { $0 | Int32($1.rawValue) }

    static func characters(named names: WordList) throws -> WordList {
        WordList(try names.words.map(character))
    }

    /// Through the parser, since the functions that look into its table are deprecated and know only HTML 4.
    private static func character(named name: String) throws -> String {
        // The brackets keep a blank from being dropped.
        let page = "<p>[&\(name);]</p>"
        let document = try required(htmlReadMemory(page, Int32(clamping: page.utf8.count), nil, "UTF-8", options))
        defer { xmlFreeDoc(document) }
        let content = try required(xmlNodeGetContent(try required(xmlDocGetRootElement(document))))
        defer { mf_xml_free(content) }
        let text = String(cString: content).chunk.dropFirst().dropLast()
        let isUnknown = text.count > 1 && text.last == UInt8(ascii: ";")
        return isUnknown ? "" : text.text
    }
}
