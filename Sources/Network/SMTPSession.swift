import Model
import Octets

/// A logged-in connection to a submission server.
public final class SMTPSession {
    private struct Reply {
        let code: Int
        let lines: [String]

        var text: String { String("\(code) \(lines.joined(separator: " "))".prefix(300)) }
    }

    private static let longestLine = 4096
    private static let mostLines = 100
    /// A server may scan a mail before it answers, and giving up leaves it in doubt.
    private static let patienceAfterData = 10

    private let tunnel: Tunnel
    private let reader: LineReader
    private var extensions: Set<String> = []
    private var host: String { tunnel.server.host }

    /// - Parameter login: asked for only once the server has been reached and trusted.
    public init(_ account: ProviderAccount, login: () throws -> Login) throws {
        tunnel = try Tunnel(to: account.smtp, .smtp, of: account)
        reader = LineReader(tunnel)
        if !tunnel.isGreeted { try require(try reply(), "the connection") }
        // The machine's own name would go into the mail for all to see.
        let offers = try require(try ask("EHLO [127.0.0.1]"), "the connection").lines.dropFirst().map {
            $0.uppercased()
        }
        extensions = Set(offers.compactMap(\.words.first))
        guard let mechanisms = offers.first(where: { $0.hasPrefix("AUTH") })?.words else { return }
        try logIn(try login(), hasPlain: mechanisms.contains("PLAIN"))
    }

    /// The secret goes after the challenge, since some servers refuse a long first line.
    private func logIn(_ login: Login, hasPlain: Bool) throws {
        let isSASL = login.isToken || hasPlain
        let answers = isSASL ? [login.sasl, ""] : [Base64.encode(login.user.bytes), Base64.encode(login.password)]
        var last = try ask("AUTH \(login.isToken ? "XOAUTH2" : hasPlain ? "PLAIN" : "LOGIN")")
        for answer in answers where last.code == 334 { last = try ask(answer) }
        guard last.code < 500, last.code != 334 else { throw login.refusal(by: host, saying: last.text) }
        try require(last, "the login")
    }

    /// Throws unless the server would take a mail for each of them.
    public func check(sender: String, recipients: [String]) throws {
        try address(from: sender, to: recipients, parameters: [])
        try require(try ask("RSET"), "the connection")
    }

    /// If it throws `.offline` after `beforeEnd`, nobody can tell whether the mail has gone.
    /// - Parameter beforeEnd: called at the last moment at which it has not.
    public func send(_ mail: Blob, from sender: String, to recipients: [String], beforeEnd: () throws -> Void) throws {
        var isASCII = true
        try mail.copy(to: Consumer { isASCII = isASCII && $0.allSatisfy { $0 < 0x80 } })
        let parameters = [
            extensions.contains("SIZE") ? "SIZE=\(mail.count)" : nil,
            !isASCII && extensions.contains("8BITMIME") ? "BODY=8BITMIME" : nil,
        ]
        try address(from: sender, to: recipients, parameters: parameters.compactMap { $0 })
        try require(try ask("DATA"), "the mail", wanting: 3)
        try mail.source().withCRLF(doublingDots: true).copy(to: tunnel)
        try beforeEnd()
        tunnel.patienceSeconds *= Self.patienceAfterData
        defer { tunnel.patienceSeconds /= Self.patienceAfterData }
        let answer = Result { try ask(".") }
        if let failure = answer.failure { throw Failure(.offline, failure.what, hint: failure.hint) }
        try require(try answer.get(), "the mail")
    }

    private func address(from sender: String, to recipients: [String], parameters: [String]) throws {
        let all = [sender] + recipients
        let foreign = all.first { !$0.allSatisfy(\.isASCII) }
        if let unfit = all.first(where: { $0 != $0.safeLine || $0.contains(">") })
            ?? (extensions.contains("SMTPUTF8") ? nil : foreign)
        {
            throw Failure(.noRecipientKey, "\(host) cannot take the address \(unfit)", hint: "write it in ASCII")
        }
        let words = ["MAIL FROM:<\(sender)>"] + parameters + (foreign == nil ? [] : ["SMTPUTF8"])
        do {
            try require(try ask(words.joined(separator: " ")), "this mail from \(sender)")
            for recipient in recipients {
                try require(try ask("RCPT TO:<\(recipient)>"), "the recipient \(recipient)", else: .noRecipientKey)
            }
        } catch let failure as Failure where failure.kind != .offline {
            _ = try? ask("RSET")
            throw failure
        }
    }

    @discardableResult
    private func require(_ reply: Reply, _ subject: String, wanting digit: Int = 2, else kind: Failure.Kind = .badInput)
        throws -> Reply
    {
        if reply.code / 100 == digit { return reply }
        let isPassing = reply.code / 100 == 4
        throw Failure(
            isPassing ? .tryAgain : kind, "\(host) refused \(subject): \(reply.text)",
            hint: isPassing ? "try again later" : "mend that, and send it again")
    }

    private func ask(_ line: String) throws -> Reply {
        try tunnel.write("\(line)\r\n")
        return try reply()
    }

    private func reply() throws -> Reply {
        var lines: [String] = []
        do {
            while lines.count < Self.mostLines {
                let line = try reader.line(limit: Self.longestLine)
                guard let code = Int(line.prefix(3).text), code >= 200 else { throw MalformedAnswer("it is not SMTP") }
                lines.append(line.dropFirst(4).text)
                if line.dropFirst(3).first != UInt8(ascii: "-") { return Reply(code: code, lines: lines) }
            }
            throw MalformedAnswer("it does not end")
        } catch let fault as MalformedAnswer {
            throw fault.failure(from: host)
        }
    }
}

extension ByteSource {
    /// Returns the mail with the line ends of the wire.
    /// - Parameter doublingDots: for SMTP, which must also end with a whole line. There a lone CR ends a line too, or a
    ///   lax server could take what follows it for the end of the mail.
    public func withCRLF(doublingDots: Bool = false) -> any ByteSource {
        let lineEnd = [ASCII.carriageReturn, ASCII.lineFeed]
        var previous = ASCII.lineFeed
        return Producer {
            guard let chunk = try self.next() else {
                defer { previous = ASCII.lineFeed }
                return !doublingDots || previous == ASCII.lineFeed
                    ? nil : lineEnd.suffix(previous == ASCII.carriageReturn ? 1 : 2)
            }
            var bytes = Bytes()
            for byte in chunk {
                if doublingDots, previous == ASCII.carriageReturn, byte != ASCII.lineFeed {
                    previous = ASCII.lineFeed
                    bytes.append(previous)
                }
                if byte == ASCII.lineFeed, previous != ASCII.carriageReturn { bytes.append(ASCII.carriageReturn) }
                if doublingDots, byte == UInt8(ascii: "."), previous == ASCII.lineFeed { bytes.append(byte) }
                bytes.append(byte)
                previous = byte
            }
            return bytes[...]
        }
    }
}
