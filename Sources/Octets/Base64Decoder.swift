/// Decodes base64 that arrives in pieces, passing over whatever is not base64.
public struct Base64Decoder {
    /// Whether anything besides base64 and white space around its lines has gone by, such as a footer.
    public private(set) var sawForeignText = false
    private var bits: UInt32 = 0
    private var bitCount: UInt32 = 0
    private var position = Position.lineStart
    private var sawPadding = false

    private enum Position { case lineStart, inDigits, afterDigits }

    public init() {}

    public mutating func decode(_ text: Chunk) -> Bytes {
        // Four spare bytes: the fast loop stores whole words.
        Bytes(unsafeUninitializedCapacity: text.count / 4 * 3 + 8) { output, written in
            text.withUnsafeBufferPointer { input in
                Base64.values.withUnsafeBufferPointer { values in
                    guard let input = input.baseAddress, let output = output.baseAddress,
                        let values = values.baseAddress
                    else { return }
                    written = decode(input, text.count, values, into: output)
                }
            }
        }
    }

    private mutating func decode(
        _ input: UnsafePointer<UInt8>, _ count: Int, _ values: UnsafePointer<Int32>,
        into output: UnsafeMutablePointer<UInt8>
    ) -> Int {
        var index = 0
        var written = 0
        while index < count {
            if bitCount == 0, position != .afterDigits, !sawPadding {
                let start = index
                while index &+ 4 <= count {
                    let high = values[Int(input[index])] << 18 | values[Int(input[index &+ 1])] << 12
                    let group = high | values[Int(input[index &+ 2])] << 6 | values[Int(input[index &+ 3])]
                    if group < 0 { break }
                    UnsafeMutableRawPointer(output + written).storeBytes(of: (group << 8).bigEndian, as: Int32.self)
                    written &+= 3
                    index &+= 4
                }
                if index > start { position = .inDigits }
                if index == count { break }
            }
            if let byte = step(input[index], value: values[Int(input[index])]) {
                output[written] = byte
                written &+= 1
            }
            index &+= 1
        }
        return written
    }

    @inline(__always)
    private mutating func step(_ byte: UInt8, value: Int32) -> UInt8? {
        guard value >= 0 else {
            if byte == ASCII.lineFeed {
                position = .lineStart
            } else if byte == Base64.padding {
                bitCount = 0
                sawPadding = true
            } else if !byte.isSpace {
                sawForeignText = true
            } else if position == .inDigits {
                position = .afterDigits
            }
            return nil
        }
        if position == .afterDigits || sawPadding { sawForeignText = true }
        position = .inDigits
        bits = bits << 6 | UInt32(truncatingIfNeeded: value)
        bitCount += 6
        guard bitCount >= 8 else { return nil }
        bitCount -= 8
        return UInt8(truncatingIfNeeded: bits >> bitCount)
    }
}
