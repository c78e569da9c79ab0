import Octets
import Platform

/// A picture as rows of coloured blocks, made by chafa.
enum Picture {
    /// These are the only formats that refer to nothing outside themselves; SVG can.
    private static let signatures: [Bytes] = [[0x89] + "PNG".bytes, [0xFF, 0xD8, 0xFF], "GIF8".bytes, "RIFF".bytes]

    /// Returns an empty result if chafa is missing or cannot show it. `path` is in a view.
    static func rows(at path: String, width: Int, height: Int, colors: Int) -> [Row] {
        guard let start = try? File(reading: path).next(), signatures.contains(where: start.starts(with:)) else {
            return []
        }
        let palette = colors >= 256 ? "240" : colors >= 8 ? "8" : "none"
        let arguments = [
            "chafa", "--format=symbols", "--symbols=block+space", "--animate=off", "--colors=\(palette)",
            "--size=\(width)x\(height)",
        ]
        guard let output = try? Subprocess.convert(path, by: arguments, seconds: 5) else { return [] }
        return output.text.lines.map(row).filter { !$0.text.isEmpty }
    }

    /// Keeps the colours of chafa's escape sequences, and passes none of them on.
    static func row(_ line: String) -> Row {
        var look = Row.Look()
        var spans: [(text: String, look: Row.Look)] = []
        for (index, piece) in line.split(separator: "\u{1B}", omittingEmptySubsequences: false).enumerated() {
            var text = piece
            if index > 0 {
                let parameters = piece.dropFirst().prefix { !$0.isLetter }
                text = piece.dropFirst(parameters.count + 2)
                if piece.dropFirst(parameters.count + 1).first == "m" {
                    apply(parameters.split(separator: ";").compactMap { Int($0) }, to: &look)
                }
            }
            if !text.isEmpty { spans.append((text.safeLine, look)) }
        }
        return Row(spans: spans, isPicture: true)
    }

    private static func apply(_ codes: [Int], to look: inout Row.Look) {
        var codes = codes[...]
        while let code = codes.popFirst() {
            switch code {
            case 0: look = .plain
            case 7: look.isReversed = true
            case 30...37: look.foreground = code - 30
            case 40...47: look.background = code - 40
            case 38, 48:
                let color = codes.dropFirst().first.map { $0 & 0xFF } ?? -1
                if code == 38 { look.foreground = color } else { look.background = color }
                codes = codes.dropFirst(2)
            default: continue
            }
        }
    }
}
