import Keys
import Mail
import Model
import Octets

/// The numbers by which messages are known. The salt keeps a sender from making two mails with one number.
public struct Identities: Sendable {
    /// This is enough of a carrier's body to hold the random start of its envelope.
    private static let tagSize = 600

    let salt: Bytes

    func number(of kind: String, _ bytes: Bytes) throws -> Int {
        Self.number(try Digest.of(salt + kind.utf8 + [0] + bytes))
    }

    /// The same whatever the line ends, and with or without the field that mbsync adds.
    public func message(_ mail: Blob) throws -> Int {
        let digest = try Digest()
        try digest.write(salt)
        let source = try HeaderBlock(mail).stripping(["x-tuid"], from: mail)
        try source.copy(
            to: Consumer { for line in $0.split(separator: ASCII.carriageReturn) { try digest.write(line) } })
        return Self.number(try digest.finish())
    }

    /// Returns the tag of a sealed file. It is the same for every copy, under any name, and whatever a reader has done
    /// to its header.
    public func tag(of file: Blob) throws -> Int {
        try number(of: "tag", Bytes(try Message(file).body.prefix(Self.tagSize)))
    }

    /// A cheap check that a UID still stands for the same message. It is never taken for proof of that.
    /// - Parameter fields: its Message-ID fields.
    func stamp(_ fields: Bytes) throws -> Int {
        try number(of: "stamp", fields.filter { !$0.isSpace }.map(\.lowercased))
    }

    func sent(_ messageID: String) throws -> Int { try number(of: "sent", messageID.bytes) }

    /// Positive, so that none is `SyncState.hidden`.
    private static func number(_ digest: Bytes) -> Int { digest.prefix(8).reduce(0) { $0 << 8 | Int($1) } & .max | 1 }
}
