internal import CPlatform
import Glibc

public typealias Bytes = [UInt8]
/// A run of bytes that shares its storage. Its indices need not start at 0.
public typealias Chunk = ArraySlice<UInt8>

public enum ASCII {
    public static let tab: UInt8 = 0x09
    public static let lineFeed: UInt8 = 0x0A
    public static let carriageReturn: UInt8 = 0x0D
    public static let space: UInt8 = 0x20
}

extension UInt8 {
    @inlinable public var isSpace: Bool { self == 0x20 || (self >= 0x09 && self <= 0x0D) }
    @inlinable public var lowercased: UInt8 { self >= 0x41 && self <= 0x5A ? self | 0x20 : self }
}

extension FixedWidthInteger {
    @inlinable public var bigEndianBytes: Bytes { withUnsafeBytes(of: bigEndian) { Bytes($0) } }
}

extension String {
    public var bytes: Bytes { Bytes(utf8) }
    public var chunk: Chunk { bytes[...] }
}

extension Collection<UInt8> {
    /// The bytes read as UTF-8, with U+FFFD for what is not.
    @inlinable public var text: String { String(decoding: self, as: UTF8.self).withAccentRunsBroken }
    @inlinable public var isBlank: Bool { allSatisfy(\.isSpace) }
    @inlinable public var isAllZero: Bool { allSatisfy { $0 == 0 } }

    @inlinable public var hex: String {
        flatMap { [$0 >> 4, $0 & 15] }.map { $0 < 10 ? 0x30 + $0 : 0x57 + $0 }.text
    }
}

extension Bytes {
    public init?(hex: some StringProtocol) {
        let digits = hex.compactMap { $0.isASCII ? $0.hexDigitValue : nil }
        guard digits.count == hex.count, digits.count.isMultiple(of: 2) else { return nil }
        self = stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }
    }

    public init(zeros count: Int) { self.init(repeating: 0, count: count) }
}

extension Chunk {
    /// The index of the first `needle` at or after `start`.
    public func find(_ needle: Bytes, from start: Int? = nil) -> Int? {
        let start = Swift.min(start ?? startIndex, endIndex)
        return self[start...].withUnsafeBytes { haystack in
            guard let base = haystack.baseAddress, let hit = mf_find(base, haystack.count, needle, needle.count)
            else { return nil }
            return start + (hit - base)
        }
    }

    public func find(_ byte: UInt8, from start: Int? = nil) -> Int? {
        let start = Swift.min(start ?? startIndex, endIndex)
        return self[start...].withUnsafeBytes { haystack in
            guard let base = haystack.baseAddress, let hit = memchr(base, Int32(byte), haystack.count)
            else { return nil }
            return start + (UnsafeRawPointer(hit) - base)
        }
    }

    /// The line that starts at `start`, with its line end.
    public func line(at start: Int) -> Chunk {
        self[start..<(find(ASCII.lineFeed, from: start).map { $0 + 1 } ?? endIndex)]
    }

    /// Every line, each with its line end.
    public var lines: some Sequence<Chunk> {
        sequence(state: startIndex) { next in
            guard next < endIndex else { return nil }
            let line = line(at: next)
            next = line.endIndex
            return line
        }
    }

    public var trimmed: Chunk {
        guard let first = firstIndex(where: { !$0.isSpace }), let last = lastIndex(where: { !$0.isSpace })
        else { return self[endIndex...] }
        return self[first...last]
    }

    /// The line without its LF or CRLF.
    public var withoutLineEnd: Chunk {
        let line = last == ASCII.lineFeed ? dropLast() : self
        return line.last == ASCII.carriageReturn ? line.dropLast() : line
    }

    /// Whether the bytes start with `prefix`, which is in lower case, in any ASCII letter case.
    public func starts(caseless prefix: String) -> Bool {
        starts(with: prefix.utf8) { $0.lowercased == $1 }
    }

    /// The bytes as text in lower case. A short result needs no allocation.
    public var lowercasedASCII: String {
        String(unsafeUninitializedCapacity: count) { buffer in
            for (index, byte) in enumerated() { buffer[index] = byte.lowercased }
            return count
        }.withAccentRunsBroken
    }

    /// The same lines, each ending in `lineEnd`.
    public func withLineEnds(_ lineEnd: Bytes) -> Bytes {
        var result = Bytes()
        result.reserveCapacity(count + count / 32)
        for line in lines {
            guard line.last == ASCII.lineFeed else { return result + line }
            result += line.withoutLineEnd
            result += lineEnd
        }
        return result
    }
}

extension Bytes {
    /// Lowers ASCII letters and turns line ends and tabs into spaces, in a loop that the compiler can vectorize.
    public mutating func foldASCII() {
        withUnsafeMutableBufferPointer { bytes in
            for index in bytes.indices {
                let byte = bytes[index]
                bytes[index] = Swift.max(byte &- 0x41 < 26 ? byte | 0x20 : byte, ASCII.space)
            }
        }
    }
}

extension UInt8 {
    /// Only those of ASCII count.
    public var isLetterOrDigit: Bool { Base64.isDigit(self) && !"+/".utf8.contains(self) }
}
