import Model
import Octets

/// Fetches the keys that a domain publishes for its addresses (draft-koch-openpgp-webkey-service).
public enum WebKeyDirectory {
    private static let seconds = 15
    private static let largestAnswer = 1 << 20
    private static let mostRedirects = 3

    /// Returns nil if the domain has no key for the mailbox.
    /// - Parameter hash: the SHA-1 of `mailbox` in lower case.
    public static func keys(of mailbox: String, hash: Bytes, at domain: String) throws -> Bytes? {
        let file = "hu/\(zBase32(hash))?l=\(mailbox.percentEncoded)"
        do {
            return try get("/.well-known/openpgpkey/\(domain)/\(file)", from: "openpgpkey.\(domain)")
        } catch is Failure {
            return try get("/.well-known/openpgpkey/\(file)", from: domain)
        }
    }

    /// HTTP/1.0 has no chunks, and its answer ends with the connection.
    private static func get(_ path: String, from host: String, redirects: Int = 0) throws -> Bytes? {
        let tunnel = try Tunnel(
            to: try Server(.imap, typed: host.contains(":") ? host : "\(host):443"), nil, authorityFile: nil,
            seconds: seconds)
        try tunnel.write("GET \(path) HTTP/1.0\r\nHost: \(host)\r\n\r\n")
        guard let answer = tunnel.readToEnd(limit: largestAnswer)?[...] else {
            throw Failure(
                .offline, "\(host) gave no answer of a sensible size in \(seconds) seconds",
                hint: "ask for the key by mail")
        }
        let statusLine = answer.line(at: 0)
        let rest = Bytes(answer[statusLine.endIndex...])
        let header = HeaderBlock(rest)
        let status = statusLine.text.words.dropFirst().first ?? ""
        if status == "200" { return Bytes(rest.dropFirst(header.bodyOffset)) }
        guard status.hasPrefix("3"), redirects < mostRedirects, let target = header.value("location"),
            target.allSatisfy({ (0x21..<0x7F).contains($0) })
        else { return nil }
        let link = target.first == UInt8(ascii: "/") ? "https://\(host)\(target.text)" : target.text
        guard link.hasPrefix("https://"), case let place = link.dropFirst("https://".count),
            let slash = place.firstIndex(of: "/")
        else { return nil }
        return try get(String(place[slash...]), from: String(place[..<slash]), redirects: redirects + 1)
    }

    private static func zBase32(_ bytes: Bytes) -> String {
        let digits = Array("ybndrfg8ejkmcpqxot1uwisza345h769")
        let bits = bytes.flatMap { byte in (0..<8).map { Int(byte) >> (7 - $0) & 1 } }
        return String(bits.batches(of: 5).map { digits[$0.reduce(0) { $0 << 1 | $1 }] })
    }
}
