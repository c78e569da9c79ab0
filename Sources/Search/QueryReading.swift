import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy

/// Queries from what a user typed.
extension Query {
    public init(parsing text: String) throws(QueryFault) {
        let calendar = QueryCalendar(today: Clock.day(Clock.now), start: { Clock.start(year: $0, month: $1, day: $2) })
        self = try QueryParser.parse(text, calendar: calendar)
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

    /// Throws if it names a folder that is not there, which would only ever find nothing.
    public func requiringFolders(of maildir: Maildir) throws -> Query {
        for case .folder(let name) in terms { _ = try Folders(maildir).existing(name.text) }
        for case .account(let name) in terms where !maildir.accounts.contains(where: { $0.name == name }) {
            throw Failure(.noSuchFile, "there is no account '\(name)'", hint: "'mayfly account list' lists them")
        }
        return self
    }

    /// Throws unless there is such a folder.
    public init(folder typed: String, of maildir: Maildir) throws {
        self = .term(.folder(try Folders(maildir).existing(typed).name(in: maildir)))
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
