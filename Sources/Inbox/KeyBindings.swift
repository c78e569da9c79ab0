import Octets

/// The keys that the settings give to actions. Each stands for the action's usual key.
struct KeyBindings {
    static let actions: KeyValuePairs<String, Key> = [
        "down": .down, "up": .up, "page-down": .pageDown, "page-up": .pageUp, "first": .home, "last": .end,
        "read": .enter,
        "next-unread": .tab, "next": .character("J"), "previous": .character("K"), "folder": .character("c"),
        "folders": .character("y"), "search": .character("/"), "limit": .character("l"), "threads": .character("o"),
        "write": .character("m"), "reply": .character("r"), "reply-all": .character("g"), "reply-list": .character("L"),
        "forward": .character("f"), "drafts": .character("R"), "invitation": .character("I"), "fetch": .character("G"),
        "save": .character("s"), "archive": .character("A"), "trash": .character("d"), "trash-thread": .control("d"),
        "shred": .character("D"), "flag": .character("F"), "unread": .character("N"), "undo": .character("u"),
        "tag": .character("t"), "edit-tags": .character("+"), "pipe": .character("|"), "quit": .character("q"),
    ]
    private static let names: [String: Key] = [
        "space": .character(" "), "tab": .tab, "enter": .enter, "backspace": .backspace, "delete": .delete,
        "left": .left,
        "right": .right,
    ]

    private var meanings: [Key: Key] = [:]
    /// Lines for the help.
    private(set) var lines: [String] = []

    init() {}

    /// - Parameter complain: told of each action or key that is none.
    init(_ settings: [String: [String]], complain: (String) -> Void) {
        for (action, typed) in settings.sorted(by: { $0.key < $1.key }) {
            guard let usual = Self.actions.first(where: { $0.key == action })?.value else {
                let guess = action.closest(among: Self.actions.map(\.key)).map { "; did you mean key.\($0)?" } ?? ""
                complain("key.\(action) in the settings is no action\(guess)")
                continue
            }
            for name in typed {
                if let key = Self.key(named: name) {
                    meanings[key] = usual
                } else {
                    complain("'\(name)' in key.\(action) is no key; write one letter, ^X or space")
                }
            }
            lines.append(" \(typed.joined(separator: " ").fitted(to: 7)) \(action), from your settings")
        }
    }

    func meaning(of key: Key) -> Key { meanings[key] ?? key }

    private static func key(named name: String) -> Key? {
        guard let last = name.last else { return nil }
        if name.count == 1 { return .character(last) }
        guard name.count == 2, name.hasPrefix("^"), last.isLetter, let code = last.asciiValue else {
            return names[name.lowercased()]
        }
        return Key(character: UInt32(code & 0x1F))
    }
}
