import Mailstore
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

    /// Burns its letters if the policy and the user allow it, and else marks it seen if it was.
    /// - Parameter ask: whether the user wants it burned, given the answer that Enter stands for.
    public func end(consent: Burning.Consent, ask: (Bool) throws -> Bool) throws -> End {
        guard mail.burns else {
            // Mail that pinentry did not unlock has not been read.
            if !mail.needsPassphrase { try markSeen() }
            return .seen
        }
        let reason: Burning.Reason
        switch Burning.decide(unshown: try unshown(), byOtherProgram: shown.reliesOnOtherProgram, consent: consent) {
        case .burn: return try burn()
        case .ask(let byDefault):
            if try ask(byDefault) { return try burn() }
            reason = .asked
        case .keep(let why): reason = why
        }
        if reason != .unshown(.text) { try markSeen() }
        return .kept(reason)
    }

    private func unshown() throws -> Burning.Unshown? {
        let rendering = try render(width: nil)
        return rendering.isComplete ? shown.missing(from: rendering) : .structure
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
        case .text: "not all of its text was shown"
        case .attachments(let count): "\(count.counting("attachment")) of it \(count == 1 ? "was" : "were") not opened"
        case .structure: "it could not be shown in full"
        }
    }
}
