import Model
import Octets
internal import WorkerProtocol

/// The likely servers of an address, for the user to confirm.
public struct Discovery: Sendable {
    private struct Provider {
        /// The first label of its domains, or a whole one.
        let domains: String
        /// How the hosts end that take mail for the domains of its customers.
        let exchangers: String
        let imap: String
        let smtp: String
        var wantsToken = false
    }

    private static let secondsToAnswer = 5
    private static let providers = [
        Provider(
            domains: "gmail.com googlemail.com", exchangers: ".google.com .googlemail.com", imap: "imap.gmail.com",
            smtp: "smtp.gmail.com"),
        Provider(
            domains: "outlook hotmail live msn.com", exchangers: ".olc.protection.outlook.com",
            imap: "outlook.office365.com", smtp: "smtp-mail.outlook.com", wantsToken: true),
        Provider(
            domains: "", exchangers: ".outlook.com .mx.microsoft", imap: "outlook.office365.com",
            smtp: "smtp.office365.com", wantsToken: true),
        Provider(
            domains: "icloud.com me.com mac.com", exchangers: ".icloud.com", imap: "imap.mail.me.com",
            smtp: "smtp.mail.me.com"),
        Provider(domains: "aol.com", exchangers: "", imap: "imap.aol.com", smtp: "smtp.aol.com"),
        Provider(
            domains: "yahoo ymail.com", exchangers: ".yahoodns.net", imap: "imap.mail.yahoo.com",
            smtp: "smtp.mail.yahoo.com"),
        Provider(
            domains: "fastmail.com fastmail.fm", exchangers: ".messagingengine.com", imap: "imap.fastmail.com",
            smtp: "smtp.fastmail.com"),
        Provider(domains: "gmx.de gmx.net gmx.at gmx.ch", exchangers: "", imap: "imap.gmx.net", smtp: "mail.gmx.net"),
        Provider(
            domains: "mailbox.org", exchangers: ".mailbox.org", imap: "imap.mailbox.org", smtp: "smtp.mailbox.org"),
        Provider(domains: "posteo.de posteo.net", exchangers: ".posteo.de", imap: "posteo.de", smtp: "posteo.de"),
        Provider(
            domains: "proton.me protonmail.com pm.me", exchangers: ".protonmail.ch", imap: "127.0.0.1:1143",
            smtp: "127.0.0.1:1025"),
    ]

    public let imap: Server
    public let smtp: Server
    public let wantsToken: Bool
    /// Whether an unsigned DNS record has named a server outside the address's domain, which would get the password.
    public let isDoubtful: Bool

    /// By the table, then by SRV records (RFC 6186), then by who takes the domain's mail.
    /// - Parameter domain: in lower case.
    public init(domain: String) throws {
        let labels = domain.split(separator: ".")
        // This matches hotmail.co.uk and outlook.de, but not live.example.org.
        let isCountrys =
            labels.count == 2
            ? labels[1].count == 2 || labels[1] == "com" : labels.count == 3 && ["co", "com"].contains(labels[1])
        var provider = Self.providers.first {
            $0.domains.words.contains { $0 == domain || (isCountrys && $0 == labels[0]) }
        }
        let services =
            provider == nil
            ? try [["imaps", "imap"], ["submissions", "submission"]].map { try Self.service(among: $0, at: domain) }
            : [nil, nil]
        if provider == nil, services[0] == nil, let exchanger = try Self.lookUp(domain, .mx).first {
            provider = Self.providers.first { $0.exchangers.words.contains(where: exchanger.host.hasSuffix) }
        }
        imap = try services[0] ?? Server(.imap, typed: provider?.imap ?? "imap.\(domain)")
        smtp = try services[1] ?? Server(.smtp, typed: provider?.smtp ?? "smtp.\(domain)")
        wantsToken = provider?.wantsToken ?? false
        let known = Set(Self.providers.flatMap { [$0.imap, $0.smtp] })
        isDoubtful = services.contains {
            $0.map { !".\($0.host)".hasSuffix(".\(domain)") && !known.contains($0.host) } ?? false
        }
    }

    private static func service(among names: [String], at domain: String) throws -> Server? {
        for name in names {
            if let server = try lookUp("_\(name)._tcp.\(domain)", .srv).first { return server }
        }
        return nil
    }

    /// The preferred one first.
    private static func lookUp(_ name: String, _ record: NetworkRequest.Record) throws -> [Server] {
        let (_, reply) = try Tunnel.ask(.lookUp(name: name, record), seconds: secondsToAnswer)
        let records = reply.outcome == .done ? reply.text.lowercased().lines.map(\.words).filter { $0.count == 3 } : []
        return records.sorted { Int($0[0]) ?? 0 < Int($1[0]) ?? 0 }.compactMap {
            try? Server(.imap, typed: "\($0[2]):\($0[1])")
        }
    }
}
