internal import CCurses
import Octets
import Platform

/// The terminal's alternate screen, through ncurses.
final class Screen {
    /// What a signal writes: plain, cleared, back to the main screen, cursor shown, keypad normal.
    private static let reset = "\u{1B}[0m\u{1B}[2J\u{1B}[?1049l\u{1B}[?25h\u{1B}[?1l\u{1B}>"
    private static let mostMessageRows = 4
    private static let tickMilliseconds: Int32 = 200

    private let terminal: Terminal
    /// Fills the screen, and follows its size.
    private let window: MFWindow
    /// How many colours may be used; 0 for none.
    let colors: Int
    /// Shown above the status bar, while a question has answers to offer.
    var suggestions: [Row] = []
    /// The column of the cursor in the last row, while text is being typed there.
    var caret: Int?
    private var takesInterrupt = false

    static func run<Result>(on terminal: Terminal, _ body: (Screen) throws -> Result) throws -> Result {
        try terminal.restoring(with: reset) {
            let screen = try Screen(terminal)
            defer { screen.leave() }
            return try body(screen)
        }
    }

    private init(_ terminal: Terminal) throws {
        ThisProcess.useUnicodeWidths()
        self.terminal = terminal
        let stream = { fdopen(terminal.file.descriptor, $0) }
        guard let output = stream("w"), let input = stream("r"),
            newterm(nil, output, input) ?? newterm("xterm", output, input) != nil,
            let window = newwin(0, 0, 0, 0)
        else {
            throw Failure(
                .programMissing, "ncurses does not know this terminal", hint: "set TERM, or set PAGER to less")
        }
        self.window = window
        // These fail only on a terminal that lacks the feature, which is then done without.
        cbreak()
        noecho()
        keypad(window, true)
        set_escdelay(25)
        curs_set(0)
        let hasColor =
            Environment["NO_COLOR"] == nil && has_colors() && start_color() == OK && use_default_colors() == OK
        colors = hasColor ? Int(tigetnum("colors")) : 0
    }

    /// Blank first, for terminals that have no alternate screen.
    private func leave() {
        draw([])
        endwin()
    }

    var width: Int { max(Int(getmaxx(window)), 1) }
    var height: Int { max(Int(getmaxy(window)), 1) }
    /// The rows between the top bar and the two at the bottom.
    var bodyHeight: Int { max(height - 3, 1) }

    func draw(_ rows: [Row]) {
        werase(window)
        for (y, row) in rows.prefix(height).enumerated() {
            wmove(window, Int32(y), 0)
            var room = width
            for (text, look) in row.spans where room > 0 {
                let isColored = colors > 0 && (look.foreground >= 0 || look.background >= 0)
                var pair = isColored ? max(alloc_pair(Int32(look.foreground), Int32(look.background)), 0) : 0
                wattr_set(window, (look.isBold ? MF_BOLD : 0) | (look.isReversed ? MF_REVERSE : 0), 0, &pair)
                waddstr(window, text.cellWidth > room ? text.fitted(to: room) : text)
                room -= text.cellWidth
            }
        }
        curs_set(caret == nil ? 0 : 1)
        if let caret { wmove(window, Int32(height - 1), Int32(caret)) }
        wrefresh(window)
    }

    /// The usual frame: key hints, the body, a status bar, and a line for messages and questions.
    func draw(hints: String, body: [Row], status: String, message: String) {
        let lines = caret == nil ? message.safeLine.wrapped(to: max(width - 1, 1)) : [message.safeLine]
        let footer =
            suggestions + [Row(status.fitted(to: width), .bar)]
            + lines.prefix(Self.mostMessageRows).map { Row($0, .bold) }
        let room = max(height - 1 - footer.count, 1)
        let padded = body.prefix(room) + repeatElement(Row(), count: max(room - body.count, 0))
        draw([Row(hints.fitted(to: width), .bar)] + padded + footer)
    }

    /// - Parameter waits: false returns `.tick` at once if no key is there.
    func key(waits: Bool = true) throws -> Key {
        wtimeout(window, waits ? Self.tickMilliseconds : 0)
        var code: wint_t = 0
        switch wget_wch(window, &code) {
        case ERR:
            guard terminal.file.isTerminal else {
                throw Failure(.tryAgain, "the terminal has gone", hint: "nothing was burned")
            }
            return .tick
        case KEY_CODE_YES: return Key(functionKey: Int32(code))
        default: return Key(character: code)
        }
    }

    /// Has Ctrl-C come as a key, so that it cancels a question and not the program.
    func takingInterrupt<Result>(_ body: () throws -> Result) rethrows -> Result {
        guard !takesInterrupt else { return try body() }
        takesInterrupt = true
        raw()
        defer {
            takesInterrupt = false
            noraw()
            cbreak()
        }
        return try body()
    }

    /// Keys typed before a question must not answer it.
    func discardTypeahead() { flushinp() }

    /// Gives the terminal to another program for a while.
    func suspended<Result>(_ body: () throws -> Result) rethrows -> Result {
        leave()
        defer { wrefresh(window) }
        return try body()
    }
}
