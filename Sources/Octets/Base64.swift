/// Base64 (RFC 4648). Written here because it is the largest cost of a big mail and libraries run at half the speed.
public enum Base64 {
    /// The bytes that make one 76-character line.
    static let bytesPerLine = 57
    static let alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".bytes
    static let padding = UInt8(ascii: "=")

    /// Each byte's six bits, or -1.
    static let values: [Int32] = {
        var values = [Int32](repeating: -1, count: 256)
        for (value, digit) in alphabet.enumerated() { values[Int(digit)] = Int32(value) }
        return values
    }()

    /// The two digits for each twelve bits, in memory order.
    private static let digitPairs: [UInt16] = alphabet.flatMap { high in
        alphabet.map { low in (UInt16(high) | UInt16(low) << 8).littleEndian }
    }

    public static func isDigit(_ byte: UInt8) -> Bool { values[Int(byte)] >= 0 }

    /// One line, padded.
    public static func encode(_ bytes: Bytes) -> String {
        encode(bytes[...], bytesPerLine: max(bytes.count + 2 - (bytes.count + 2) % 3, 3)).dropLast().text
    }

    /// Lines that each end in LF. `bytesPerLine` is a multiple of 3.
    static func encode(_ bytes: Chunk, bytesPerLine: Int) -> Bytes {
        let capacity = (bytes.count + 2) / 3 * 4 + bytes.count / bytesPerLine + 1
        return Bytes(unsafeUninitializedCapacity: capacity) { output, written in
            bytes.withUnsafeBufferPointer { input in
                digitPairs.withUnsafeBufferPointer { pairs in
                    guard let input = input.baseAddress, let start = output.baseAddress, let pairs = pairs.baseAddress
                    else { return }
                    var out = UnsafeMutableRawPointer(start)
                    var offset = 0
                    while offset < bytes.count {
                        let length = min(bytesPerLine, bytes.count - offset)
                        out = encodeLine(input + offset, length, pairs, into: out)
                        offset += length
                    }
                    written = out - UnsafeMutableRawPointer(start)
                }
            }
        }
    }

    @inline(__always)
    private static func encodeLine(
        _ input: UnsafePointer<UInt8>, _ length: Int, _ pairs: UnsafePointer<UInt16>,
        into start: UnsafeMutableRawPointer
    ) -> UnsafeMutableRawPointer {
        var out = start
        var index = 0
        while index &+ 8 <= length {
            let bits = UnsafeRawPointer(input + index).loadUnaligned(as: UInt64.self).bigEndian
            out.storeBytes(of: pairs[Int(truncatingIfNeeded: bits >> 52)], as: UInt16.self)
            out.storeBytes(of: pairs[Int(truncatingIfNeeded: bits >> 40 & 0xFFF)], toByteOffset: 2, as: UInt16.self)
            out.storeBytes(of: pairs[Int(truncatingIfNeeded: bits >> 28 & 0xFFF)], toByteOffset: 4, as: UInt16.self)
            out.storeBytes(of: pairs[Int(truncatingIfNeeded: bits >> 16 & 0xFFF)], toByteOffset: 6, as: UInt16.self)
            out += 8
            index &+= 6
        }
        while index < length {
            let left = length &- index
            let second = left > 1 ? Int(input[index &+ 1]) : 0
            let bits = Int(input[index]) << 16 | second << 8 | (left > 2 ? Int(input[index &+ 2]) : 0)
            out.storeBytes(of: pairs[bits >> 12], as: UInt16.self)
            out.storeBytes(of: pairs[bits & 0xFFF], toByteOffset: 2, as: UInt16.self)
            if left < 3 { out.storeBytes(of: 0x3D, toByteOffset: 3, as: UInt8.self) }
            if left < 2 { out.storeBytes(of: 0x3D, toByteOffset: 2, as: UInt8.self) }
            out += 4
            index &+= 3
        }
        out.storeBytes(of: 0x0A, as: UInt8.self)
        return out + 1
    }

    /// Decodes as mail readers do, passing over whatever is not base64.
    public static func decode(_ text: Chunk) -> Bytes {
        var decoder = Base64Decoder()
        return decoder.decode(text)
    }
}

/// Writes what it is given as 76-character lines.
public final class Base64Writer: ByteSink {
    private let output: any ByteSink
    private var partialLine = Bytes()

    public init(to output: any ByteSink) { self.output = output }

    public func write(_ chunk: Chunk) throws {
        var rest = chunk
        if !partialLine.isEmpty {
            let filler = rest.prefix(Base64.bytesPerLine - partialLine.count)
            partialLine += filler
            rest = rest[filler.endIndex...]
            guard partialLine.count == Base64.bytesPerLine else { return }
            try finish()
        }
        partialLine += rest[(rest.endIndex - rest.count % Base64.bytesPerLine)...]
        try output.write(Base64.encode(rest.dropLast(partialLine.count), bytesPerLine: Base64.bytesPerLine))
    }

    public func finish() throws {
        try output.write(Base64.encode(partialLine[...], bytesPerLine: Base64.bytesPerLine))
        partialLine.removeAll(keepingCapacity: true)
    }
}
