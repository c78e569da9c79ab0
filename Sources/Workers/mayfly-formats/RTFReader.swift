import Octets

/// The words of an RTF document, or the HTML that Outlook has wrapped in one (MS-OXRTFEX).
struct RTFReader {
    /// What a closing brace restores.
    private struct Group {
        /// It holds no text of the document.
        var isHidden = false
        /// It is there only for readers of RTF, and is no part of the HTML.
        var isOnlyRTF = false
        var isFontTable = false
        var font: Int?
        /// How many characters follow each \u, for readers that lack Unicode.
        var standInCount = 1
    }

    /// Word nests a few dozen deep. Deeper groups share one state.
    private static let deepest = 1000
    private static let hiddenGroups = Set(
        "fonttbl colortbl stylesheet info pict objdata fldinst listtable listoverridetable revtbl nonshppict".words)
    private static let characters = [
        "par": "\n", "line": "\n", "row": "\n", "sect": "\n", "page": "\n", "tab": "\t", "cell": "\t", "~": "\u{A0}",
        "_": "-", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“",
        "rdblquote": "”", "emspace": " ", "enspace": " ",
    ]
    /// There is a code page for each \fcharset.
    private static let codePages = [
        0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255,
        178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
    ]

    private(set) var isHTML = false
    private(set) var text = ""

    private var group = Group()
    private var outerGroups: [Group] = []
    private var excessDepth = 0
    private var usualCodePage = WindowsNames.westernCodePage
    private var usualFont: Int?
    private var fontCodePages: [Int: Int] = [:]
    private var units: [UInt16] = []
    /// Bytes that are decoded together, since a character may take two.
    private var pending: (bytes: Bytes, codePage: Int) = ([], 0)
    private var standInsLeft = 0
    private var followsStar = false

    init(_ document: Bytes) {
        for token in RTFTokens(document) {
            switch token {
            case .open: open()
            case .close: close()
            case _ where standInsLeft > 0: standInsLeft -= 1
            case .byte(let byte): add(byte)
            case .word(let name, let number): obey(name, number)
            }
        }
        flush()
        text = String(decoding: units, as: UTF16.self)
    }

    private var isShown: Bool { !group.isHidden && !(isHTML && group.isOnlyRTF) }

    private mutating func open() {
        standInsLeft = 0
        if outerGroups.count < Self.deepest { outerGroups.append(group) } else { excessDepth += 1 }
    }

    private mutating func close() {
        standInsLeft = 0
        if excessDepth > 0 { excessDepth -= 1 } else { group = outerGroups.popLast() ?? group }
    }

    private mutating func obey(_ name: String, _ number: Int?) {
        // A star marks a group that a reader may pass over.
        if followsStar, !(isHTML && name == "htmltag") { group.isHidden = true }
        followsStar = name == "*"
        if Self.hiddenGroups.contains(name) { group.isHidden = true }
        switch name {
        case "fromhtml": isHTML = true
        case "htmlrtf": group.isOnlyRTF = number != 0
        case "htmltag": group.isOnlyRTF = false
        case "fonttbl": group.isFontTable = true
        case "ansicpg": usualCodePage = number ?? usualCodePage
        case "deff": usualFont = number
        case "f": group.font = number
        case "plain": group.font = nil
        case "fcharset" where group.isFontTable:
            if let font = group.font { fontCodePages[font] = number.flatMap { Self.codePages[$0] } }
        case "uc": group.standInCount = number ?? 1
        case "u":
            add([UInt16(truncatingIfNeeded: number ?? 0xFFFD)])
            standInsLeft = group.standInCount
        default: if let character = Self.characters[name] { add(Array(character.utf16)) }
        }
    }

    private mutating func add(_ byte: UInt8) {
        guard isShown else { return }
        let codePage = (group.font ?? usualFont).flatMap { fontCodePages[$0] } ?? usualCodePage
        if codePage != pending.codePage { flush() }
        pending.codePage = codePage
        pending.bytes.append(byte)
    }

    private mutating func add(_ more: [UInt16]) {
        guard isShown else { return }
        flush()
        units += more
    }

    private mutating func flush() {
        units += WindowsNames.text(pending.bytes, codePage: pending.codePage).utf16
        pending.bytes = []
    }
}
