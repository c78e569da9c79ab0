import Octets

/// RFC 3492, in the one direction that checking a domain needs.
enum Punycode {
    private static let base = 36
    private static let thresholds = 1...26
    /// Far past any code point in a label, and far below overflow.
    private static let largest = 1 << 32

    /// Nil unless it is a label in lower case, without its prefix.
    static func decode(_ label: Chunk) -> String? {
        let hyphen = label.lastIndex(of: UInt8(ascii: "-"))
        var scalars = label[..<(hyphen ?? label.startIndex)].map(Unicode.Scalar.init)
        var digits = label[(hyphen.map { $0 + 1 } ?? label.startIndex)...]
        var code = 0x80
        var position = 0
        var bias = 72
        while !digits.isEmpty {
            guard let delta = takeNumber(from: &digits, bias: bias) else { return nil }
            let places = scalars.count + 1
            bias = adaptedBias(delta: delta, places: places, isFirst: position == 0)
            code += (position + delta) / places
            position = (position + delta) % places
            guard let scalar = Unicode.Scalar(UInt32(clamping: code)) else { return nil }
            scalars.insert(scalar, at: position)
            position += 1
        }
        return String(String.UnicodeScalarView(scalars))
    }

    private static func takeNumber(from digits: inout Chunk, bias: Int) -> Int? {
        var number = 0
        var weight = 1
        var step = base
        while weight < largest, let digit = digits.popFirst().flatMap(value) {
            number += digit * weight
            let threshold = min(max(step - bias, thresholds.lowerBound), thresholds.upperBound)
            if digit < threshold { return number }
            weight *= base - threshold
            step += base
        }
        return nil
    }

    private static func value(ofDigit digit: UInt8) -> Int? {
        switch digit {
        case UInt8(ascii: "a")...UInt8(ascii: "z"): Int(digit - UInt8(ascii: "a"))
        case UInt8(ascii: "0")...UInt8(ascii: "9"): Int(digit - UInt8(ascii: "0")) + 26
        default: nil
        }
    }

    /// Section 6.1, with the constants of section 5.
    private static func adaptedBias(delta: Int, places: Int, isFirst: Bool) -> Int {
        var scaled = delta / (isFirst ? 700 : 2)
        scaled += scaled / places
        var bias = 0
        while scaled > (base - 1) * thresholds.upperBound / 2 {
            scaled /= base - 1
            bias += base
        }
        return bias + base * scaled / (scaled + 38)
    }
}
