import Glibc
import Octets

extension Bytes {
    /// Bytes from the kernel's generator, for names and salts.
    public static func random(_ count: Int) throws -> Bytes {
        var bytes = Bytes(zeros: count)
        try bytes.withUnsafeMutableBytes(fillRandomly)
        return bytes
    }
}

func fillRandomly(_ buffer: UnsafeMutableRawBufferPointer) throws {
    try systemCall("get random bytes") { getentropy(buffer.baseAddress, buffer.count) }
}
