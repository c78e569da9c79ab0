internal import CCurses
import Octets

enum Key: Hashable {
    case character(Character)
    /// A control key, with its letter in lower case.
    case control(Character)
    case up, down, left, right, pageUp, pageDown, home, end, enter, tab, backspace, delete, cancel, other
    /// Nothing was pressed for a moment, or the terminal has changed its size.
    case tick

    init(functionKey code: Int32) {
        let keys: [Int32: Key] = [
            KEY_UP: .up, KEY_DOWN: .down, KEY_LEFT: .left, KEY_RIGHT: .right, KEY_PPAGE: .pageUp, KEY_NPAGE: .pageDown,
            KEY_HOME: .home, KEY_END: .end, KEY_ENTER: .enter, KEY_BACKSPACE: .backspace, KEY_DC: .delete,
            KEY_RESIZE: .tick,
        ]
        self = keys[code] ?? .other
    }

    init(character code: UInt32) {
        let keys: [UInt32: Key] = [
            10: .enter, 13: .enter, 9: .tab, 8: .backspace, 127: .backspace, 3: .cancel, 7: .cancel, 27: .cancel,
        ]
        let isControl = (1...26).contains(code)
        let scalar = Unicode.Scalar(isControl ? code + 0x60 : code).flatMap { $0.isUnsafeToShow ? nil : Character($0) }
        self = keys[code] ?? scalar.map(isControl ? Key.control : Key.character) ?? .other
    }

    /// The key's name, for a message about it.
    var name: String {
        switch self {
        case .character(" "): "Space"
        case .character(let character): "'\(character)'"
        case .control(let letter): "Ctrl-\(letter.uppercased())"
        default: "that key"
        }
    }
}
