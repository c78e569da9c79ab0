import Octets

/// The one thing that mayfly asks of a network worker. After a connection is made, the channel carries its bytes.
public enum NetworkRequest: Wire, Equatable, Sendable {
    public enum Start: UInt8, Sendable { case tls, imapSTARTTLS, smtpSTARTTLS }
    public enum Record: UInt8, Sendable {
        case mx = 15
        case srv = 33
    }

    case connect(host: String, port: UInt16, Start, authorityFile: String?)
    case lookUp(name: String, Record)

    public static let largest: Int = 8192

    public func write(to bytes: inout Bytes) {
        switch self {
        case .connect(let host, let port, let start, let authorityFile):
            bytes += [start.rawValue] + port.bigEndianBytes
            bytes.append(string: host)
            bytes.append(field: authorityFile?.systemBytes ?? [])
        case .lookUp(let name, let record):
            bytes += [record.rawValue]
            bytes.append(string: name)
        }
    }

    public init(from reader: inout ByteReader) throws {
        let kind: UInt8 = try reader.number()
        if let record = Record(rawValue: kind) {
            self = .lookUp(name: try reader.string(), record)
            return
        }
        guard let start = Start(rawValue: kind) else { throw MalformedWire() }
        let (port, host, file) = (try reader.number(UInt16.self), try reader.string(), try reader.field())
        self = .connect(host: host, port: port, start, authorityFile: file.isEmpty ? nil : String(systemBytes: file))
    }
}

/// The worker's one answer.
public struct NetworkReply: Wire, Error, Sendable {
    public enum Outcome: UInt8, Sendable { case done, unreachable, noTLS, untrusted }

    public let outcome: Outcome
    /// Why it failed, or a line of "PRIORITY PORT HOST" for each record.
    public let text: String

    public init(_ outcome: Outcome, _ text: String = "") { (self.outcome, self.text) = (outcome, text) }

    public func write(to bytes: inout Bytes) {
        bytes.append(outcome.rawValue)
        text.write(to: &bytes)
    }

    public init(from reader: inout ByteReader) throws { self.init(try reader.choice(), try reader.value()) }
}
