import Glibc

/// Paths, arguments and variables are any bytes, and a `String` is Unicode. Each byte that is not UTF-8 travels as a
/// private-use character, and is a byte again on its way back to the system.
extension String {
    /// The byte 0x80 is U+10FE80, and so on up to 0xFF.
    private static let escapeBase: UInt32 = 0x10FE00
    private static let escapes: ClosedRange<UInt32> = 0x10FE80...0x10FEFF
    /// What each of them starts with in UTF-8, and hardly any other character does.
    private static let escapeLead: UInt8 = 0xF4

    public init(systemBytes bytes: Bytes) {
        var scalars = UnicodeScalarView()
        var rest = bytes[...]
        while let first = rest.first {
            let scalar = rest.prefix(4).text.unicodeScalars.first ?? "\0"
            // A name that really holds an escape character is escaped too, so that no two names meet.
            if rest.starts(with: scalar.utf8), !Self.escapes.contains(scalar.value) {
                scalars.append(scalar)
                rest = rest.dropFirst(scalar.utf8.count)
            } else {
                scalars.append(Unicode.Scalar(Self.escapeBase + UInt32(first)) ?? "\u{FFFD}")
                rest = rest.dropFirst()
            }
        }
        self.init(scalars)
    }

    package init(system text: UnsafePointer<CChar>) {
        self.init(system: UnsafeRawBufferPointer(start: text, count: strlen(text)))
    }

    package init(system bytes: UnsafeRawBufferPointer) {
        if bytes.reduce(0, |) < 0x80 {
            self.init(decoding: bytes, as: UTF8.self)
        } else if !bytes.contains(Self.escapeLead), let valid = String(validating: bytes, as: UTF8.self) {
            self = valid
        } else {
            self.init(systemBytes: Bytes(bytes))
        }
    }

    public var systemBytes: Bytes {
        guard utf8.contains(Self.escapeLead) else { return bytes }
        return unicodeScalars.flatMap { scalar in
            Self.escapes.contains(scalar.value) ? [UInt8(scalar.value - Self.escapeBase)] : Bytes(scalar.utf8)
        }
    }

    /// Compares names by bytes: strings take a composed and a decomposed letter for the same, and a filesystem does
    /// not.
    public func isSameName(as other: String) -> Bool {
        guard utf8.count == other.utf8.count else { return false }
        // Passed as they are, both would be copied.
        return withCString { own in other.withCString { memcmp(own, $0, utf8.count) == 0 } }
    }

    /// The text as a C function takes it.
    package var system: [CChar] {
        let bytes = systemBytes
        return [CChar](unsafeUninitializedCapacity: bytes.count + 1) { buffer, count in
            UnsafeMutableRawBufferPointer(buffer).copyBytes(from: bytes)
            buffer[bytes.count] = 0
            count = bytes.count + 1
        }
    }
}
