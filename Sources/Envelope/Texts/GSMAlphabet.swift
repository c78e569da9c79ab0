import Octets

/// The GSM 7-bit default alphabet and its extension table (3GPP TS 23.038).
enum GSMAlphabet {
    static let escape: UInt8 = 0x1B
    static let space: UInt8 = 0x20

    static let basic: [Character] = [
        "@£$¥èéùìòÇ\nØø\rÅå", "Δ_ΦΓΛΩΠΨΣΘΞ\u{1B}ÆæßÉ", " !\"#¤%&'()*+,-./", "0123456789:;<=>?",
        "¡ABCDEFGHIJKLMNO", "PQRSTUVWXYZÄÖÑÜ§", "¿abcdefghijklmno", "pqrstuvwxyzäöñüà",
    ].flatMap { $0 }

    private static let extended: [UInt8: Character] = [
        0x0A: "\u{0C}", 0x14: "^", 0x28: "{", 0x29: "}", 0x2F: "\\", 0x3C: "[", 0x3D: "~", 0x3E: "]", 0x40: "|",
        0x65: "€",
    ]

    /// One or two septets for each character. Characters compare canonically, so a decomposed "é" is found too.
    static func septets(_ text: String) throws -> Bytes {
        try text.flatMap { character -> Bytes in
            if character == "\r\n" { return [0x0D, 0x0A] }
            if let code = basic.firstIndex(of: character), code != escape { return [UInt8(code)] }
            if let code = extended.first(where: { $0.value == character })?.key { return [escape, code] }
            throw TextFault.outsideAlphabet(character)
        }
    }

    static func text(_ septets: Bytes) -> String {
        var text = ""
        var isEscaped = false
        for code in septets {
            if code != escape { text.append(isEscaped ? extended[code] ?? basic[Int(code)] : basic[Int(code)]) }
            isEscaped = code == escape
        }
        return text
    }
}

/// Why a text or a pairing line is refused.
public enum TextFault: Error, Equatable, Sendable {
    case outsideAlphabet(Character)
    case tooLong(septets: Int)
    case wrongLength(Int)
    case damaged
    case notPaired
    case notAPairingLine
    /// The line was not signed by this contact for us.
    case foreignPairingLine
    case pairingLineSeenBefore
}
