import Model
import Octets

extension HeaderBlock {
    public init(_ mail: Blob) throws {
        // Most headers fit the first try.
        let parse = { HeaderBlock(parsing: try mail.prefix($0), isWhole: mail.count <= $0) }
        let first = try parse(16 << 10)
        self = first.isCutShort ? try parse(MailLimit.headerSize) : first
    }

    /// The mail that this header came from, without its mbox line and the named fields.
    public func stripping(_ names: Set<String>, from mail: Blob, keepingMboxLine: Bool = false) -> any ByteSource {
        let kept = (keepingMboxLine ? Bytes(mboxLine) : []) + fields.filter { !names.contains($0.name) }.flatMap(\.raw)
        return Producer(joining: [Blob(kept).source(), mail.slice(from: end).source()])
    }

    /// Throws if fields may be hiding past the size limit.
    public func requireWhole() throws {
        if isCutShort, soundFields.count == fields.count { throw MailLimit.exceeded("1 MiB of header") }
    }
}
