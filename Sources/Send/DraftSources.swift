import Keys
import Mail
import Mailstore
import Model
import Octets
import Search

/// Tells whether a draft from another mail program may quote what the index must not hold. It errs towards yes, which
/// only has the sent copy opened for each search.
struct DraftSources {
    /// It bounds the wait where there is no index.
    private static let mostOpened = 3000

    let profile: UserProfile
    let vault: Vault?

    func mayBeEphemeral(_ draft: Draft) throws -> Bool {
        if try draft.original().holds(anyOf: [OutgoingAttachment.messageType.bytes]) { return true }
        let ids = ["in-reply-to", "references"].compactMap { draft.typedHeader.messageIDs($0).last }
        guard let parent = ids.first else { return try draft.original().holds(anyOf: ["\n>".bytes]) }
        return (try? isLasting(parent)) != true
    }

    /// Returns false for one that is not there, since it may have burned.
    private func isLasting(_ id: String) throws -> Bool {
        struct TooFarBack: Error {}
        guard let vault else { return false }
        var selection = Selection()
        selection.queries = [.term(.words(Query.Words(id, in: .messageID)))]
        selection.limit = 1
        var finder = Finder(profile, vault)
        finder.progress = { if $0 > Self.mostOpened { throw TooFarBack() } }
        var found: Summary?
        _ = try finder.find(selection) { found = found ?? $0.first }
        guard let entry = found?.entry else { return false }
        return try IndexFilter(profile.settings).text(of: try Opener(vault).open(try MailFile(entry).bytes), at: entry)
            != nil
    }
}
