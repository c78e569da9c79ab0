internal import CTNEF
import Glibc
import Octets

/// Has libytnef expand a message's RTF (MS-OXRTFCP), once the sizes that it would trust have been checked.
enum CompressedRTF {
    private static let headSize = 16
    /// Two bytes stand for at most 17, and may start by copying the dictionary.
    private static let greatestRatio = 9
    private static let largest = 16 << 20

    /// Returns nil if it is damaged or too large.
    static func expand(_ stored: Bytes) -> Bytes? {
        let storedSize = Int(stored.littleEndian(UInt32.self)) + 4
        let size = Int(stored.dropFirst(4).littleEndian(UInt32.self))
        let method = stored.dropFirst(8).prefix(4)
        guard stored.count >= headSize, size <= largest else { return nil }
        // The library copies this form from the wrong place.
        if method == "MELA".chunk { return Bytes(stored.dropFirst(headSize)) }
        guard method == "LZFu".chunk, storedSize <= stored.count, size <= greatestRatio * storedSize else { return nil }
        // It reads a little past the end of data that stops short.
        var padded = stored + Bytes(zeros: 4)
        return padded.withUnsafeMutableBufferPointer { buffer in
            var value = variableLength(data: buffer.baseAddress, size: Int32(clamping: storedSize))
            var count: Int32 = 0
            guard let expanded = DecompressRTF(&value, &count) else { return nil }
            defer { free(expanded) }
            return count == size ? Bytes(UnsafeBufferPointer(start: expanded, count: size)) : nil
        }
    }
}
