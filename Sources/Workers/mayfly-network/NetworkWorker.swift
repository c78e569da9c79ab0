import Glibc
import Octets
import Platform
import WorkerProtocol

/// Makes one verified TLS connection and passes its bytes on, or looks up one name. It has no key and no mail file.
@main
enum NetworkWorker {
    static func main() {
        signal(SIGPIPE, SIG_IGN)
        guard let channel = try? Worker.begin() else { ThisProcess.exit(1) }
        do {
            try serve(
                try NetworkRequest(wireBytes: try channel.receive(limit: NetworkRequest.largest)[...]), on: channel)
        } catch let reply as NetworkReply {
            try? channel.send(reply.wireBytes)
        } catch {
            ThisProcess.exit(1)
        }
    }

    private static func serve(_ request: NetworkRequest, on channel: Channel) throws {
        switch request {
        case .lookUp(let name, let record):
            try channel.send(NetworkReply(.done, lookUp(name, record).joined(separator: "\n")).wireBytes)
        case .connect(let host, let port, let start, let authorityFile):
            let socket = try Socket(host: host, port: port)
            try socket.prepareForTLS(start)
            let tls = try TLS(over: socket, host: host, authorityFile: authorityFile)
            try channel.send(NetworkReply(.done).wireBytes)
            try tls.relay(to: channel)
        }
    }
}
