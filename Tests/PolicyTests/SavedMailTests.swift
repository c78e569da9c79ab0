import Policy
import Support

@Suite struct SavedMailTests {
    @Test(
        arguments: [
            (.sameAsCopy, .follow, .keepOriginal, .follow),
            (.editedCopy, .seal, .seal, .discard),
            (.editedBurnLetter, .followAndTell, .keepOriginal, .followAndTell),
            (.partOfBurnLetter, .keepOriginal, .keepOriginal, .discard),
            (.quotesBurnLetter, .sealAndTell, .discard, .discard),
            (.rendering, .seal, .discard, .discard),
            (.unrelated, .seal, .seal, .discard),
        ] as [(SavedMail.Kinship, SavedMail.Decision, SavedMail.Decision, SavedMail.Decision)])
    func decision(
        kinship: SavedMail.Kinship, saved: SavedMail.Decision, inScratch: SavedMail.Decision,
        trashed: SavedMail.Decision
    ) {
        #expect(SavedMail.decide(kinship, isScratch: false, isTrashed: false) == saved)
        #expect(SavedMail.decide(kinship, isScratch: true, isTrashed: false) == inScratch)
        #expect(SavedMail.decide(kinship, isScratch: false, isTrashed: true) == trashed)
    }
}
