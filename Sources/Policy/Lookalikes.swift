import Octets

/// Reduces names and addresses to what a reader sees of them. It errs towards "alike", which costs only a remark.
public enum Lookalikes {
    /// Two texts look alike if they have a form in common. There are two because a capital and its small letter may
    /// resemble different Latin ones, as Greek's Ν and ν do.
    public static func forms(of text: String) -> Set<String> { [skeleton(text), skeleton(text.lowercased())] }

    public static func areAlike(_ first: String, _ second: String) -> Bool {
        !forms(of: first).isDisjoint(with: forms(of: second))
    }

    /// Whether something that looks like `part` is in `text`.
    static func text(_ text: String, holds part: String) -> Bool {
        let needles = forms(of: part).map(\.bytes)
        return forms(of: text).contains { form in
            needles.contains { form.chunk.find($0) != nil }
        }
    }

    private static func skeleton(_ text: String) -> String {
        var result = ""
        for character in text.unicodeScalars.map(plain).joined().lowercased() {
            switch character {
            case "i", "1", "|": result.append("l")
            case "0": result.append("o")
            case "m": result.append("rn")
            case "w": result.append("vv")
            default: result.append(character)
            }
        }
        return result
    }

    /// The ASCII that a character passes for, nothing if the eye passes over it, or else itself.
    private static func plain(_ scalar: Unicode.Scalar) -> String {
        if let latin = twins[scalar] { return latin }
        if isOverlooked(scalar) { return "" }
        if scalar.isASCII { return String(scalar) }
        return spelledInName(of: scalar) ?? String(scalar)
    }

    private static func isOverlooked(_ scalar: Unicode.Scalar) -> Bool {
        let properties = scalar.properties
        let blankBraille: Unicode.Scalar = "\u{2800}"
        if properties.isWhitespace || properties.isDefaultIgnorableCodePoint || scalar == blankBraille { return true }
        switch properties.generalCategory {
        case .control, .format, .nonspacingMark, .enclosingMark: return true
        case .dashPunctuation, .connectorPunctuation, .otherPunctuation: return true
        case .openPunctuation, .closePunctuation, .initialPunctuation, .finalPunctuation: return true
        default: return false
        }
    }

    /// Unicode names accented, wide, circled and mathematical letters after the plain one, as in "LATIN SMALL LETTER O
    /// WITH ACUTE", so they need no table.
    private static func spelledInName(of scalar: Unicode.Scalar) -> String? {
        if let value = scalar.properties.numericValue, scalar.properties.numericType == .decimal {
            return String(Int(value))
        }
        let words = (scalar.properties.name ?? "").words.prefix { $0 != "WITH" }
        guard let last = words.last, words.contains(where: latinStyles.contains) else { return nil }
        return last.count == 1 || words.contains("LIGATURE") ? last : nil
    }

    private static let latinStyles: Set<String> = [
        "LATIN", "MATHEMATICAL", "SCRIPT", "DOUBLE-STRUCK", "BLACK-LETTER", "MODIFIER",
    ]

    /// Letters of other scripts, and signs, under the ASCII that they pass for.
    private static let twins: [Unicode.Scalar: String] = {
        let table: [String: String] = [
            "a": "АаΑαάɑᎪ", "b": "ВвЬьΒβᏴ", "c": "СсϹϲⅭⅽᏟ", "d": "ԁⅮⅾᎠ", "e": "ЕеЁёΕεέᎬ", "f": "Ϝ", "g": "ԌցᏀ",
            "h": "НнҺһΗհᎻ", "i": "ІіЇїӀӏΙιίɩⅠⅰⅬⅼǀ", "j": "ЈјͿϳᎫ", "k": "КкΚκᏦ", "m": "МмΜⅯⅿᎷ", "n": "пΝηո",
            "o": "ОоΟοόσՕօ", "p": "РрΡρᏢ", "q": "Ԛԛզ", "r": "г", "s": "ЅѕՏᏚ", "ss": "ß", "t": "ТтΤτᎢ", "u": "υՍս",
            "v": "νѴѵⅤⅴ", "w": "ԜԝωᎳ", "x": "ХхΧχⅩⅹ", "y": "УуҮүΥγ", "z": "ΖᏃ", "@": "@＠﹫",
        ]
        let pairs = table.flatMap { latin, others in others.unicodeScalars.map { ($0, latin) } }
        return Dictionary(pairs) { first, _ in first }
    }()
}
