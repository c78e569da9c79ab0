import Octets

/// Whoever runs the command. Workflows speak through this and never print.
public protocol UserInterface: AnyObject, Sendable {
    /// Whether someone is at a terminal.
    var isPresent: Bool { get }
    /// May be called from any thread.
    func tell(_ note: String)
    /// Returns false if they decline, or are not there to ask and have not agreed beforehand.
    func agrees(_ question: String) throws -> Bool
    /// Asks a question that may be answered for good.
    func agreement(_ question: String) throws -> Agreement
    /// Shows `lines`, and takes one of these words, of which Enter gives the first. Nil if nobody answers.
    func choose(among choices: [String], about lines: [String]) throws -> String?
    /// Returns nil if nobody answers.
    func askForPath(_ prompt: String) throws -> String?
    /// Runs another program that may use the terminal.
    func lendingTerminal<Result>(_ body: () throws -> Result) rethrows -> Result
}

extension UserInterface {
    public func choose(among choices: [String], about lines: [String]) throws -> String? { nil }
    public func agreement(_ question: String) throws -> Agreement { try agrees(question) ? .once : .refused }
    public func askForPath(_ prompt: String) throws -> String? { nil }
    public func lendingTerminal<Result>(_ body: () throws -> Result) rethrows -> Result { try body() }

    public func mustAgree(_ question: String) throws {
        guard try !agrees(question) else { return }
        let hint = isPresent ? "answer y to go ahead" : "run it on a terminal, or add --yes"
        throw Failure(.usage, "not confirmed, so nothing was changed: \(question)", hint: hint)
    }
}

public enum Agreement {
    case refused, once, always

    public static let choices: String = "(a: from now on) [y/N/a]"

    public init(answer: String?) {
        self = ["y": .once, "yes": .once, "a": .always, "always": .always][answer?.lowercased() ?? ""] ?? .refused
    }
}

/// This interface is for delivery, which must be silent.
public final class SilentInterface: UserInterface {
    public let isPresent = false
    public init() {}

    public func tell(_ note: String) {}
    public func agrees(_ question: String) -> Bool { false }
}

extension [String] {
    /// As in "send, edit or discard? [S/e/d]".
    public var asChoices: String {
        let letters = enumerated().map { $0 == 0 ? $1.prefix(1).uppercased() : String($1.prefix(1)) }
        return "\(dropLast().joined(separator: ", ")) or \(last ?? "")? [\(letters.joined(separator: "/"))]"
    }
}

extension UserInterface {
    public func tell(_ failures: [Failure]) {
        for failure in failures.distinct(by: \.what) { tell("\(failure.what); \(failure.hint)") }
    }
}
