import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// Queries from what a user typed.
extension Query {
    public init(parsing text: String) throws(QueryFault) {
        let calendar = QueryCalendar(
            today: Clock.format(Clock.now, "%Y-%m-%d-%w"), now: Clock.now,
            start: { Clock.start(year: $0, month: $1, day: $2) })
        self = try QueryParser.parse(text, calendar: calendar)
    }

    /// Parses it for a caller who has no room to point at a mistake.
    public init(typed text: String) throws {
        do { try self.init(parsing: text) } catch { throw error.failure(in: text) }
    }

    /// A contact, or an address that is no contact's.
    public init(from typed: String, in addressBook: AddressBook) throws {
        do {
            self = .term(.sender(Sender(try addressBook.contact(named: typed))))
        } catch let failure as Failure where failure.kind == .noRecipientKey {
            let entries = AddressEntry.typed(typed.bytes)
            guard entries.count == 1, let mailbox = entries[0].mailbox else { throw failure }
            self = .term(.sender(Sender(address: mailbox.address.lowercased())))
        }
    }

    /// Looks up what only this user's settings and folders can tell. Throws if it names something that is not there,
    /// which would only ever find nothing.
    public func resolved(for profile: UserProfile, within outer: [String] = []) throws -> Query {
        let maildir = profile.maildir
        return try replacingTerms { term in
            switch term {
            case .folder(let name): return try Query(folder: name.text, of: maildir)
            case .account(let name) where !maildir.accounts.contains { $0.name == name }:
                throw Failure(.noSuchFile, "there is no account '\(name)'", hint: "'mayfly account list' lists them")
            case .saved(let name):
                guard let saved = profile.settings.savedSearches.first(where: { $0.name == name }),
                    !outer.contains(name)
                else {
                    let fault = outer.contains(name) ? "names itself" : "is not in the settings"
                    throw Failure(
                        .notSetUp, "the saved search '\(name)' \(fault)", hint: "write 'search.NAME = QUERY' there")
                }
                return try Query(typed: saved.query).resolved(for: profile, within: outer + [name])
            case .words(let words):
                let encoded = words.text.contains(".") ? Address.withASCIIDomain(words.text) : nil
                return encoded.map {
                    .any([.term(term), .term(.words(Words($0, in: words.field, isWhole: words.isWhole)))])
                } ?? .term(term)
            default: return .term(term)
            }
        }
    }

    /// Throws unless there is such a folder. A name that ends in "/**" takes in the folders below it.
    public init(folder typed: String, of maildir: Maildir) throws {
        let folders = try Folders(maildir)
        let top = FolderName(below: String(typed.dropLast(2))).steps
        let names = folders.all.map { $0.name(in: maildir) }.filter {
            typed.hasSuffix("/**") && $0.steps.starts(with: top)
        }
        self =
            names.isEmpty
            ? .term(.folder(try folders.existing(typed).name(in: maildir))) : .any(names.map { .term(.folder($0)) })
    }
}

extension QueryFault {
    /// Returns the fault as a failure on one line.
    public func failure(in query: String) -> Failure {
        let rest = query.utf8.dropFirst(offset).prefix(40).text
        let place = rest.isEmpty ? "at its end" : "at '\(rest)'"
        return Failure(.usage, "cannot read the query \(place): \(what)", hint: hint)
    }
}
