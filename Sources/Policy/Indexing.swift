import Model

/// Which mail the index may hold, as `Retention` asks. All else is opened for each search.
public enum Indexing {
    public struct Facts: Sendable {
        /// The mail's archive or its header says that it is, or quotes, a letter that burns or expires.
        public var isMarkedEphemeral = false
        /// A draft, or a sent copy while those of burn letters are kept. Release 1.0.0 marked neither.
        public var mayBeUnmarkedCopy = false
        public var holdsLetter = false
        public var holdsOpenPGP = false
        /// It refers to another message, or has a quoted line.
        public var isAnswer = false
        /// It refers to a message that mayfly wrote.
        public var answersMayfly = false
        /// The key is in the user's own GnuPG, and may be behind a card or a passphrase there.
        public var usedOwnKeyring = false
        /// Part of it does not open, or its status rests on more than its signers' keys.
        public var isUnsettled = false

        public init() {}
    }

    /// Nothing tells whether the letter that is answered burns, so answers to letters are all left out. What is
    /// answered with OpenPGP went by OpenPGP, which cannot burn.
    static func mayHold(_ facts: Facts) -> Bool {
        let isEphemeral = facts.isMarkedEphemeral || facts.mayBeUnmarkedCopy
        let mayQuoteLetter = facts.holdsLetter ? facts.isAnswer : facts.answersMayfly && !facts.holdsOpenPGP
        return !isEphemeral && !mayQuoteLetter && !facts.usedOwnKeyring && !facts.isUnsettled
    }
}
