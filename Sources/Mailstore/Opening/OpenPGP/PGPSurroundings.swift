import Model
import Policy

/// What stands around some OpenPGP data: the mail, and any OpenPGP messages that it came out of.
struct PGPSurroundings {
    /// Every header that may name a sender.
    private(set) var headers: [HeaderBlock]
    /// The fields to go by, where the data has none of its own.
    private(set) var header: TracedHeader
    /// Whether the data is a file by itself, in no mail.
    private(set) var isBare: Bool
    private(set) var isEncrypted = false
    private(set) var usedOwnKeyring = false
    private(set) var depth = 0

    /// - Parameter headers: the mail's, last, after those of the carriers around it.
    init(headers: [HeaderBlock]) {
        let own = headers.last ?? HeaderBlock([])
        self.headers = headers
        header = TracedHeader(own, .open)
        isBare = !own.looksLikeMail
    }

    /// Returns the surroundings of the data in `section`. Whoever signed that may not have been able to read the data,
    /// so their signature counts for nothing in it.
    func inside(_ section: Section) -> PGPSurroundings {
        var provenance: [String: Provenance] = [:]
        for field in section.header.block.fields {
            let isEncrypted = section.header.provenance(of: field.name).isEncrypted
            provenance[field.name] = Provenance(signer: nil, isEncrypted: isEncrypted, burns: false)
        }
        var inner = self
        inner.headers.append(section.header.block)
        inner.header = TracedHeader(section.header.block, .open, except: provenance)
        inner.isBare = section.isRaw
        inner.isEncrypted = section.provenance.isEncrypted
        inner.usedOwnKeyring = section.usedOwnKeyring
        inner.depth += 1
        return inner
    }

    /// Returns the surroundings of the body of an attached message.
    func under(_ attached: HeaderBlock) -> PGPSurroundings {
        let unsigned = Provenance(signer: nil, isEncrypted: isEncrypted, burns: false)
        var inner = self
        inner.headers.append(attached)
        inner.header = HeaderTrust.merge([header, TracedHeader(attached, unsigned)])
        return inner
    }
}
