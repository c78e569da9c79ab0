import Octets

/// A page of rows to choose from, or only to read.
final class Menu {
    enum Response { case done, handled, unknown }

    /// Stands in the message line while there is no message.
    var prompt = ""
    var hasCursor = true
    var cursor = Cursor()

    private let ui: TerminalUI
    private let hints: String
    private let title: String
    private let rows: (_ width: Int) -> [Row]
    private var laidOut: (width: Int, rows: [Row]) = (0, [])

    init(_ ui: TerminalUI, title: String, hints: String, rows: @escaping (_ width: Int) -> [Row]) {
        self.ui = ui
        self.title = title
        self.hints = hints
        self.rows = rows
    }

    /// Lines that wrap, with no cursor.
    convenience init(_ ui: TerminalUI, title: String, hints: String, text: [String]) {
        self.init(ui, title: title, hints: hints) { width in
            text.flatMap { $0.safeLine.wrapped(to: width) }.map { Row($0) }
        }
        hasCursor = false
    }

    /// Runs until q, Esc or `respond` ends it.
    /// - Parameter respond: given a key that does not move, and the row that the cursor is on.
    func run(_ respond: (Key, Int) throws -> Response = { _, _ in .unknown }) throws {
        try ui.showing { [unowned self] in
            draw(message: $0)
        } during: {
            while true {
                let key = try ui.key()
                if key == .character("q") || key == .cancel { return }
                if key == .tick || cursor.move(by: key, count: stops, page: page) { continue }
                var response = Response.handled
                try ui.attempt { response = try respond(key, cursor.index) }
                if response == .done { return }
                if response == .unknown { ui.tell("\(key.name) does nothing here; q goes back") }
            }
        }
    }

    private var page: Int { ui.screen.bodyHeight }
    /// With no cursor, its place is that of the top row.
    private var stops: Int { hasCursor ? laidOut.rows.count : max(laidOut.rows.count - page + 1, 1) }

    private func draw(message: String) {
        let width = ui.screen.width
        if laidOut.width != width { laidOut = (width, rows(width)) }
        cursor.place(at: cursor.index, count: stops, page: page)
        let top = hasCursor ? cursor.top : cursor.index
        let body = laidOut.rows.indices.dropFirst(top).prefix(page).map { index in
            hasCursor && index == cursor.index
                ? Row(laidOut.rows[index].text.fitted(to: width), .bar) : laidOut.rows[index]
        }
        let more = top + page < laidOut.rows.count ? "  (more below)" : ""
        ui.screen.draw(hints: hints, body: body, status: title + more, message: message.isEmpty ? prompt : message)
    }
}
