import Model
import Octets
import WorkerProtocol

extension WinmailContents {
    func findings(showingTimes: Bool) throws -> [Unwrapper.Finding] {
        var findings = meeting?.findings(showingTimes: showingTimes) ?? []
        var page = Part(mediaType: "text/html", content: .leaf(Blob(html), .identity))
        page.parameters["charset"] = htmlCharset
        let forms = (text.utf8.isBlank ? [] : [Part(text: text.bytes)]) + (html.isBlank ? [] : [page])
        if !forms.isEmpty {
            let message = Part(mediaType: "multipart/alternative", content: .multipart(forms, strayText: ""))
            findings.append(.repetition(message))
        }
        findings += try files.map { .part(try Part(file: Blob($0.bytes), named: $0.name)) }
        guard isWhole else { return [.remark("what could be unpacked from a winmail.dat, which has more")] + findings }
        return findings.isEmpty ? [] : [.remark("unpacked from a winmail.dat")] + findings
    }
}

extension SMIMEContents {
    func findings(fileName: String?) throws -> [Unwrapper.Finding] {
        switch kind {
        case .empty: return []
        case .unreadable: return [.remark("the next attachment is S/MIME that mayfly cannot read")]
        case .encrypted: return [.remark("the next attachment is encrypted with S/MIME, which mayfly cannot open")]
        case .signed:
            let remark = "unpacked from S/MIME, whose signature mayfly does not check"
            return [.remark(remark)] + (try signedFindings(fileName: fileName))
        }
    }

    /// A mail's content is a MIME entity, but any file can be signed, as contract.pdf.p7m is.
    private func signedFindings(fileName: String?) throws -> [Unwrapper.Finding] {
        let entity = try Message(Blob(bytes))
        let name = fileName.map { $0.lowercased().hasSuffix(".p7m") ? String($0.dropLast(4)) : $0 } ?? "smime"
        let isEntity = entity.header.has("content-type") || name.lowercased() == "smime"
        guard isEntity else { return [.part(try Part(file: entity.bytes, named: name))] }
        let (root, limit) = try entity.structureOrBytes()
        return (limit.map { [.remark("\($0.what), so it is shown undecoded")] } ?? []) + [.part(root)]
    }
}
