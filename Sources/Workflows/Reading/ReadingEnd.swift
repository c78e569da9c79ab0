import Octets
import Policy

/// What becomes of a message once it has been read.
extension Reading {
    public enum End {
        /// It holds no letter that burns.
        case seen
        case kept(Burning.Reason)
        case burned(fileStays: Bool)
    }

    /// Burns its letters if the policy and the person allow it, and else marks it seen if it was.
    /// - Parameter ask: whether the person wants it burned.
    public func end(consent: Burning.Consent, ask: () throws -> Bool) throws -> End {
        guard mail.burns else {
            try markSeen()
            return .seen
        }
        let reason: Burning.Reason
        switch Burning.decide(unshown: try unshown(), consent: consent) {
        case .burn: return try burn()
        case .ask:
            if try ask() { return try burn() }
            reason = .asked
        case .keep(let why): reason = why
        }
        if reason != .unshown(.text) { try markSeen() }
        return .kept(reason)
    }

    private func unshown() throws -> Burning.Unshown? {
        let rendering = try render(width: nil)
        if !rendering.isComplete || wasParserFaulty { return .structure }
        if !isTextShown { return .text }
        let missed = rendering.attachments.count { $0.burnsUnshown && !shownAttachments.contains($0.name) }
        return missed > 0 ? .attachments(count: missed) : nil
    }

    /// Destroys the keys of its burn letters, and then the file if nothing unread is left in it.
    private func burn() throws -> End {
        let path = try locator.path(of: file)
        let isGone = try burner.burn(mail.burnLetters, in: path, removing: try mail.holdsOnlyBurnLetters())
        burner.tellOfDrafts(quoting: mail.burnLetters)
        return .burned(fileStays: !isGone)
    }
}

extension Burning.Unshown {
    /// Completes "the letter is kept, since …".
    public var description: String {
        switch self {
        case .text: "its text was not shown to the end"
        case .attachments(let count): "\(count.counting("attachment")) of it \(count == 1 ? "was" : "were") not opened"
        case .structure: "it could not be shown in full"
        }
    }
}
