import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Search

extension Option {
    static let blocked = Option("blocked", "include the letters of blocked contacts")
    static let query = Option("query", .many("QUERY"), "only mail that matches, in notmuch's syntax")
    static let folder = Option("folder", .many("NAME"), "only mail in this folder; the top one is INBOX")
    fileprivate static let unread = Option("unread", "only unread mail")
    fileprivate static let from = Option("from", .one("CONTACT"), "only mail from this contact or address")
    fileprivate static let limit = Option("limit", .one("N"), "only the newest N")
    fileprivate static let sort = Option("sort", .one("ORDER"), "what newest goes by: arrival, or date")
    static let filters: [Option] = [.query, .folder, .unread, .from, .limit, .sort, .blocked]
}

/// The options that choose mail.
extension Invocation {
    /// What can be checked before the vault is opened.
    func selection(query operands: [String] = []) throws -> Selection {
        var selection = Selection()
        selection.limit = try arguments.count(.limit)
        selection.includesBlocked = arguments.has(.blocked)
        if let typed = arguments[.sort] {
            guard let order = Order(rawValue: typed) else { throw arguments.misuse("--sort takes arrival or date") }
            selection.order = order
        }
        let typed = operands.isEmpty ? [] : [QueryParser.text(of: operands.map(\.systemBytes.text))]
        selection.queries = try (typed + arguments.all(.query)).map(parse)
        if arguments.has(.unread) { selection.queries.append(.not(.term(.flag(Entry.seenFlag)))) }
        let folders = try arguments.all(.folder).map { try Query(folder: $0, of: try profile().maildir) }
        if !folders.isEmpty { selection.queries.append(.any(folders)) }
        return selection
    }

    /// The rest of it.
    func completing(_ selection: Selection, with vault: Vault) throws -> Selection {
        var complete = selection
        if let sender = arguments[.from] { complete.queries.append(try Query(from: sender, in: vault.addressBook)) }
        return complete
    }

    private func parse(_ typed: String) throws -> Query {
        let text = typed.systemBytes.text
        let query: Query
        do {
            query = try Query(parsing: text)
        } catch {
            point(at: error.offset, in: text)
            throw error.failure(in: text)
        }
        for case .words(let words) in query.terms where words.field == nil {
            guard let prefix = QueryPrefix.resembling(words.text), !words.text.hasPrefix(prefix.rawValue + ":") else {
                continue
            }
            console.tell("hint: '\(words.text)' is looked for as it stands; did you mean '\(prefix.rawValue):'?")
        }
        return try query.resolved(for: try profile())
    }

    private func point(at offset: Int, in query: String) {
        ThisProcess.useUnicodeWidths()
        let before = String(query.utf8.prefix(offset).text.safeLine.suffix(40))
        Console.say("  " + before + query.utf8.dropFirst(offset).text.prefix(28))
        Console.say("  " + String(repeating: " ", count: before.cellWidth) + "^")
    }
}
