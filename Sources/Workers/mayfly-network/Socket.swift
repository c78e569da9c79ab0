import Glibc
import Octets
import WorkerProtocol

/// A TCP connection. It lasts as long as the process.
struct Socket {
    /// Then the next address gets its turn, as when IPv6 leads nowhere.
    private static let secondsToConnect = 5
    /// mayfly has its own time limit. This one ends a worker that is left behind.
    private static let secondsOfSilence = 600
    /// All that a server may say before TLS.
    private static let longestLine = 4096
    private static let mostLines = 100

    let descriptor: Int32

    init(host: String, port: UInt16) throws {
        var wanted = addrinfo()
        wanted.ai_socktype = Int32(SOCK_STREAM.rawValue)
        var found: UnsafeMutablePointer<addrinfo>?
        let result = getaddrinfo(host, String(port), &wanted, &found)
        guard result == 0, let found else { throw NetworkReply(.unreachable, String(cString: gai_strerror(result))) }
        defer { freeaddrinfo(found) }
        var fault: Int32 = 0
        for address in sequence(first: found.pointee, next: { $0.ai_next?.pointee }) {
            let descriptor = socket(address.ai_family, address.ai_socktype, address.ai_protocol)
            if descriptor >= 0, Self.limit(descriptor, seconds: Self.secondsToConnect),
                connect(descriptor, address.ai_addr, address.ai_addrlen) == 0,
                Self.limit(descriptor, seconds: Self.secondsOfSilence)
            {
                // A command is written in pieces, and must not wait for each to be acknowledged.
                var isOn: Int32 = 1
                if setsockopt(descriptor, Int32(IPPROTO_TCP), TCP_NODELAY, &isOn, 4) == 0 {
                    self.descriptor = descriptor
                    return
                }
            }
            fault = errno == EINPROGRESS ? ETIMEDOUT : errno
            if descriptor >= 0 { close(descriptor) }
        }
        throw NetworkReply(.unreachable, String(cString: strerror(fault)))
    }

    private static func limit(_ descriptor: Int32, seconds: Int) -> Bool {
        var time = timeval(tv_sec: seconds, tv_usec: 0)
        return [SO_SNDTIMEO, SO_RCVTIMEO].allSatisfy {
            setsockopt(descriptor, SOL_SOCKET, $0, &time, socklen_t(MemoryLayout<timeval>.size)) == 0
        }
    }

    /// Says the little that comes before TLS. Nothing of it is believed afterwards.
    func prepareForTLS(_ start: NetworkRequest.Start) throws {
        let endsReply = { (line: String) in line.utf8.dropFirst(3).first != UInt8(ascii: "-") }
        switch start {
        case .tls: break
        case .imapSTARTTLS:
            try expect("* OK") { _ in true }
            try say("a STARTTLS")
            try expect("a OK") { !$0.hasPrefix("*") }
        case .smtpSTARTTLS:
            try expect("220", endingWith: endsReply)
            try say("EHLO [127.0.0.1]")
            try expect("250", endingWith: endsReply)
            try say("STARTTLS")
            try expect("220", endingWith: endsReply)
        }
    }

    private func say(_ line: String) throws {
        let bytes = "\(line)\r\n".bytes
        guard write(descriptor, bytes, bytes.count) == bytes.count else {
            throw NetworkReply(.unreachable, "it hung up")
        }
    }

    private func expect(_ start: String, endingWith isLast: (String) -> Bool) throws {
        var line = try readLine()
        for _ in 0..<Self.mostLines where !isLast(line) { line = try readLine() }
        guard line.chunk.starts(caseless: start.lowercased()) else {
            throw NetworkReply(.noTLS, "it said: \(line.prefix(200))")
        }
    }

    /// A byte at a time, so that whatever was slipped in after the line breaks the handshake.
    private func readLine() throws -> String {
        var line = Bytes()
        var byte: UInt8 = 0
        while byte != ASCII.lineFeed, line.count < Self.longestLine {
            guard read(descriptor, &byte, 1) == 1 else { throw NetworkReply(.unreachable, "it hung up") }
            line.append(byte)
        }
        return line[...].trimmed.text
    }
}
