import Crypto
import Octets
import Platform

/// A text that is known to fit one SMS.
public struct PlainText {
    public static let capacity: Int = 144

    private let septets: Bytes

    /// The places that it takes; an extension character takes two.
    public var length: Int { septets.count }

    public init(_ text: String) throws {
        septets = try GSMAlphabet.septets(text)
        guard length <= Self.capacity else { throw TextFault.tooLong(septets: length) }
    }

    fileprivate var packed: Bytes {
        let padded = septets + Bytes(repeating: GSMAlphabet.space, count: Self.capacity - length)
        return convert(padded, from: 128, to: 256, count: SealedText.bodySize) ?? []
    }
}

/// A text as it travels: 160 characters.
public struct SealedText {
    public static let length: Int = 160
    static let bodySize = 126
    private static let tagSize = 12

    /// The basic table, less the characters that phones and gateways alter.
    private static let digits = GSMAlphabet.basic.indices
        .filter { ![0x00, 0x09, 0x0A, 0x0D, 0x11, 0x1B, 0x20, 0x24].contains($0) }.map { GSMAlphabet.basic[$0] }

    private let tag: Bytes
    private let body: Bytes

    init(_ text: PlainText, key: Secret) throws {
        tag = try Self.tag(text.packed, key: key).reveal(0..<Self.tagSize)
        body = try Self.crypt(text.packed, key: key, tag: tag)
    }

    /// Ignores white space, and the invisible marks that pasting adds.
    public init(pasted: String) throws {
        let marks: [Unicode.Scalar] = ["\u{200B}", "\u{200E}", "\u{200F}", "\u{FEFF}"]
        let kept = pasted.unicodeScalars.filter { !$0.properties.isWhitespace && !marks.contains($0) }
        let characters = String(String.UnicodeScalarView(kept))
        guard characters.count == Self.length else { throw TextFault.wrongLength(characters.count) }
        let values = characters.compactMap { Self.digits.firstIndex(of: $0).map { UInt8($0) } }
        guard values.count == Self.length,
            let bytes = convert(values, from: Self.digits.count, to: 256, count: Self.tagSize + Self.bodySize)
        else { throw TextFault.damaged }
        (tag, body) = (Bytes(bytes[..<Self.tagSize]), Bytes(bytes[Self.tagSize...]))
    }

    public var characters: String {
        String(
            (convert(tag + body, from: 256, to: Self.digits.count, count: Self.length) ?? []).map {
                Self.digits[Int($0)]
            })
    }

    /// The text without its padding, or nil if this is not its key.
    func open(key: Secret) throws -> String? {
        let packed = try Self.crypt(body, key: key, tag: tag)
        guard try Self.tag(packed, key: key).matches(tag),
            var septets = convert(packed, from: 256, to: 128, count: PlainText.capacity)
        else { return nil }
        while septets.last == GSMAlphabet.space { septets.removeLast() }
        return GSMAlphabet.text(septets)
    }

    private static func tag(_ packed: Bytes, key: Secret) throws -> Secret {
        try hmac(try hmac(key, "tag".bytes), packed).slice(0..<tagSize)
    }

    private static func crypt(_ bytes: Bytes, key: Secret, tag: Bytes) throws -> Bytes {
        try aesCTR(bytes, key: try hmac(key, "key".bytes), iv: tag + Bytes(zeros: 4))
    }
}

/// A number, highest digit first, as `count` digits of another base; nil if it does not fit.
private func convert(_ digits: Bytes, from source: Int, to target: Int, count: Int) -> Bytes? {
    var result = Bytes(zeros: count)
    for digit in digits {
        var carry = Int(digit)
        for index in result.indices.reversed() {
            carry += Int(result[index]) * source
            result[index] = UInt8(carry % target)
            carry /= target
        }
        if carry != 0 { return nil }
    }
    return result
}
