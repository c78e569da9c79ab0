internal import CGMime
import Glibc
import Octets

/// iconv(3) from one charset to UTF-8. Bytes that the charset cannot hold become U+FFFD.
final class Converter {
    private let converter: iconv_t
    /// The start of a character that the last piece ended in.
    private var held = Bytes()

    /// Nil if the charset is unknown.
    init?(from name: String) {
        guard name.utf8.count < 40, !name.contains("/") else { return nil }
        guard let opened = g_mime_iconv_open("UTF-8", name), Int(bitPattern: opened) != -1 else { return nil }
        converter = opened
    }

    deinit { g_mime_iconv_close(converter) }

    func convert(_ bytes: Chunk, isLast: Bool) -> Bytes {
        var input = held + bytes
        var output = Bytes()
        var left = input.count
        input.withUnsafeMutableBytes { input in
            var source = input.baseAddress?.assumingMemoryBound(to: CChar.self)
            while left > 0 {
                let error = step(into: &output) { iconv(converter, &source, &left, $0, $1) }
                if error == 0 || error == E2BIG || left == 0 { continue }
                if error == EINVAL, !isLast { break }
                output += "\u{FFFD}".utf8
                source = source?.successor()
                left -= 1
            }
        }
        held = Bytes(input.suffix(left))
        // Some converters hold a letter back to see whether an accent follows.
        if isLast { _ = step(into: &output) { iconv(converter, nil, nil, $0, $1) } }
        return output
    }

    /// Returns `errno`, or 0.
    private func step(
        into output: inout Bytes,
        _ call: (UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>, UnsafeMutablePointer<Int>) -> Int
    ) -> Int32 {
        withUnsafeTemporaryAllocation(of: CChar.self, capacity: 1024) { piece in
            var target = piece.baseAddress
            var room = piece.count
            let error = call(&target, &room) == -1 ? errno : 0
            output += UnsafeRawBufferPointer(start: piece.baseAddress, count: piece.count - room)
            return error
        }
    }
}
