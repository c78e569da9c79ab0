import Model
import Platform

/// Which header fields count, when a mail has a header outside its protection and another inside.
public enum HeaderTrust {
    /// The fields that choose who gets an answer.
    private static let addressing = [
        "From", "Sender", "To", "Cc", "Bcc", "Reply-To", "Mail-Followup-To", "Mail-Reply-To",
    ]
    /// The fields that a person, or their mail reader, goes by.
    public static let relied: [String] = addressing + ["Date", "Subject"]

    /// Each field comes from the innermost layer that has it. A layer that names both sender and recipients speaks for
    /// all addressing, so that nobody can add a Cc on the way (RFC 9788 4.2). Content fields describe only their own
    /// layer, so only the innermost ones count.
    /// - Parameter layers: from the outermost in.
    public static func merge(_ layers: [TracedHeader]) -> TracedHeader {
        var fields: [HeaderBlock.Field] = []
        var provenance: [String: Provenance] = [:]
        for layer in layers {
            let own = layer.block.fields.filter { !$0.name.isEmpty }
            var replaced = Set(own.map(\.name))
            let isAddressed = replaced.contains("from") && !replaced.isDisjoint(with: ["to", "cc"])
            if isAddressed { replaced.formUnion(addressing.map { $0.lowercased() }) }
            fields.removeAll { replaced.contains($0.name) || $0.name.hasPrefix("content-") }
            fields += own
            for field in own { provenance[field.name] = layer.provenance(of: field.name) }
        }
        return TracedHeader(HeaderBlock(fields: fields), .open, except: provenance)
    }

    /// Those of `relied` that the header has and nobody signed.
    public static func unsigned(in header: TracedHeader) -> [String] {
        relied.filter { header.block.has($0.lowercased()) && !header.isSigned($0.lowercased()) }
    }

    /// What goes before a Subject that nobody signed, wherever it is shown beside a signer.
    public static let unsignedMark: String = "[not signed] "

    /// Whether a field only tells programs something. A signed one that does more is shown, since it may be a line of
    /// the sender's text.
    public static func isTechnical(_ name: String) -> Bool {
        technical.contains(name) || name.hasPrefix("content-") || name.hasPrefix("x-mayfly")
    }

    private static let technical: Set<String> = [
        "mime-version", "message-id", "in-reply-to", "references", "user-agent", "x-mailer", "autocrypt",
        "autocrypt-gossip", "openpgp", "received", "return-path", "dkim-signature", "hp-outer",
    ]
}
