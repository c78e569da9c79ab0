import Octets
import WorkerProtocol

/// Gives a request to the library that can answer it.
enum FormatResponder {
    static func answer(_ message: Bytes) throws -> Bytes {
        func answer<Input, Answer>(_: Request<Input, Answer>, by work: (Input) throws -> Answer) throws -> Bytes {
            try work(try Input(wireBytes: message.dropFirst())).wireBytes
        }
        return switch message.first.flatMap(RequestKind.init) {
        case .calendar: try answer(Requests.calendar, by: CalendarReader.entries)
        case .invitation: try answer(Requests.invitation, by: CalendarReader.invitation)
        case .winmail: try answer(Requests.winmail, by: WinmailReader.contents)
        case .smime: try answer(Requests.smime, by: SMIMEReader.contents)
        default: throw MalformedWire()
        }
    }
}
