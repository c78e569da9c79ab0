import Model
import Octets
import Platform
internal import WorkerProtocol

/// A verified TLS connection, which a confined worker makes and holds.
final class Tunnel: ByteSource, ByteSink {
    private static let tlsPorts: Set<UInt16> = [465, 993]
    private static let startTLSPorts: Set<UInt16> = [25, 143, 587]

    let server: Server
    /// Whether the server has greeted before TLS, and so will not again.
    let isGreeted: Bool
    private let worker: Worker
    /// How long the server may be silent.
    var patienceSeconds: Int

    /// On an unusual port it tries both ways into TLS. Neither says a word of ours in the clear.
    convenience init(to server: Server, _ role: Server.Role, of account: ProviderAccount) throws {
        try self.init(to: server, role, authorityFile: account.authorityFile, seconds: account.timeoutSeconds)
    }

    /// - Parameter role: nil for a protocol that has no STARTTLS.
    init(to server: Server, _ role: Server.Role?, authorityFile: String?, seconds: Int) throws {
        self.server = server
        patienceSeconds = seconds
        func connect(_ start: NetworkRequest.Start) throws -> (Worker, NetworkReply) {
            let request = NetworkRequest.connect(
                host: server.host, port: server.port, start, authorityFile: authorityFile)
            return try Self.ask(request, reading: authorityFile, seconds: seconds)
        }
        let startTLS: NetworkRequest.Start = role == .imap ? .imapSTARTTLS : .smtpSTARTTLS
        var start = role != nil && Self.startTLSPorts.contains(server.port) ? startTLS : .tls
        var (worker, reply) = try connect(start)
        if reply.outcome == .noTLS, start == .tls, role != nil, !Self.tlsPorts.contains(server.port) {
            start = startTLS
            (worker, reply) = try connect(start)
        }
        self.worker = worker
        isGreeted = start != .tls
        let (name, reason) = (server.spelling, reply.text.prefix(300))
        switch reply.outcome {
        case .done: break
        case .unreachable:
            throw Failure(.offline, "cannot reach \(name): \(reason)", hint: "check the network and the server's name")
        case .noTLS:
            throw Failure(
                .offline, "\(name) does not speak TLS: \(reason)",
                hint: "check the port; mayfly never logs in without TLS")
        case .untrusted:
            throw Failure(
                .notSetUp, "the certificate of \(name) is not trusted: \(reason)",
                hint: "check the server's name and your clock; for a bridge with its own certificate, give --ca-file")
        }
    }

    static func ask(_ request: NetworkRequest, reading file: String? = nil, seconds: Int) throws -> (
        Worker, NetworkReply
    ) {
        let worker = try Worker(.network, within: .network(reading: file.map { [$0] } ?? []))
        worker.channel.deadline = Clock.uptimeMilliseconds + seconds * 1000
        do {
            try worker.channel.send(request.wireBytes)
            return (worker, try NetworkReply(wireBytes: try worker.channel.receive(limit: streamChunkSize)[...]))
        } catch Channel.Fault.overdue {
            return (worker, NetworkReply(.unreachable, "no answer in \(seconds.counting("second"))"))
        } catch {
            throw HelperProgram.network.unusable("has failed")
        }
    }

    /// The result is never nil: no protocol here ends by hanging up.
    func next() throws -> Chunk? { try patiently { try worker.channel.receive(limit: streamChunkSize)[...] } }

    /// Returns all that the server says before it hangs up, or nil if that takes too long or is too much.
    func readToEnd(limit: Int) -> Bytes? {
        worker.channel.deadline = Clock.uptimeMilliseconds + patienceSeconds * 1000
        var all = Bytes()
        while all.count <= limit {
            do { all += try worker.channel.receive(limit: streamChunkSize) } catch {
                return error as? Channel.Fault == .closed ? all : nil
            }
        }
        return nil
    }

    func write(_ chunk: Chunk) throws {
        for start in stride(from: chunk.startIndex, to: chunk.endIndex, by: streamChunkSize) {
            try patiently { try worker.channel.send(Bytes(chunk[start...].prefix(streamChunkSize))) }
        }
    }

    func isReadable(withinMilliseconds timeout: Int) -> Bool { worker.channel.isReadable(withinMilliseconds: timeout) }

    private func patiently<Result>(_ work: () throws -> Result) throws -> Result {
        worker.channel.deadline = Clock.uptimeMilliseconds + patienceSeconds * 1000
        do { return try work() } catch let fault as Channel.Fault {
            let what = fault == .overdue ? "has been silent for \(patienceSeconds.counting("second"))" : "has hung up"
            throw Failure(.offline, "\(server.spelling) \(what)", hint: "try again later")
        }
    }
}
