import Octets
import Read

/// The links of a message, each in full, to read or open.
struct LinkMenu {
    private static let indent = 5

    let ui: TerminalUI
    let reading: Reading

    func run() throws {
        let links = try reading.mail.links()
        guard !links.isEmpty else { return ui.tell("it has no links") }
        var linkOfRow: [String] = []
        let menu = Menu(ui, title: links.count.counting("link"), hints: "q:Back  Enter:Open") { width in
            let rows = links.enumerated().flatMap { number, link in
                link.wrapped(to: max(width - Self.indent, 1)).enumerated().map { line, text in
                    (link: link, text: (line == 0 ? " \(number + 1)" : "").fitted(to: Self.indent) + text)
                }
            }
            linkOfRow = rows.map(\.link)
            return rows.map { Row($0.text) }
        }
        try menu.run { key, row in
            guard key == .enter else { return .unknown }
            try ui.runOpener { try reading.open(link: linkOfRow[row]) }
            return .handled
        }
    }
}
