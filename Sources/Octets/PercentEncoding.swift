extension Chunk {
    /// Reads each %XX as its byte (RFC 3986 2.1).
    public var percentDecoded: Bytes {
        var (rest, decoded) = (self, Bytes())
        while let byte = rest.popFirst() {
            let escaped = byte == UInt8(ascii: "%") ? Bytes(hex: rest.prefix(2).text)?.first : nil
            decoded.append(escaped ?? byte)
            if escaped != nil { rest = rest.dropFirst(2) }
        }
        return decoded
    }
}

extension String {
    public var percentEncoded: String {
        utf8.map { $0.isLetterOrDigit || "-._~".utf8.contains($0) ? [$0].text : "%" + [$0].hex.uppercased() }.joined()
    }
}
