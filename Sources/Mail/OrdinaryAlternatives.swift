import Model
import Octets

/// Text with an HTML alternative, in the one plain form that a third of all mail has, which needs no parser.
enum OrdinaryAlternatives {
    private static let largestBody = 1 << 20
    private static let typeStart = "multipart/alternative;"

    /// Nil for any other form.
    static func structure(of message: Message) throws -> Part? {
        let described = message.header.fields.filter { $0.name.hasPrefix("content-") }
        guard described.count == 1, described[0].name == "content-type", message.body.count <= largestBody else {
            return nil
        }
        let type = described[0].value[...]
        guard type.starts(with: typeStart.utf8),
            let boundary = value(of: "boundary", in: type.dropFirst(typeStart.utf8.count))
        else { return nil }
        let body = try message.body.read()
        guard let stretches = stretches(of: body, between: "--".bytes + boundary) else { return nil }
        let parts = stretches.compactMap { part(in: $0, of: message.body.slice(from: $0.startIndex - body.startIndex)) }
        guard parts.count == stretches.count else { return nil }
        let children = parts.map { part in
            var child = part
            child.enclosingBoundary = boundary.text
            return child
        }
        var root = Part(mediaType: "multipart/alternative", content: .multipart(children, strayText: ""))
        root.parameters["boundary"] = boundary.text
        root.tail = message.body
        return root
    }

    /// Nil unless there are two, with nothing around them and no other line that starts with dashes.
    private static func stretches(of body: Chunk, between delimiter: Bytes) -> [Chunk]? {
        let line = delimiter + [ASCII.lineFeed]
        let dashes = "\n--".bytes
        guard body.starts(with: line), body.find(ASCII.carriageReturn) == nil, body.find(0) == nil else { return nil }
        let afterFirst = body.dropFirst(line.count)
        guard let middle = afterFirst.find(dashes), afterFirst[(middle + 1)...].starts(with: line) else { return nil }
        let afterSecond = afterFirst[(middle + 1 + line.count)...]
        guard let end = afterSecond.find(dashes), afterSecond[(end + 1)...] == delimiter + "--\n".chunk else {
            return nil
        }
        return [afterFirst[..<middle], afterSecond[..<end]]
    }

    /// - Parameter tail: the mail from where `stretch` starts.
    private static func part(in stretch: Chunk, of tail: Blob) -> Part? {
        let header = HeaderBlock(parsing: stretch, isWhole: true)
        let names = header.fields.map(\.name)
        guard names == ["content-type"] || names == ["content-type", "content-transfer-encoding"] else { return nil }
        guard header.fields.allSatisfy({ $0.raw.dropFirst($0.name.utf8.count).starts(with: ": ".utf8) }) else {
            return nil
        }
        guard header.mboxLine.isEmpty, header.bodyOffset > header.end, header.bodyOffset < stretch.count else {
            return nil
        }
        guard let encoding = TransferEncoding(named: header.value("content-transfer-encoding")) else { return nil }
        let pieces = header.fields[0].value.split(
            separator: UInt8(ascii: ";"), maxSplits: 1, omittingEmptySubsequences: false)
        let charset = pieces.dropFirst().first.map { value(of: "charset", in: $0) }
        guard ["text/plain", "text/html"].contains(pieces[0].text), charset != .some(nil) else { return nil }
        var part = Part(
            mediaType: pieces[0].text, content: .leaf(tail.slice(from: header.bodyOffset, to: stretch.count), encoding))
        part.parameters["charset"] = charset??.text
        part.headerStart = tail
        return part
    }

    /// Nil unless the text is that one parameter, with nothing in its value that could be read in two ways.
    private static func value(of name: String, in text: Chunk) -> Chunk? {
        let parameter = text.trimmed
        guard parameter.starts(with: "\(name)=".utf8) else { return nil }
        let written = parameter.dropFirst(name.utf8.count + 1)
        let quote = UInt8(ascii: "\"")
        let isQuoted = written.count > 2 && written.first == quote && written.last == quote
        let value = isQuoted ? written.dropFirst().dropLast() : written
        let marks = isQuoted ? "-_.=".utf8 : "-_.".utf8
        return (1...70).contains(value.count) && value.allSatisfy { $0.isLetterOrDigit || marks.contains($0) }
            ? value : nil
    }
}
