import Keys
import Mail
import Model
import Octets

/// Opens the OpenPGP data in one mail, and the data in that, as when a provider encrypts all mail again on arrival.
final class PGPLayers {
    /// The sender, a list and a provider make three.
    private static let deepest = 4

    private let pgp: PGPKeys
    private let opener: PGPOpener
    private var room = PGPItem.maximumPerMail
    private var namedKeyIDs: [String] = []
    /// What the reader should know.
    private(set) var notices: [String] = []
    /// Whether there is data that did not open, and has no section to say so.
    private(set) var leftSomeClosed = false

    init(pgp: PGPKeys, addressBook: AddressBook, mayPrompt: Bool) {
        self.pgp = pgp
        opener = PGPOpener(pgp: pgp, addressBook: addressBook, mayPrompt: mayPrompt)
    }

    /// The key IDs that the signatures so far have named.
    var keyIDs: [String] { namedKeyIDs + opener.keyIDs }

    var needsPassphrase: Bool { opener.hasMetLockedKey }

    func open(_ root: Part, within around: PGPSurroundings) throws -> Extraction<Section> {
        try open(try items(in: root), of: root, within: around)
    }

    private func items(in root: Part) throws -> Extraction<PGPItem> {
        try PGPItem.find(in: root, room: room, notice: { notices.append($0) }, isCheckable: isCheckable)
    }

    private func isCheckable(_ signature: Bytes) throws -> Bool {
        namedKeyIDs += PGPKeys.issuers(of: signature)
        guard try pgp.signers(of: signature).isEmpty else { return true }
        notices.append("it has an OpenPGP signature by a key that is no contact's, which was not checked")
        return false
    }

    private func open(_ items: Extraction<PGPItem>, of root: Part, within around: PGPSurroundings) throws
        -> Extraction<Section>
    {
        room -= items.found.count
        var sections: [Section] = []
        var closedFiles: [Part] = []
        for item in items.found {
            let section = try opener.section(item, within: around)
            if case .file(let file) = item, staysClosed(file, section, within: around) {
                closedFiles.append(file.part)
            } else {
                sections += try unpeeled(section, within: around)
            }
        }
        guard !sections.isEmpty else { return Extraction(found: [], rest: root) }
        guard !closedFiles.isEmpty else { return Extraction(found: sections, rest: items.rest) }
        return Extraction(found: sections, rest: Part(mixing: [items.rest].compactMap { $0 } + closedFiles))
    }

    /// An attachment that does not open is still an attachment, which may be meant for another key or program.
    private func staysClosed(_ file: PGPFile, _ section: Section, within around: PGPSurroundings) -> Bool {
        guard file.isEncrypted else { return section.author == nil && section.status != .stranger }
        guard let problem = section.problem, !around.isBare else { return false }
        leaveClosed("an attachment", for: problem)
        return true
    }

    private func leaveClosed(_ what: String, for problem: Failure) {
        notices.append("\(what) was not opened: \(problem.what)")
        leftSomeClosed = true
    }

    /// The sections inside one, and itself if it holds anything else.
    private func unpeeled(_ section: Section, within around: PGPSurroundings) throws -> [Section] {
        guard section.content != nil, ![.blocked, .damaged].contains(section.status),
            let (root, limit) = try section.structureAndLimit(), limit == nil
        else {
            return [section]
        }
        var (body, inside) = (root, around.inside(section))
        // Some providers wrap the whole mail as an attached message.
        if case .message(let header, let part, _) = root.content { (body, inside) = (part, inside.under(header)) }
        let isAttached = root.mediaType.hasPrefix("message/")
        let earlierNotices = notices
        let items = try items(in: body)
        // What a contact has signed is shown as they signed it, with any blocks that they quote or attach.
        guard (section.author == nil && !isAttached) || Self.isOnlyCiphertext(items) else {
            notices = earlierNotices
            return [section]
        }
        guard !items.found.isEmpty else { return [section] }
        guard around.depth + 1 < Self.deepest else {
            notices.append("it is past the limit of \(Self.deepest) OpenPGP messages, one inside another")
            return [section]
        }
        let inner = try open(items, of: body, within: inside)
        guard inner.found.contains(where: { $0.content != nil }) else {
            for problem in inner.found.compactMap(\.problem) { leaveClosed("the message inside it", for: problem) }
            return [section]
        }
        guard let rest = inner.rest else { return inner.found }
        var outer = section
        outer.remainder = rest
        return inner.found.filter { !$0.isFile } + [outer] + inner.found.filter(\.isFile)
    }

    private static func isOnlyCiphertext(_ items: Extraction<PGPItem>) -> Bool {
        items.rest == nil && items.found.count == 1 && items.found[0].isEncryptedText
    }
}
