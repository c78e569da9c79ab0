import Model
import Octets

/// A word or a phrase of a query, and what it means after each prefix.
struct QueryValue {
    fileprivate static let states: KeyValuePairs<String, Query> = [
        "unread": .not(.term(.flag("S"))), "read": .term(.flag("S")), "flagged": .term(.flag("F")),
        "replied": .term(.flag("R")), "draft": .term(.flag("D")),
        "attachment": .term(.words(Query.Words("", in: .attachment))),
    ]

    private let text: String
    private let isQuoted: Bool
    private let offset: Int
    private let calendar: QueryCalendar

    init(_ token: QueryToken, calendar: QueryCalendar) {
        (text, isQuoted) =
            switch token.kind {
            case .word(let word): (word, false)
            case .phrase(let phrase): (phrase, true)
            default: ("", false)
            }
        offset = token.offset
        self.calendar = calendar
    }

    func query(under prefix: QueryPrefix?) throws(QueryFault) -> Query {
        switch prefix {
        case nil: try plainWords()
        case .from: try words(in: .from)
        case .to: try words(in: .to)
        case .subject: try words(in: .subject)
        case .attachment: try words(in: .attachment)
        case .body: try words(in: .body)
        case .id, .mid: .term(.words(Query.Words("<\(text.filter { !"<>".contains($0) })>", in: .messageID)))
        case .folder: .term(.folder(FolderName(below: text)))
        case .account: .term(.account(text.lowercased()))
        case .date: try dates()
        case .thread: try thread()
        case .is: try state()
        case .tag: (try? state()) ?? .term(.tag(text))
        case .word: .term(.words(Query.Words(text, isWhole: true)))
        case .query: .term(.saved(text))
        case .status: try status()
        }
    }

    /// What notmuch would take for more than a word must not quietly find nothing.
    private func plainWords() throws(QueryFault) -> Query {
        let lacking = ["path:", "mimetype:", "lastmod:", "property:", "sexp:"].first(where: text.hasPrefix)
        let proximity = ["NEAR", "ADJ"].first { text == $0 || text.hasPrefix($0 + "/") }
        guard !isQuoted, let name = lacking ?? proximity else { return try words(in: nil) }
        throw fault("there is no '\(name)'", hint: "to look for these very letters, put them in quotes")
    }

    private func words(in field: Query.Field?) throws(QueryFault) -> Query {
        guard field == nil || text.count < 3 || !(text.hasPrefix("/") && text.hasSuffix("/")) else {
            throw fault("there are no regular expressions", hint: "any part of a word is found without one")
        }
        // Every word is a part of longer ones anyway.
        let stem = isQuoted ? text : String(text.dropLast(text.hasSuffix("*") ? 1 : 0).drop { $0 == "*" })
        return stem.isEmpty && field == nil ? .everything : .term(.words(Query.Words(stem, in: field)))
    }

    private func dates() throws(QueryFault) -> Query {
        guard let range = calendar.range(text) else {
            throw fault(
                "'\(text)' is no date", hint: "write it as 2025, 2025-03-31, 2024..2025, 7d.., monday.. or last_week")
        }
        guard !range.isEmpty else { throw fault("these dates end before they start", hint: "give the earlier first") }
        return .term(.date(range))
    }

    private func thread() throws(QueryFault) -> Query {
        guard let thread = ThreadID(text: text) else {
            throw fault("'\(text)' is no thread", hint: "give the 16 digits that 'mayfly list --json' shows")
        }
        return .term(.thread(thread))
    }

    private func state() throws(QueryFault) -> Query {
        guard let state = Self.states.first(where: { $0.key == text.lowercased() }) else {
            throw unknown(among: Self.states.map(\.key))
        }
        return state.value
    }

    private func status() throws(QueryFault) -> Query {
        if text.lowercased() == Status.textSigned { return .term(.textSigned) }
        guard let status = Status.allCases.first(where: { [$0.rawValue, $0.listed].contains(text.lowercased()) }) else {
            throw unknown(among: Status.allCases.map(\.rawValue))
        }
        return .term(.status(status))
    }

    private func unknown(among names: [String]) -> QueryFault {
        let guess = text.count < 40 ? text.lowercased().closest(among: names) : nil
        let hint = guess.map { "did you mean '\($0)'?" } ?? "use one of: \(names.joined(separator: ", "))"
        return fault("'\(text)' is not known", hint: hint)
    }

    private func fault(_ what: String, hint: String) -> QueryFault {
        QueryFault(offset: offset, what: what, hint: hint)
    }
}

extension Tags {
    private static let longestName = 200

    /// Returns false for a name that a query takes for something else.
    public static func isName(_ name: String) -> Bool {
        (1...longestName).contains(name.utf8.count) && name == name.safeLine
            && !QueryValue.states.contains { $0.key == name.lowercased() }
    }
}
