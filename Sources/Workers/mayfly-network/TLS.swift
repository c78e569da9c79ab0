import CTLS
import Glibc
import Octets
import Platform
import WorkerProtocol

/// A connection whose server has proved its name. It lasts as long as the process.
struct TLS {
    private let socket: Socket
    private let tls: OpaquePointer

    init(over socket: Socket, host: String, authorityFile: String?) throws {
        self.socket = socket
        guard let context = SSL_CTX_new(TLS_client_method()), mf_require_tls_1_2(context) == 1 else {
            throw Self.fault(.noTLS)
        }
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nil)
        if let authorityFile {
            // The file may hold the server's own certificate, as that of a bridge does.
            guard SSL_CTX_load_verify_file(context, authorityFile) == 1,
                X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), UInt(X509_V_FLAG_PARTIAL_CHAIN)) == 1
            else { throw NetworkReply(.untrusted, "\(authorityFile) holds no certificate in PEM") }
        } else {
            guard SSL_CTX_set_default_verify_paths(context) == 1 else { throw Self.fault(.untrusted) }
        }
        let isAddress = host.allSatisfy { $0.isNumber || $0 == "." }
        guard let tls = SSL_new(context), SSL_set_fd(tls, socket.descriptor) == 1, SSL_set1_host(tls, host) == 1,
            isAddress || mf_name_server(tls, host) == 1
        else { throw Self.fault(.noTLS) }
        self.tls = tls
        guard SSL_connect(tls) == 1 else {
            let verdict = SSL_get_verify_result(tls)
            throw verdict == X509_V_OK
                ? Self.fault(.noTLS) : NetworkReply(.untrusted, String(cString: X509_verify_cert_error_string(verdict)))
        }
        // A read must return after each record, or a session ticket would have a read wait for data, while mayfly waits
        // to send.
        mf_return_after_each_record(tls)
    }

    private static func fault(_ outcome: NetworkReply.Outcome) -> NetworkReply {
        guard let reason = ERR_reason_error_string(ERR_get_error()) else { return NetworkReply(outcome, "it hung up") }
        return NetworkReply(outcome, String(cString: reason))
    }

    /// Relays bytes until either side hangs up.
    func relay(to channel: Channel) throws {
        // A record holds no more, so none is left half read.
        var record = Bytes(zeros: 16 << 10)
        while true {
            var ends = [socket.descriptor, STDIN_FILENO].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
            guard poll(&ends, 2, -1) >= 0 || errno == EINTR else { return }
            if ends[0].revents != 0 {
                let count = SSL_read(tls, &record, Int32(record.count))
                guard count > 0 || SSL_get_error(tls, count) == SSL_ERROR_WANT_READ else { return }
                if count > 0 { try channel.send(Bytes(record[..<Int(count)])) }
            } else if ends[1].revents != 0 {
                let bytes = try channel.receive(limit: 1 << 20)
                guard SSL_write(tls, bytes, Int32(bytes.count)) == bytes.count else { return }
            }
        }
    }
}
