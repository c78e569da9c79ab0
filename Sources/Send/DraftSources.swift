import Keys
import Mail
import Mailstore
import Model
import Octets
import Search

/// Tells whether a draft from another mail program may quote what the index must not hold. It errs towards yes, which
/// only has the sent copy opened for each search.
struct DraftSources {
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
        guard let vault, let entry = try Finder(profile, vault).message(withID: id) else { return false }
        return try IndexFilter(profile.settings).text(of: try Opener(vault).open(try MailFile(entry).bytes), at: entry)
            != nil
    }
}
