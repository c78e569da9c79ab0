import Model
import Support

@testable import Mail

/// A label means the same in a body, in an encoded word and in a file name.
@Suite struct CharsetTests {
    static let samples: [(label: String, hex: String, text: String)] = [
        ("iso-8859-1", "5a65649273208034", "Zed’s €4"), ("ISO_8859-1", "8034", "€4"), ("Latin-1", "8034", "€4"),
        ("us-ascii", "636166c3a9", "café"), ("x-nonsense", "636166c3a9", "café"),
        ("iso-8859-16", "e3bafea4", "ășț€"), ("cp949", "8c63", "똠"), ("big5", "8857", "Á"),
        ("utf-7", "2b4145412d", "@"),
        ("iso-8859-9", "80f0", "€ğ"), ("tis-620", "80a1", "€ก"),
        ("win-1251", "cff0e8", "При"), ("x-cp1250", "8a", "Š"), ("cp-850", "82", "é"), ("cp28592", "a3", "Ł"),
        ("x-mac-roman", "8e", "é"), ("iso-8859-8-i", "f9", "ש"), ("ks_c_5601-1987", "8c63", "똠"),
        ("gb2312", "e9468034", "镕€4"), ("Shift-JIS", "8740fbfc", "①髙"), ("x-euc-jp", "ada1fce2a4a2", "①髙あ"),
        ("big5", "a4a4a3e1", "中€"), ("ISO-2022-JP", "1b24422d217c6232301b284261", "①髙屋a"),
        ("cp50221", "1b2849311b2842b2", "ｱｲ"), ("iso-2022-jp", "1b2442292132301b2842", "\u{FFFD}屋"),
    ]

    @Test(arguments: samples) func aLabelIsReadAsItWasMeant(label: String, hex: String, text: String) throws {
        let bytes = try #require(Bytes(hex: hex))
        #expect(try BodyText(Part(text: bytes, charset: label)).string() == text)
        let escaped = bytes.map { "=" + [$0].hex }.joined()
        for word in ["=?\(label)?B?\(Base64.encode(bytes))?=", "=?\(label)*en?q?\(escaped)?="] {
            #expect(EncodedWords.decode("Re: \(word) x".bytes) == "Re: \(text) x")
            #expect(try fileName("name=\"\(word)\"".bytes) == text)
        }
    }

    @Test func aCharacterMayBeCutBetweenWords() {
        #expect(EncodedWords.decode("=?sjis?B?hw==?= =?sjis?B?QA==?= =?koi8-r?q?=F0?=".bytes) == "①П")
        #expect(EncodedWords.decode("=?koi8-r?q?=F?= =?koi8-r?q?0=D2?=".bytes) == "Пр")
    }

    @Test func parametersGoByTheSameLabels() throws {
        #expect(try fileName("name*=iso-8859-1''%80%204.pdf".bytes) == "€ 4.pdf")
        #expect(try fileName("name*0*=shift_jis'ja'%87%40; name*1*=.pdf".bytes) == "①.pdf")
        #expect(try fileName("name=\"".bytes + [0x80] + "4.pdf\"".bytes) == "€4.pdf")
    }

    func fileName(_ parameter: Bytes) throws -> String? {
        try Message(Blob("Content-Type: application/pdf; ".bytes + parameter + "\n\nx".bytes)).structure().fileName
    }

    @Test func bareBytesInAFieldAreReadByGMime() {
        #expect(EncodedWords.decode("caf".bytes + [0xE9]) == "café")
        #expect(EncodedWords.decode("café =?utf-8?q?a?=".bytes) == "café a")
    }

    @Test func aBodyThatIsNotWhatItsLabelSaysIsNotGuessedAt() throws {
        #expect(try BodyText(Part(text: "caf".bytes + [0xE9])).string() == "caf\u{FFFD}")
        #expect(try BodyText(Part(text: "café".bytes, charset: "iso-8859-1")).string() == "cafÃ©")
    }

    @Test func aLongWordConvertsWhole() {
        let word = "=?koi8-r?q?" + String(repeating: "=9A=F0", count: 3000) + "?="
        #expect(EncodedWords.decode(word.bytes) == String(repeating: "\u{A0}П", count: 3000))
    }
}
