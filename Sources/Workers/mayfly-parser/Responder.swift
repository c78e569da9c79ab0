import Charsets
import Octets
import WorkerProtocol

/// Gives each request to the library that can answer it.
final class Responder {
    init() { GMime.start() }

    func answer(_ message: Bytes) throws -> Bytes {
        func answer<Input, Answer>(_: Request<Input, Answer>, by work: (Input) throws -> Answer) throws -> Bytes {
            try work(try Input(wireBytes: message.dropFirst())).wireBytes
        }
        guard let kind = message.first.flatMap(RequestKind.init) else { throw MalformedWire() }
        return switch kind {
        case .parts: try answer(Requests.parts, by: MIMEParser.parts)
        case .decodedText: try answer(Requests.decodedText, by: FieldParser.text)
        case .date: try answer(Requests.date, by: FieldParser.date)
        case .autocryptKey: try answer(Requests.autocryptKey, by: FieldParser.autocryptKey)
        case .asciiDomain: try answer(Requests.asciiDomain, by: FieldParser.asciiDomain)
        case .conversion: try answer(Requests.conversion) { Converter.convert($0.bytes, from: $0.name)?.text }
        case .uudecoded: try answer(Requests.uudecoded, by: MIMEParser.uudecoded)
        case .page: try answer(Requests.page, by: HTMLParser.page)
        case .foldedText: try answer(Requests.foldedText, by: CaseFolding.folded)
        case .encodedField: try answer(Requests.encodedField, by: MIMEWriter.field)
        case .textPart: try answer(Requests.textPart, by: MIMEWriter.textPart)
        case .attachmentHeader: try answer(Requests.attachmentHeader, by: MIMEWriter.attachmentHeader)
        case .qrCode: try answer(Requests.qrCode, by: QRDrawing.picture)
        case .calendar, .winmail, .smime, .invitation: throw MalformedWire()
        }
    }
}
