import Index
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// Works out what the index may keep of a mail. Threads may share it.
public struct IndexFilter: Sendable {
    /// More text than this is read for each search, so that no message swells the index or a build.
    private static let longestText = 4 << 20

    /// Where release 1.0.0 may have left copies of burn letters.
    private let sentBurnFolder: String?

    public init(_ settings: Settings) {
        sentBurnFolder = settings.keepsSentBurnLetters ? settings.sent.map(Files.resolved) : nil
    }

    /// Returns nil if it must be opened for each search.
    public func text(of mail: OpenedMail, at entry: Entry) throws -> IndexUpdate.Text? {
        var facts = facts(of: mail, at: entry)
        let mayHold = { Retention.decide(.index($0), quoting: mail.lifetime) != nil }
        guard mayHold(facts) else { return nil }
        let searchable = try SearchableText(mail)
        guard let text = try searchable.whole(limit: Self.longestText) else { return nil }
        if facts.holdsLetter, text.dropFirst(searchable.head().count).contains(UInt8(ascii: ">")) {
            facts.isAnswer = true
        }
        // `--from` goes by these, however the field spells them.
        let addresses = Folding.fold(mail.unsignedFromAddresses.joined(separator: " "))
        return mayHold(facts) ? IndexUpdate.Text(text, alsoFoundBy: addresses) : nil
    }

    private func facts(of mail: OpenedMail, at entry: Entry) -> Indexing.Facts {
        let ancestors = mail.ancestors
        var facts = Indexing.Facts()

        facts.isMarkedEphemeral = mail.marks.contains(.ephemeral) || Self.speaksOfBurning(mail.header)
        facts.mayBeUnmarkedCopy =
            entry.isDraft || (sentBurnFolder.map { Files.isInside(entry.folder.path, $0) } ?? false)
        facts.holdsLetter = !mail.letters.isEmpty
        facts.holdsOpenPGP = mail.letters.isEmpty && mail.sections.contains { !$0.isFile }
        facts.isAnswer = !ancestors.isEmpty
        facts.answersMayfly = ancestors.contains(where: OuterHeader.isMadeHere)
        facts.usedOwnKeyring = mail.sections.contains(where: \.usedOwnKeyring)
        facts.isUnsettled = mail.sections.contains {
            $0.problem != nil || $0.isProvisional || $0.author?.addresses == []
        }
        // What is left of a file that was cut short may be put right in place, which no listing would notice.
        let isStump =
            mail.status == .plain
            && (!mail.header.looksLikeMail || mail.original.body.count == 0
                || mail.header.shown("subject") == Carrier.subject)
        if mail.leftSomeClosed || isStump { facts.isUnsettled = true }
        return facts
    }

    /// As a draft, a sent copy or a copy for a mail reader does.
    private static func speaksOfBurning(_ header: HeaderBlock) -> Bool {
        header.fields.contains { field in
            guard field.name == "x-mayfly" else {
                return field.name == QuotationField.name.lowercased() || field.name == "x-mayfly-burn"
            }
            return field.text.lowercased().words != ["keep"]
        }
    }
}
