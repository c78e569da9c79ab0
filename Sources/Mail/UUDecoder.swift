import Octets

/// Decodes the first file in the output of uuencode(1).
struct UUDecoder {
    private enum Position { case beforeFile, inFile, afterFile }

    private var position = Position.beforeFile

    mutating func decode(lines: Chunk) -> Bytes {
        var output = Bytes()
        for ended in lines.lines {
            let line = ended.withoutLineEnd
            switch position {
            case .beforeFile: if line.starts(with: "begin ".utf8) { position = .inFile }
            case .inFile: decode(line, into: &output)
            case .afterFile: return output
            }
        }
        return output
    }

    /// A line is its length, and then four digits for every three bytes.
    private mutating func decode(_ line: Chunk, into output: inout Bytes) {
        guard let length = line.first.map(Self.value) else { return }
        guard length > 0, !line.elementsEqual("end".utf8) else {
            position = .afterFile
            return
        }
        let end = output.count + length
        var digits = line.dropFirst()
        while output.count < end, !digits.isEmpty {
            var group = 0
            // A blank is a zero, and servers strip blanks from the end of a line.
            for _ in 0..<4 { group = group << 6 | Self.value(ofDigit: digits.popFirst() ?? ASCII.space) }
            for shift in stride(from: 16, through: 0, by: -8) where output.count < end {
                output.append(UInt8(truncatingIfNeeded: group >> shift))
            }
        }
    }

    private static func value(ofDigit digit: UInt8) -> Int { Int(digit &- ASCII.space) & 0x3F }
}
