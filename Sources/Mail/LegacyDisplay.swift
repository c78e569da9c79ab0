import Model
import Octets

extension Part {
    /// Takes out the copy of the protected header that a sender has put before the text for older readers (RFC 9788
    /// 4.5.3). A paragraph that says anything else stays.
    public func withoutLegacyDisplay(of header: HeaderBlock) throws -> Part {
        var part = self
        if case .multipart(let children, let strayText) = content {
            part.content = .multipart(
                try children.map { try $0.withoutLegacyDisplay(of: header) }, strayText: strayText)
        }
        guard mediaType == "text/plain", parameters["hp-legacy-display"] == "1" else { return part }
        let text = try bytes()
        let copy = try HeaderBlock(Blob(Bytes(text)))
        guard copy.fields.allSatisfy({ header.shown($0.name) == $0.shown }) else { return part }
        part.content = .leaf(Blob(Bytes(text.dropFirst(copy.bodyOffset))), .identity)
        return part
    }
}
