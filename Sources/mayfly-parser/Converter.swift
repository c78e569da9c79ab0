internal import CGMime
import Glibc
import Octets

/// iconv(3) from one charset to UTF-8. Bytes that the charset cannot hold become U+FFFD.
final class Converter {
    private let name: String
    private let converter: iconv_t
    /// The start of a character that the last piece ended in.
    private var held = Bytes()
    private var vendors: [String: Converter] = [:]

    /// Nil if the charset is unknown.
    init?(from name: String) {
        guard name.utf8.count < 40, !name.contains("/") else { return nil }
        guard let opened = g_mime_iconv_open("UTF-8", name), Int(bitPattern: opened) != -1 else { return nil }
        self.name = name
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
                let (text, length) = substitute(for: Bytes(input.suffix(left).prefix(2)))
                output += text
                source = source?.advanced(by: length)
                left -= length
            }
        }
        held = Bytes(input.suffix(left))
        // Some converters hold a letter back to see whether an accent follows.
        if isLast { _ = step(into: &output) { iconv(converter, nil, nil, $0, $1) } }
        return output
    }

    /// What stands for the bytes that iconv has refused, and for how many of them.
    private func substitute(for refused: Bytes) -> (text: Bytes, length: Int) {
        let unknown = "\u{FFFD}".bytes
        guard let character = VendorCharacter(startingAt: refused, in: name) else { return (unknown, 1) }
        let vendor = vendors[character.charset] ?? Converter(from: character.charset)
        vendors[character.charset] = vendor
        let text = vendor?.convert(character.bytes[...], isLast: true) ?? unknown
        guard text.starts(with: unknown) else { return (text, character.bytes.count) }
        // In ISO 2022, the second half of a pair would pass for the start of the next.
        return (unknown, refused[0] < 0x80 ? character.bytes.count : 1)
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
