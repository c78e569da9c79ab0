import Platform
import Workflows

/// One message on the screen.
public final class Pager {
    /// Each costs a run of chafa whenever the width changes.
    private static let maximumPictures = 8

    private let desk: Desk
    private let reading: Reading
    private let rendering: Rendering
    private var veil: Veil?
    private var rows: [Row] = []
    private var laidOutFor = 0
    private var top = 0

    /// Shows a message until the person closes it. False if it was closed because they were idle.
    public static func show(_ reading: Reading, on terminal: Terminal, veil: Veil.Grain?, idleSeconds: Int) throws
        -> Bool
    {
        try Screen.run(on: terminal) { screen in
            let desk = Desk(screen, idleSeconds: idleSeconds)
            desk.isLocked = { reading.isViewWiped }
            do {
                _ = try Pager(desk, reading, veil: veil).run(hints: "", closingOn: "")
                return true
            } catch is Desk.Idle {
                return false
            }
        }
    }

    init(_ desk: Desk, _ reading: Reading, veil: Veil.Grain?) throws {
        self.desk = desk
        self.reading = reading
        self.veil = veil.map(Veil.init)
        rendering = try reading.render(width: desk.screen.width)
        _ = try reading.filledView()
    }

    /// Returns the one of `commands` that closed it, or nil for a plain close.
    func run(hints: String, closingOn commands: String) throws -> Character? {
        try desk.showing { [unowned self] in
            draw(hints: hints, message: $0)
        } during: {
            while true {
                switch try desk.key() {
                case .character("q"), .character("i"), .cancel: return nil
                case .character(let key) where commands.contains(key): return key
                case .character("?"): try desk.show(Help.pager, title: "Help")
                case .character("v") where veil == nil:
                    try desk.attempt { try AttachmentMenu(desk, reading, rendering.attachments).run() }
                case .character("V"): veil = veil == nil ? Veil(.line) : nil
                case .character("w"): veil?.changeGrain()
                case let key: scroll(key)
                }
            }
        }
    }

    private func scroll(_ key: Key) {
        let page = desk.screen.bodyHeight
        let step: Int
        switch key {
        case .down, .enter, .character("j"): step = 1
        case .up, .backspace, .character("k"): step = -1
        case .pageDown, .character(" "): step = page
        case .pageUp, .character("-"), .character("b"): step = -page
        case .home, .character("="): step = -rows.count
        case .end, .character("*"), .character("G"): step = rows.count
        default: return
        }
        if veil == nil { top += step }
        veil?.step(forward: step > 0, in: rows)
    }

    private func draw(hints: String, message: String) {
        let (screen, page) = (desk.screen, desk.screen.bodyHeight)
        if laidOutFor != screen.width { layOut() }
        if let veil { top = min(max(top, veil.position + 2 - page), veil.position) }
        top = max(min(top, rows.count - page), 0)
        let body = rows.indices.dropFirst(top).prefix(page).map { veil?.reveal($0, in: rows) ?? rows[$0] }
        let read = veil.map { $0.position + 1 } ?? min(top + page, rows.count)
        let keys =
            veil == nil
            ? "q:Close  Space:Next  v:Attachments  \(hints)?:Help" : "q:Close  Space:Next  b:Back  w:Word/line  ?:Help"
        // The verdict stays in sight, outside the area that the message writes to.
        let verdict = Rendering.describe(reading.mail.status, reading.mail.primary).safeLine
        screen.draw(
            hints: keys, body: body,
            status: verdict.fitted(to: screen.width - 5) + " \(read * 100 / max(rows.count, 1))%", message: message)
    }

    private func layOut() {
        let screen = desk.screen
        laidOutFor = screen.width
        let pictures = rendering.attachments.filter { $0.mediaType.hasPrefix("image/") }.prefix(Self.maximumPictures)
        rows = rendering.lines.enumerated().flatMap { index, line in
            let path = pictures.first { $0.line == index }.flatMap { try? reading.path(of: $0) }
            let picture = path.map {
                Picture.rows(at: $0, width: screen.width, height: screen.bodyHeight - 1, colors: screen.colors)
            }
            return line.rows(width: screen.width).map { Row($0.text, Row.Look($0.style)) } + (picture ?? [])
        }
    }
}
