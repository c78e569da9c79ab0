import Octets

/// Whoever runs the command. Workflows speak through this and never print.
public protocol Person: AnyObject, Sendable {
    /// Whether someone is at a terminal.
    var isPresent: Bool { get }
    /// May be called from any thread.
    func tell(_ note: String)
    /// False if they decline, or are not there to ask and have not agreed beforehand.
    func agrees(_ question: String) throws -> Bool
}

extension Person {
    public func mustAgree(_ question: String) throws {
        guard try !agrees(question) else { return }
        let hint = isPresent ? "answer y to go ahead" : "run it on a terminal, or add --yes"
        throw Failure(.usage, "not confirmed, so nothing was changed: \(question)", hint: hint)
    }
}

/// For delivery, which must be silent.
final class Nobody: Person {
    let isPresent = false
    func tell(_ note: String) {}
    func agrees(_ question: String) -> Bool { false }
}
