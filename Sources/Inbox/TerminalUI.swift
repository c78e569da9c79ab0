import Mailstore
import Octets
import Platform
import Send

/// The screen, with what every page of it shares: the message line, questions, and the watch for idleness and locking.
/// Other threads call only `tell`, which locks.
final class TerminalUI: UserInterface, @unchecked Sendable {
    /// Nobody has pressed a key for too long.
    struct Idle: Error {}

    let screen: Screen
    let isPresent = true
    var isLocked: () -> Bool = { false }
    /// Draws the current page, with the given text in the message line.
    var redraw: (String) -> Void = { _ in }
    /// What was typed at each prompt before.
    var answers: [String: [String]] = [:]
    var bindings = KeyBindings()

    private let lock = Lock()
    private var notes: [String] = []
    private var idleSeconds: Int
    private var lastKeyAt = Clock.now

    init(_ screen: Screen, idleSeconds: Int) {
        self.screen = screen
        self.idleSeconds = idleSeconds
    }

    func tell(_ note: String) { lock.holding { notes.append(note) } }

    /// What has been told since the last key.
    var pendingNotes: String { lock.holding { notes.suffix(3).joined(separator: "; ") } }

    func tellUnbound(_ key: Key) { tell("\(key.name) does nothing here; ? lists the keys") }

    func agrees(_ question: String) throws -> Bool { try answer(question, choices: "[y/N]", among: "yn") == "y" }

    func agreement(_ question: String) throws -> Agreement {
        Agreement(answer: try answer(question, choices: Agreement.choices, among: "yna").map(String.init))
    }

    func answer(_ question: String, choices: String, among letters: String) throws -> Character? {
        let prompt = "\(question.safeLine) \(choices)"
        guard prompt.cellWidth > screen.width else { return try choose(prompt, among: letters, default: "n") }
        // Nobody must agree to the part of a question that did not fit.
        return try showing { [screen] in
            let rows = question.safeLine.wrapped(to: screen.width).map { Row($0, .bold) }
            screen.draw(hints: "Esc:Cancel", body: [Row()] + rows, status: "mayfly asks", message: $0)
        } during: {
            try choose(choices, among: letters, default: "n")
        }
    }

    /// Draws, and waits a moment for a key. Throws when the page must close.
    func key(prompt: String? = nil) throws -> Key {
        redraw(prompt ?? pendingNotes)
        let key = try screen.key()
        if isLocked() {
            throw Failure(.locked, "the vault was locked; nothing was burned", hint: "run 'mayfly unlock'")
        }
        if ThisProcess.isAskedToEnd { throw Failure.cutOff }
        guard key == .tick else {
            lastKeyAt = Clock.now
            lock.holding { notes = [] }
            return key
        }
        if Clock.now - lastKeyAt >= idleSeconds { throw Idle() }
        return key
    }

    /// Returns nil if cancelled.
    func choose(_ question: String, among choices: String, default preset: Character) throws -> Character? {
        screen.discardTypeahead()
        return try screen.takingInterrupt {
            while true {
                switch try key(prompt: question) {
                case .enter: return preset
                case .cancel: return nil
                case .character(let typed):
                    if let choice = choices.first(where: { String($0) == typed.lowercased() }) { return choice }
                default: continue
                }
            }
        }
    }

    /// Runs a page with its own drawing, and then restores the one before.
    func showing<Result>(_ draw: @escaping (String) -> Void, during body: () throws -> Result) rethrows -> Result {
        let before = redraw
        redraw = draw
        defer { redraw = before }
        return try body()
    }

    /// Shows lines until they are closed.
    /// - Parameter opener: the key that shows them, and so closes them too.
    func show(_ lines: [String], title: String, by opener: Key = .character("?")) throws {
        let menu = Menu(self, title: title, hints: "q:Back  Space:Down  -:Up", text: lines)
        try menu.run { key, _ in key == opener ? .done : .unknown }
    }

    func choose(among choices: [String], about lines: [String]) throws -> String? {
        let hints = choices.map { "\($0.prefix(1)):\($0.prefix(1).uppercased())\($0.dropFirst())" }
        let menu = Menu(self, title: "Not sent yet", hints: hints.joined(separator: "  "), text: lines)
        menu.prompt = choices.asChoices
        var chosen: String?
        screen.discardTypeahead()
        try screen.takingInterrupt {
            try menu.run { key, _ in
                if case .character(let typed) = key { chosen = choices.first { $0.hasPrefix(typed.lowercased()) } }
                if key == .enter || key == .character("y") { chosen = choices.first }
                return chosen == nil ? .unknown : .done
            }
        }
        return chosen
    }

    /// Returns the row on which the user presses Enter, or nil if they go back.
    func pick(among rows: [Row], title: String, start: Int = 0) throws -> Int? {
        let menu = Menu(self, title: title, hints: "q:Back  Enter:Open") { _ in rows }
        menu.cursor.place(at: start, count: rows.count, page: screen.bodyHeight)
        var chosen: Int?
        try menu.run { key, row in
            chosen = key == .enter ? row : nil
            return chosen == nil ? .unknown : .done
        }
        return chosen
    }

    /// Shows nothing until a key is pressed, however long that takes.
    func blank() throws {
        let limit = idleSeconds
        idleSeconds = .max
        defer { idleSeconds = limit }
        try showing { [screen] _ in
            screen.draw([Row("mayfly is idle; press any key")])
        } during: {
            while try key() == .tick {}
        }
    }

    /// Runs another program on the terminal. Its time does not count as idle.
    func lendingTerminal<Result>(_ body: () throws -> Result) rethrows -> Result {
        defer { lastKeyAt = Clock.now }
        return try screen.suspended(body)
    }

    /// - Parameter open: returns the program's status.
    func runOpener(_ open: () throws -> Int32) throws {
        let status = try lendingTerminal(open)
        if status != 0 { tell("the program for it ended with status \(status); see the 'opener' setting") }
    }

    /// Does slow work, with progress. False if a key stopped it.
    /// - Parameter body: given a function to call with how much is done, which throws to stop it.
    func work(_ label: String, total: Int? = nil, _ body: (@escaping (Int) throws -> Void) throws -> Void) throws
        -> Bool
    {
        struct Stopped: Error {}
        let start = Clock.uptimeMilliseconds
        defer { lastKeyAt = Clock.now }
        do {
            try body { [self] done in
                // Quick work leaves the keys that were typed ahead alone.
                guard Clock.uptimeMilliseconds - start > 300 else { return }
                redraw("\(label): \(done)\(total.map { " of \($0)" } ?? ""); any key stops")
                guard try screen.key(waits: false) == .tick else { throw Stopped() }
            }
            return true
        } catch is Stopped {
            return false
        }
    }

    /// Puts a failure in the message line, so that one bad message or mistake never ends the program.
    func attempt(_ body: () throws -> Void) throws {
        do {
            try body()
        } catch let failure as Failure where failure.kind != .locked {
            // Other hints speak of the command line.
            let guess = failure.hint.hasPrefix("did you mean") ? "; \(failure.hint.prefix { $0 != "?" })?" : ""
            tell(failure.what + guess)
        }
    }
}
