import Read

/// One row of the screen. Its text is safe to show.
struct Row {
    /// Colours are the terminal's numbers, and -1 for its default.
    struct Look: Equatable {
        var foreground = -1
        var background = -1
        var isBold = false
        var isReversed = false

        static let plain = Look()
        static let bold = Look(isBold: true)
        static let bar = Look(isReversed: true)

        init(foreground: Int = -1, isBold: Bool = false, isReversed: Bool = false) {
            (self.foreground, self.isBold, self.isReversed) = (foreground, isBold, isReversed)
        }

        init(_ style: Rendering.Line.Style) {
            self.init(foreground: style.color ?? -1, isBold: style != .text && style != .remark)
        }
    }

    var spans: [(text: String, look: Look)]
    var isPicture = false

    init(spans: [(text: String, look: Look)], isPicture: Bool = false) {
        self.spans = spans
        self.isPicture = isPicture
    }

    init(_ text: String = "", _ look: Look = .plain) { spans = [(text, look)] }

    var text: String { spans.map(\.text).joined() }
}

extension Rendering.Line.Style {
    /// One of the eight ANSI colours. Mail's own text has none, so it cannot look like ours.
    public var color: Int? {
        switch self {
        case .good: 2
        case .doubtful: 3
        case .bad: 1
        case .remark: 6
        case .header, .text: nil
        }
    }
}
