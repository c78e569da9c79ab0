import Model
import Octets

/// Which header fields count, when a mail has a header outside its protection and another inside.
public enum HeaderTrust {
    /// The fields that choose who gets an answer.
    private static let addressing = [
        "From", "Sender", "To", "Cc", "Bcc", "Reply-To", "Mail-Followup-To", "Mail-Reply-To",
    ]
    /// The fields that a user, or their mail reader, goes by.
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

    /// Returns the fields of `relied` that the header has and nobody signed.
    public static func unsigned(in header: TracedHeader) -> [String] {
        relied.filter { header.block.has($0.lowercased()) && !header.isSigned($0.lowercased()) }
    }

    /// What goes before a Subject that nobody signed, wherever it is shown beside a signer.
    public static let unsignedMark: String = "[not signed] "

    /// Whether a field only tells programs something, going by its value too. Any other that the sender wrote is
    /// shown, since it may be a line of their text.
    public static func isTechnical(_ field: HeaderBlock.Field) -> Bool {
        let value = field.value
        switch field.name {
        case "message-id", "in-reply-to", "references", "content-id":
            // Real IDs hold blanks and commas too, so only what stands outside the brackets counts.
            let pieces = value.split(separator: UInt8(ascii: ">"), omittingEmptySubsequences: false)
            let starts = pieces.map { $0.first { !$0.isSpace && $0 != UInt8(ascii: ",") } }
            return starts.dropLast().allSatisfy { $0 == UInt8(ascii: "<") } && starts.last == .some(nil)
        case "mime-version":
            let rest = value.dropFirst(3).trimmed
            let isComment = rest.first == UInt8(ascii: "(") && rest.last == UInt8(ascii: ")")
            return value.starts(with: "1.0".utf8) && (rest.isEmpty || isComment)
        case "content-type", "content-disposition", "content-transfer-encoding", "content-language", "content-length":
            let pieces = value.split(separator: UInt8(ascii: ";")).map(\.trimmed)
            let hasParameters = pieces.count < 2 || pieces[1].isEmpty || pieces[1].contains(UInt8(ascii: "="))
            return pieces.first?.contains(where: \.isSpace) != true && hasParameters
        case "autocrypt", "autocrypt-gossip": return value[...].find("keydata=".bytes) != nil
        case "hp-outer": return !HeaderBlock.name(ofLine: value[...]).isEmpty
        // Our own fields are never shown, or a letter could speak for us.
        default: return field.name.hasPrefix("x-mayfly")
        }
    }
}
