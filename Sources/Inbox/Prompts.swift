import Octets
import Platform

/// Questions that take a line of text.
extension TerminalUI {
    private static let mostSuggestions = 8

    /// Returns nil if cancelled.
    func ask(_ question: String, preset: String = "", completer: LineEditor.Completer = { _ in [] }) throws -> String? {
        try screen.takingInterrupt { try readLine(question, preset: preset, completer: completer) }
    }

    private func readLine(_ question: String, preset: String, completer: LineEditor.Completer) throws -> String? {
        var line = LineEditor(preset, history: answers[question, default: []])
        var remark = pendingNotes.safeLine.wrapped(to: screen.width).filter { !$0.isEmpty }.map { Row($0, .bold) }
        defer { (screen.caret, screen.suggestions) = (nil, []) }
        while true {
            let (text, column) = line.window(width: max(screen.width - question.cellWidth - 1, 1))
            screen.caret = question.cellWidth + column
            screen.suggestions = remark + suggestions(of: line)
            switch try key(prompt: question + text) {
            case .tick: continue
            case .cancel: return nil
            case .enter:
                let answer = line.text.trimmed
                if !answer.isEmpty { answers[question, default: []].append(answer) }
                return answer
            case let key:
                let problem = key == .tab ? "nothing completes that" : "\(key.name) does nothing here; Esc cancels"
                remark = try line.take(key, completer: completer) ? [] : [Row(problem, .bold)]
            }
        }
    }

    func askForPath(_ prompt: String) throws -> String? { try ask(prompt, completer: Self.paths) }

    static func paths(starting typed: String) -> [String] {
        let folder = String(typed.reversed().drop { $0 != "/" }.reversed())
        let start = typed.dropFirst(folder.count)
        let real = folder.isEmpty ? "./" : Environment.expand(folder)
        let names = ((try? Files.list(real)) ?? []).filter {
            $0.hasPrefix(start) && (!$0.hasPrefix(".") || !start.isEmpty)
        }
        return names.filter { $0 == $0.safeLine }.sorted().map { folder + $0 + (Files.isFolder(real + $0) ? "/" : "") }
    }

    private func suggestions(of line: LineEditor) -> [Row] {
        guard let (all, current) = line.completions else { return [] }
        let first = max(current + 1 - Self.mostSuggestions, 0)
        return all.indices.dropFirst(first).prefix(Self.mostSuggestions).map {
            Row(" \(all[$0].suffix(max(screen.width - 1, 1)))".fitted(to: screen.width), $0 == current ? .bar : .plain)
        }
    }
}
