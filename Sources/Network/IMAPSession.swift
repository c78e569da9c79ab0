import Model
import Octets
import Platform

/// A logged-in IMAP connection, for one thread.
public final class IMAPSession {
    /// The server has said NO or BAD. The connection is still good, which after any other error it is not.
    public struct Refusal: Error {
        public let text: String
        public let code: String

        public init(_ text: String, code: String = "") { (self.text, self.code) = (String(text.prefix(300)), code) }
    }

    public enum Argument {
        /// The words are of our own making.
        case words(String)
        case string(Bytes)
        case literal(Blob)
    }

    /// Ends an answer that would go on for ever. A folder's listing has one for each message.
    private static let mostResponses = 10_000_000

    public private(set) var capabilities: Set<String> = []
    private let tunnel: Tunnel
    private let reader: ResponseReader
    private var commandCount = 0

    /// - Parameters:
    ///   - login: asked for only once the server has been reached and trusted.
    ///   - makeStore: for each message that comes.
    public init(_ account: ProviderAccount, login: () throws -> Login, makeStore: @escaping () -> any BlobWriter) throws
    {
        tunnel = try Tunnel(to: account.imap, .imap, of: account)
        reader = ResponseReader(tunnel, makeStore: makeStore)
        let greeting = tunnel.isGreeted ? nil : try next()
        if let greeting { note(greeting) }
        guard ["OK", "PREAUTH"].contains(greeting?.kind ?? "OK") else {
            throw Failure(
                .offline, "\(account.imap.host) turned us away: \(greeting?.text.prefix(300) ?? "")",
                hint: "try again later")
        }
        do {
            if capabilities.isEmpty { try run("CAPABILITY") }
            if greeting?.kind != "PREAUTH" { try logIn(try login()) }
        } catch let refusal as Refusal {
            throw Failure(.tryAgain, "\(account.imap.host) refused: \(refusal.text)", hint: "try again later")
        }
    }

    private func logIn(_ login: Login) throws {
        let mechanism = login.isToken ? "XOAUTH2" : capabilities.contains("AUTH=PLAIN") ? "PLAIN" : nil
        capabilities = []
        do {
            if let mechanism {
                // A second challenge holds the reason for a refusal, and wants an empty answer.
                var answers = [login.sasl, ""][...]
                try finish(try send([.words("AUTHENTICATE \(mechanism)")])) {
                    if $0.tag == "+" { try tunnel.write("\(answers.popFirst() ?? "*")\r\n") }
                }
            } else {
                try run([.words("LOGIN"), .string(login.user.bytes), .string(login.password)])
            }
        } catch let refusal as Refusal where refusal.code != "UNAVAILABLE" {
            throw login.refusal(by: tunnel.server.host, saying: refusal.text)
        }
        if capabilities.isEmpty { try run("CAPABILITY") }
    }

    @discardableResult
    public func run(_ command: String, each: (Response) throws -> Void = { _ in }) throws -> Response {
        try run([.words(command)], each: each)
    }

    /// Returns the final OK.
    /// - Parameter each: given the responses before it.
    @discardableResult
    public func run(_ command: [Argument], each: (Response) throws -> Void = { _ in }) throws -> Response {
        try finish(try send(command), each: each)
    }

    /// Waits for the server to tell of a change in the selected mailbox, and returns whether it has.
    /// - Parameter isOver: asked several times a second.
    public func idle(until isOver: () throws -> Bool) throws -> Bool {
        let tag = try send([.words("IDLE")])
        var hasNews = false
        let notice = { (response: Response) in
            hasNews = hasNews || ["EXISTS", "EXPUNGE", "FETCH"].contains(response.kind)
        }
        try awaitGoAhead(tag, each: notice)
        while !hasNews, try !isOver() {
            if reader.hasPending || tunnel.isReadable(withinMilliseconds: 200) { notice(try next()) }
        }
        try tunnel.write("DONE\r\n")
        try finish(tag, each: notice)
        return hasNews
    }

    private func send(_ command: [Argument]) throws -> String {
        commandCount += 1
        let tag = "m\(commandCount)"
        var line = tag.bytes
        func send(literal: Blob) throws {
            try tunnel.write(line + "{\(literal.count)}\r\n".utf8)
            try awaitGoAhead(tag) { _ in }
            try literal.copy(to: tunnel)
            line = []
        }
        for argument in command {
            line.append(ASCII.space)
            switch argument {
            case .words(let words): line += words.utf8
            case .string(let bytes) where bytes.allSatisfy({ (0x20...0x7E).contains($0) }):
                line +=
                    "\"".utf8 + bytes.flatMap { "\"\\".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] } + "\"".utf8
            case .string(let bytes): try send(literal: Blob(bytes))
            case .literal(let blob): try send(literal: blob)
            }
        }
        try tunnel.write(line + "\r\n".utf8)
        return tag
    }

    private func awaitGoAhead(_ tag: String, each: (Response) -> Void) throws {
        let last = try responses(until: { $0.tag != "*" }, each: each)
        guard last.tag != "+" else { return }
        try conclude(last, of: tag)
        throw MalformedAnswer("it ended a command too soon").failure(from: tunnel.server.host)
    }

    @discardableResult
    private func finish(_ tag: String, each: (Response) throws -> Void) throws -> Response {
        try conclude(try responses(until: { $0.tag != "*" && $0.tag != "+" }, each: each), of: tag)
    }

    private func responses(until isLast: (Response) -> Bool, each: (Response) throws -> Void) throws -> Response {
        for _ in 0..<Self.mostResponses {
            let response = try next()
            note(response)
            if isLast(response) { return response }
            try each(response)
        }
        throw MalformedAnswer("it does not end").failure(from: tunnel.server.host)
    }

    @discardableResult
    private func conclude(_ response: Response, of tag: String) throws -> Response {
        guard response.tag == tag else {
            throw MalformedAnswer("it is for no command of ours").failure(from: tunnel.server.host)
        }
        guard response.kind == "OK" else { throw Refusal(response.text, code: response.code.first ?? "") }
        return response
    }

    private func note(_ response: Response) {
        if response.code.first == "CAPABILITY" { capabilities = Set(response.code) }
        if response.values.count > 1, response.number == nil, response.kind == "CAPABILITY" {
            capabilities = Set(response.values.map(\.keyword))
        }
    }

    private func next() throws -> Response {
        do { return try reader.next() } catch let fault as MalformedAnswer {
            throw fault.failure(from: tunnel.server.host)
        }
    }
}
