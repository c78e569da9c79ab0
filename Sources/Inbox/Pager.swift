import Mailstore
import Octets
import Platform
import Read

/// One message on the screen.
public final class Pager {
    /// Each costs a run of chafa whenever the width changes.
    private static let maximumPictures = 8

    private let ui: TerminalUI
    private let reading: Reading
    private let rendering: Rendering
    private let segments: PagedText
    private var segment = 0
    private var lines: [Rendering.Line]
    private var veil: Veil?
    private var rows: [Row] = []
    /// For each of `lines`, the index of its first row.
    private var firstRows: [Int] = []
    private var laidOutFor = 0
    private var top = 0
    private var drawn: DrawnLines
    private var needle: Needle?
    /// The line of this segment in which it was last found.
    private var foundLine: Int?

    /// Shows a message until the user closes it. False if it was closed because they were idle.
    public static func show(_ reading: Reading, on terminal: Terminal, veil: Veil.Grain?, idleSeconds: Int) throws
        -> Bool
    {
        try Screen.run(on: terminal) { screen in
            let ui = TerminalUI(screen, idleSeconds: idleSeconds)
            ui.isLocked = { reading.isViewWiped }
            do {
                _ = try Pager(ui, reading, veil: veil).run(hints: "", closingOn: [])
                return true
            } catch is TerminalUI.Idle {
                return false
            }
        }
    }

    init(_ ui: TerminalUI, _ reading: Reading, veil: Veil.Grain?) throws {
        self.ui = ui
        self.reading = reading
        self.veil = veil.map(Veil.init)
        rendering = try reading.render(width: ui.screen.width)
        segments = try reading.pagedText()
        lines = try segments.lines(on: 0)
        drawn = DrawnLines(segments: segments.count)
    }

    /// Returns the one of `commands` that closed it, or nil for a plain close.
    func run(hints: String, closingOn commands: [Key]) throws -> Key? {
        try ui.showing { [unowned self] in
            draw(hints: hints, message: $0)
        } during: {
            while true {
                let key = ui.bindings.meaning(of: try ui.key())
                if [.character("q"), .character("i"), .cancel].contains(key) { return nil }
                if commands.contains(key) { return key }
                try ui.attempt { try handle(key) }
            }
        }
    }

    /// Keeps the message in sight while the inbox asks about it.
    func behindQuestions(_ body: () throws -> Void) rethrows {
        try ui.showing({ [unowned self] in draw(hints: "", message: $0) }, during: body)
    }

    private func handle(_ key: Key) throws {
        switch key {
        case .character("?"): try ui.show(Help.pager, title: "Help")
        case .character("V"): veil = veil == nil ? Veil(.line) : nil
        case .character("w") where veil != nil: veil?.changeGrain()
        case _ where veil != nil: try scroll(key)
        case .character("v"): try AttachmentMenu(ui, reading, rendering.attachments).run()
        case .character("h"): try ui.show(reading.mail.headerLines, title: verdict, by: key)
        case .character("U"), .control("b"): try LinkMenu(ui: ui, reading: reading).run()
        case .character("/"):
            guard let text = try ui.ask("Find: ") else { return }
            if !text.isEmpty { (needle, foundLine) = (Needle(text), nil) }
            try findNext()
        case .character("n"): try findNext()
        default: try scroll(key)
        }
    }

    /// Goes on from the top after the end.
    private func findNext() throws {
        guard let needle else { return ui.tell("/ says what to find") }
        let start = foundLine.map { $0 + 1 } ?? firstRows.lastIndex { $0 <= top } ?? 0
        for step in 0...segments.count {
            let next = (segment + step) % segments.count
            let searched = try next == segment ? lines : segments.lines(on: next)
            let hits = searched.indices.dropFirst(step == 0 ? start : 0).lazy.compactMap { line in
                needle.offset(in: searched[line].text).map { (line, $0) }
            }
            guard let (line, offset) = hits.first else { continue }
            if step > 0, next <= segment { ui.tell("found again from the top") }
            try turn(to: next, atEnd: false)
            top = firstRows[line] + String(searched[line].text.prefix(offset)).wrapped(to: ui.screen.width).count - 1
            foundLine = line
            return
        }
        ui.tell("'\(needle.text)' is not in it")
    }

    private var verdict: String { Rendering.describe(reading.mail.status, reading.mail.primary).safeLine }

    private func scroll(_ key: Key) throws {
        let page = ui.screen.bodyHeight
        if key != .tick { foundLine = nil }
        switch key {
        case .down, .enter, .character("j"): try move(by: 1)
        case .up, .backspace, .character("k"): try move(by: -1)
        case .pageDown, .character(" "): try move(by: page)
        case .pageUp, .character("-"), .character("b"): try move(by: -page)
        case .home, .character("="): try veil == nil ? turn(to: 0, atEnd: false) : move(by: -1)
        case .end, .character("*"), .character("G"):
            try veil == nil ? turn(to: segments.count - 1, atEnd: true) : move(by: 1)
        case .tick: break
        default: ui.tellUnbound(key)
        }
    }

    private func move(by step: Int) throws {
        let isForward = step > 0
        let isAtEdge =
            veil.map { !$0.canStep(forward: isForward, in: rows) } ?? (isForward ? isAtEndOfSegment : top == 0)
        let next = segment + step.signum()
        if isAtEdge, (0..<segments.count).contains(next) { return try turn(to: next, atEnd: !isForward) }
        if veil == nil { top += step }
        veil?.step(forward: isForward, in: rows)
    }

    private func turn(to wanted: Int, atEnd: Bool) throws {
        if wanted != segment {
            lines = try segments.lines(on: wanted)
            segment = wanted
            layOut()
        }
        top = atEnd ? rows.count : 0
        veil?.start(at: atEnd ? rows.count - 1 : 0)
    }

    private var isAtEndOfSegment: Bool {
        veil.map { !$0.canStep(forward: true, in: rows) } ?? (top + ui.screen.bodyHeight >= rows.count)
    }

    private func draw(hints: String, message: String) {
        let (screen, page) = (ui.screen, ui.screen.bodyHeight)
        if laidOutFor != screen.width { layOutKeepingPlace() }
        if let veil { top = min(max(top, veil.position + 2 - page), veil.position) }
        top = max(min(top, rows.count - page), 0)
        let visible = rows.indices.dropFirst(top).prefix(page)
        let body = visible.map {
            veil?.reveal($0, in: rows) ?? needle?.highlighting(rows[$0]) ?? rows[$0]
        }
        let read = veil.map { $0.position + 1 } ?? min(top + page, rows.count)
        let percent = (segment * 100 + read * 100 / max(rows.count, 1)) / segments.count
        for row in visible where veil?.hasRevealed(row, in: rows) != false { drawn.note(row: row) }
        if drawn.isEverything { reading.shown.note(.text) }
        let keys =
            veil == nil
            ? "q:Close  \(hints)v:Attachments  U:Links  ?:Help" : "q:Close  Space:Next  b:Back  w:Word/line  ?:Help"
        // The verdict stays in sight, outside the area that the message writes to.
        screen.draw(
            hints: keys, body: body,
            status: verdict.fitted(to: screen.width - 5) + " \(percent)%", message: message)
    }

    /// Goes back to the start of the line being read, so that a new width never skips text.
    private func layOutKeepingPlace() {
        let place = veil?.position ?? top
        let line = firstRows.lastIndex { $0 <= place }
        layOut()
        top = line.map { firstRows[$0] } ?? 0
        veil?.start(at: top)
    }

    private func layOut() {
        let screen = ui.screen
        laidOutFor = screen.width
        var room = Self.maximumPictures
        let wrapped: [[Row]] = lines.map { line in
            let text = line.rows(width: screen.width).map { Row($0.text, Row.Look($0.style)) }
            guard let attachment = line.attachment.map({ rendering.attachments[$0] }),
                attachment.mediaType.hasPrefix("image/")
            else { return text }
            guard room > 0 else {
                return text + [Row("  not drawn: past the limit of \(Self.maximumPictures) pictures")]
            }
            room -= 1
            return text + picture(of: attachment)
        }
        drawn.layOut(segment: segment, as: wrapped)
        (rows, firstRows) = ([], [])
        for line in wrapped {
            firstRows.append(rows.count)
            rows += line
        }
    }

    private func picture(of attachment: Rendering.Attachment) -> [Row] {
        guard let path = try? reading.path(of: attachment) else { return [] }
        let screen = ui.screen
        let rows = Picture.rows(at: path, width: screen.width, height: screen.bodyHeight - 1, colors: screen.colors)
        if !rows.isEmpty, attachment.isStillPicture { reading.shown.note(attachment.item) }
        return rows
    }
}
