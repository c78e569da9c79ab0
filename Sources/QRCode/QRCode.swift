internal import CQREncode
import Octets

/// A QR code, with the light margin that scanners need.
public struct QRCode {
    private static let margin = 4
    private static let pixelsPerModule = 8

    /// True for a dark module.
    private let rows: [[Bool]]

    public init(_ text: String) throws {
        guard let code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L) else {
            throw Failure(
                .badInput, "\(text.utf8.count) bytes are too many for a QR code", hint: "pass the key on as a file")
        }
        defer { QRcode_free(code) }
        let inside = 0..<Int(code.pointee.width)
        let all = -Self.margin..<inside.count + Self.margin
        rows = all.map { y in
            all.map { x in inside ~= x && inside ~= y && code.pointee.data[y * inside.count + x] & 1 == 1 }
        }
    }

    public var width: Int { rows.count }

    /// Two modules to a character, drawn for light text on a dark background.
    public var lines: [String] {
        rows.batches(of: 2).map { pair in
            let lower = pair.count > 1 ? pair[1] : pair[0].map { _ in true }
            return String(zip(pair[0], lower).map { $0 ? ($1 ? " " : "▄") : ($1 ? "▀" : "█") })
        }
    }

    /// One bit to a pixel, so that each module is one byte of a row; and not compressed.
    public var png: Bytes {
        let side = UInt32(width * Self.pixelsPerModule).bigEndianBytes
        let pixels = rows.flatMap { row in
            repeatElement([0] + row.map { $0 ? 0 : 0xFF as UInt8 }, count: Self.pixelsPerModule).joined()
        }
        let blocks = pixels.batches(of: 0xFFFF)
        var stream: Bytes = [0x78, 0x01]
        for (index, block) in blocks.enumerated() {
            let length = Bytes(UInt16(block.count).bigEndianBytes.reversed())
            stream += [index == blocks.count - 1 ? 1 : 0] + length + length.map(~) + block
        }
        var (low, high): (UInt32, UInt32) = (1, 0)
        for byte in pixels {
            low = (low + UInt32(byte)) % 65521
            high = (high + low) % 65521
        }
        stream += (high << 16 | low).bigEndianBytes
        let chunks = [
            Self.chunk("IHDR", side + side + [1, 0, 0, 0, 0]), Self.chunk("IDAT", stream), Self.chunk("IEND", []),
        ]
        return [0x89] + "PNG\r\n\u{1A}\n".bytes + chunks.joined()
    }

    private static func chunk(_ type: String, _ data: Bytes) -> Bytes {
        var crc = UInt32.max
        for byte in type.bytes + data {
            crc ^= UInt32(byte)
            for _ in 0..<8 { crc = crc & 1 == 0 ? crc >> 1 : crc >> 1 ^ 0xEDB8_8320 }
        }
        return UInt32(data.count).bigEndianBytes + type.bytes + data + (~crc).bigEndianBytes
    }
}
