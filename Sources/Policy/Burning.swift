/// When a letter that asks to be burned is. `view` and the inbox ask here.
public enum Burning {
    /// What of a letter the user has not had before them.
    public enum Unshown: Equatable, Sendable {
        /// Some of the text was never drawn, read from the pipe, or opened.
        case text
        case attachments(count: Int)
        /// It is past a limit, so it was shown undecoded.
        case structure
    }

    public enum Consent: Equatable, Sendable {
        case refused
        case given
        case toBeAsked
        case nobodyToAsk

        /// - Parameter isAgreed: by `--yes` or the `confirm-burn` setting.
        public init(isKeepAsked: Bool, isAgreed: Bool, canAsk: Bool) {
            if isKeepAsked {
                self = .refused
            } else if isAgreed {
                self = .given
            } else {
                self = canAsk ? .toBeAsked : .nobodyToAsk
            }
        }
    }

    public enum Decision: Equatable, Sendable {
        case burn
        /// `byDefault` is what Enter answers.
        case ask(byDefault: Bool)
        case keep(Reason)
    }

    public enum Reason: Equatable, Sendable {
        case asked
        case notAgreed
        case unshown(Unshown)
    }

    /// No consent makes up for what was not shown: only `shred` destroys unread mail.
    /// - Parameter byOtherProgram: whether some of it counts as shown only because another program opened its file.
    ///   That program may have drawn one page, or nothing yet.
    public static func decide(unshown: Unshown?, byOtherProgram: Bool, consent: Consent) -> Decision {
        switch (consent, unshown) {
        case (.refused, _): .keep(.asked)
        case (_, let unshown?): .keep(.unshown(unshown))
        case (.given, nil): .burn
        case (.toBeAsked, nil): .ask(byDefault: !byOtherProgram)
        case (.nobodyToAsk, nil): .keep(.notAgreed)
        }
    }
}
