import Octets
import WorkerProtocol

/// A QR code, with the light margin that scanners need.
public struct QRCode {
    /// `rows` is true for a dark module.
    private let rows: [[Bool]]
    public let png: Bytes

    public init(_ text: String) throws {
        let picture = try Parser().make("a QR code", Requests.qrCode, text)
        guard let picture else {
            throw Failure(
                .badInput, "\(text.utf8.count) bytes are too many for a QR code", hint: "pass the key on as a file")
        }
        rows = picture.rows.map { row in row.map { $0 != 0 } }
        png = picture.png
    }

    public var width: Int { rows.count }

    /// Two modules to a character, drawn for light text on a dark background.
    public var lines: [String] {
        rows.batches(of: 2).map { pair in
            let lower = pair.count > 1 ? pair[1] : pair[0].map { _ in true }
            return String(zip(pair[0], lower).map(Self.character))
        }
    }

    private static func character(isUpperDark: Bool, isLowerDark: Bool) -> Character {
        switch (isUpperDark, isLowerDark) {
        case (true, true): " "
        case (true, false): "▄"
        case (false, true): "▀"
        case (false, false): "█"
        }
    }
}
