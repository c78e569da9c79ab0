extension Chunk {
    /// A text file as editors save it, in UTF-8: without its byte order mark, and converted if it is UTF-16.
    public var asSavedText: Chunk {
        if let mark = ByteOrderMark(starting: self) {
            let text = dropFirst(mark.bytes.count)
            return mark == .utf8 ? text : text.fromUTF16(highByte: mark == .utf16LittleEndian ? 1 : 0)
        }
        // With no mark, UTF-16 shows as ASCII with a zero beside each character.
        let sample = Bytes(prefix(16))
        for highByte in 0...1 where sample.count >= 8 {
            let fits = sample.indices.allSatisfy {
                $0 % 2 == highByte ? sample[$0] == 0 : (9..<127).contains(sample[$0])
            }
            if fits { return fromUTF16(highByte: highByte) }
        }
        return self
    }

    private func fromUTF16(highByte: Int) -> Chunk {
        let units = stride(from: startIndex, to: endIndex - 1, by: 2).map {
            UInt16(self[$0 + highByte]) << 8 | UInt16(self[$0 + 1 - highByte])
        }
        return String(decoding: units, as: UTF16.self).chunk
    }
}
