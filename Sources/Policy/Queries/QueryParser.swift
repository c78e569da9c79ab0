import Model
import Octets

/// Reads notmuch's syntax; see mayfly-search(7).
public struct QueryParser {
    /// These limits are far more than anyone types. Each bounds the work for one message, or the stack.
    private static let mostTokens = 1000
    private static let deepest = 32
    private static let operators: Set = ["and", "or", "not"]
    private static let exclusive: [QueryPrefix] = [.from, .id, .mid, .date, .folder, .account, .thread]

    private let calendar: QueryCalendar
    private let end: Int
    private var tokens: ArraySlice<QueryToken>
    /// The prefix of the brackets around, as in subject:(a or b).
    private var prefix: QueryPrefix?
    private var depth = 0

    public static func parse(_ text: String, calendar: QueryCalendar) throws(QueryFault) -> Query {
        let tokens = try QueryScanner.tokens(in: text)
        guard !tokens.isEmpty else { return .everything }
        guard tokens.count <= mostTokens else {
            let what = "it is past the limit of \(mostTokens) words"
            throw QueryFault(offset: tokens[mostTokens].offset, what: what, hint: "ask for less at once")
        }
        var parser = QueryParser(calendar: calendar, end: text.utf8.count, tokens: tokens[...])
        let query = try parser.alternatives()
        guard parser.tokens.isEmpty else { throw parser.fault("this bracket was never opened", hint: "take it out") }
        return query
    }

    /// Makes one query of a command's arguments. Arguments that hold no prefix, operator, star or phrase stand for themselves,
    /// brackets and blanks included.
    public static func text(of arguments: [String]) -> String {
        let quoted = { (text: Substring) in "\"\(text.replacing("\"", with: "\"\""))\"" }
        let isQuery =
            arguments.contains(where: holdsSyntax)
            && !(arguments.count == 1 && operators.contains(arguments[0].lowercased()))
        return arguments.map { argument in
            let isBare = !argument.contains { $0.isWhitespace || $0 == "\"" } || argument.contains { "()".contains($0) }
            guard isQuery, holdsSyntax(argument) || isBare else { return quoted(argument[...]) }
            // The shell has taken the quotes off date:"last week".
            let words = argument.split(separator: " ")
            let isOneDate =
                argument.hasPrefix("date:") && words.count == 2 && ["last", "this"].contains(where: words[0].hasSuffix)
            return isOneDate ? words.joined(separator: "_") : argument
        }.joined(separator: " ")
    }

    private static func holdsSyntax(_ argument: String) -> Bool {
        ((try? QueryScanner.tokens(in: argument)) ?? []).contains { token in
            switch token.kind {
            case .prefix, .phrase: true
            case .minus: argument.contains(" ")
            case .word(let word): operators.contains(word.lowercased()) || word.hasSuffix("*")
            case .opening, .closing: false
            }
        }
    }

    private mutating func alternatives() throws(QueryFault) -> Query {
        var queries = [try conjunction()]
        while take("or") { queries.append(try conjunction()) }
        return queries.count == 1 ? queries[0] : .any(queries)
    }

    private mutating func conjunction() throws(QueryFault) -> Query {
        var queries = try juxtaposed()
        while take("and") { queries += try juxtaposed() }
        return queries.count == 1 ? queries[0] : .all(queries)
    }

    /// As in notmuch, several of what a message has only one of, side by side, mean any of them.
    private mutating func juxtaposed() throws(QueryFault) -> [Query] {
        var queries: [Query] = []
        var alternatives: [QueryPrefix: [Query]] = [:]
        repeat {
            let kind = tokens.first?.kind
            let query = try operand()
            if case .prefix(let own) = kind, Self.exclusive.contains(own) {
                alternatives[own == .mid ? .id : own, default: []].append(query)
            } else {
                queries.append(query)
            }
        } while startsOperand
        return queries + Self.exclusive.compactMap { alternatives[$0] }.flatMap { $0.count > 1 ? [.any($0)] : $0 }
    }

    private var startsOperand: Bool {
        tokens.first.map { $0.kind != .closing } == true && !isAt("and") && !isAt("or")
    }

    private mutating func operand() throws(QueryFault) -> Query {
        depth += 1
        defer { depth -= 1 }
        guard depth <= Self.deepest else {
            throw fault("it is past the limit of \(Self.deepest) levels", hint: "use fewer brackets")
        }
        if take("not") { return .not(try operand()) }
        guard !isAt("xor") else { throw fault("there is no 'xor'", hint: "use and, or and not") }
        guard startsOperand, let token = tokens.popFirst() else {
            throw fault("a word is missing here", hint: "to look for 'and', 'or' or 'not' itself, put it in quotes")
        }
        switch token.kind {
        case .minus: return .not(try operand())
        case .opening, .closing: return try bracketed(from: token)
        case .prefix(let own): return try value(of: own)
        case .word, .phrase: return try QueryValue(token, calendar: calendar).query(under: prefix)
        }
    }

    private mutating func value(of own: QueryPrefix) throws(QueryFault) -> Query {
        let outer = prefix
        prefix = own
        defer { prefix = outer }
        // Right after a colon, "or" is a value like any other.
        guard let token = tokens.first, case .word = token.kind else { return try operand() }
        tokens.removeFirst()
        return try QueryValue(token, calendar: calendar).query(under: own)
    }

    private mutating func bracketed(from opening: QueryToken) throws(QueryFault) -> Query {
        let query = try alternatives()
        guard tokens.popFirst()?.kind == .closing else {
            throw QueryFault(offset: opening.offset, what: "this bracket is never closed", hint: "add a )")
        }
        return query
    }

    private func isAt(_ keyword: String) -> Bool {
        guard case .word(let word) = tokens.first?.kind else { return false }
        return word.lowercased() == keyword
    }

    private mutating func take(_ keyword: String) -> Bool {
        guard isAt(keyword) else { return false }
        tokens.removeFirst()
        return true
    }

    private func fault(_ what: String, hint: String) -> QueryFault {
        QueryFault(offset: tokens.first?.offset ?? end, what: what, hint: hint)
    }
}
