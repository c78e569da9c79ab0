import Model
import Octets

/// Whether what the parser has encoded for a mail is what it was given, so that it can add no field and no recipient.
enum EncodingCheck {
    /// Exactly one field, of that name.
    static func isField(_ field: Bytes, named name: String) -> Bool {
        guard let header = header(field + [ASCII.lineFeed]), header.end == field.count else { return false }
        return header.fields.map(\.name) == [name.lowercased()]
    }

    /// A header for plain text, and then that text. Its line ends may have changed.
    static func isTextPart(_ entity: Bytes, of text: Bytes) -> Bool {
        guard let header = contentHeader(entity), header.value("content-type") == Composer.textType.bytes else {
            return false
        }
        guard let encoding = TransferEncoding(named: header.value("content-transfer-encoding")) else { return false }
        let body = Blob(entity).slice(from: header.bodyOffset)
        guard let decoded = try? encoding.decoding(body.source()).readAll(limit: .max) else { return false }
        let content = { (text: Bytes) in text.filter { $0 != ASCII.carriageReturn }[...].withoutLineEnd }
        return content(decoded) == content(text)
    }

    /// A header for a file in base64, with nothing after it.
    static func isAttachmentHeader(_ entity: Bytes) -> Bool {
        guard let header = contentHeader(entity), header.bodyOffset == entity.count else { return false }
        return header.value("content-transfer-encoding") == "base64".bytes
    }

    private static func contentHeader(_ entity: Bytes) -> HeaderBlock? {
        let known: Set = ["content-type", "content-disposition", "content-transfer-encoding"]
        guard let header = header(entity) else { return nil }
        let names = header.fields.map(\.name)
        return names == names.distinct && known.isSuperset(of: names) ? header : nil
    }

    /// Nil unless every reader would find the same fields, and an empty line after them.
    private static func header(_ entity: Bytes) -> HeaderBlock? {
        let header = HeaderBlock(entity)
        guard header.isWellFormed, header.mboxLine.isEmpty, header.bodyOffset == header.end + 1 else { return nil }
        let isPlain = entity[..<header.end].lines.allSatisfy { line in
            !line.isBlank && line.dropLast().allSatisfy { $0 >= ASCII.space || $0 == ASCII.tab }
        }
        return isPlain ? header : nil
    }

}
