/// What becomes of a message that is found in the view when a mail reader ends.
public enum SavedMail {
    /// How it stands to the copies that the reader was lent.
    public enum Kinship: CaseIterable, Sendable {
        case sameAsCopy
        case editedCopy
        case editedBurnLetter
        /// It has lost our mark, and holds nothing that is not in one burn letter.
        case partOfBurnLetter
        /// It holds lines of a burn letter, and more.
        case quotesBurnLetter
        /// It has lost our mark and kept our status, as a pager's file does.
        case rendering
        case unrelated
    }

    public enum Decision: Sendable {
        /// The original takes its folder and flags.
        case follow
        /// `follow`, and the person is told that their changes are not kept.
        case followAndTell
        /// The original stays as it is, and is not offered as a deletion.
        case keepOriginal
        case seal
        /// `seal`, and the person is told that burn text now lasts.
        case sealAndTell
        case discard
    }

    /// - Parameter isScratch: whether it lies where programs keep temporary files and caches.
    public static func decide(_ kinship: Kinship, isScratch: Bool, isTrashed: Bool) -> Decision {
        switch kinship {
        case .sameAsCopy: isScratch ? .keepOriginal : .follow
        // Even altered, a burn letter must not come back as lasting mail.
        case .editedBurnLetter: isScratch ? .keepOriginal : .followAndTell
        case _ where isTrashed: .discard
        case .partOfBurnLetter: .keepOriginal
        case .quotesBurnLetter: isScratch ? .discard : .sealAndTell
        case .rendering: isScratch ? .discard : .seal
        case .editedCopy, .unrelated: .seal
        }
    }
}
