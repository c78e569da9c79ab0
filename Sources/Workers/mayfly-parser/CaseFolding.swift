internal import CUnicode
import Glibc
import Octets

/// Has utf8proc bring text to Unicode's NFKC_Casefold, which also drops soft hyphens and the like.
enum CaseFolding {
    private static let options = [
        UTF8PROC_STABLE, UTF8PROC_COMPOSE, UTF8PROC_COMPAT, UTF8PROC_CASEFOLD, UTF8PROC_IGNORE,
    ]
    .reduce(0) { $0 | $1.rawValue }

    /// Lines of ASCII are left as they are.
    static func folded(_ text: Bytes) throws -> Bytes {
        var folded = Bytes()
        folded.reserveCapacity(text.count)
        for line in text[...].lines { folded += line.allSatisfy { $0 < 0x80 } ? line : try fold(line)[...] }
        return folded
    }

    /// The library refuses what is not UTF-8, and is quadratic in a run of accents. It drops the joiners that break
    /// such a run, so the line is cut at them, after all else that it drops has gone.
    private static func fold(_ line: Chunk) throws -> Bytes {
        let joiner = "\u{34F}".bytes
        var rest = try map(line.text.chunk, options: UTF8PROC_IGNORE.rawValue).text.chunk
        var folded = Bytes()
        while let cut = rest.find(joiner) {
            folded += try map(rest[..<cut], options: options)
            rest = rest[(cut + joiner.count)...]
        }
        return folded + (try map(rest, options: options))
    }

    private static func map(_ text: Chunk, options: UInt32) throws -> Bytes {
        var result: UnsafeMutablePointer<UInt8>?
        let count = text.withUnsafeBufferPointer {
            utf8proc_map($0.baseAddress, $0.count, &result, utf8proc_option_t(options))
        }
        defer { free(result) }
        guard count >= 0 else { throw LibraryFault() }
        return Bytes(UnsafeBufferPointer(start: result, count: count))
    }
}
