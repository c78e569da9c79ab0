import Policy
import Support

@Suite struct LongRunTests {
    @Test(
        arguments: [
            (true, false, false, .open),
            (true, true, true, .open),
            (false, false, false, .locked),
            (false, true, false, .ownPassphrase),
            (false, true, true, .locked),
        ] as [(Bool, Bool, Bool, Access)])
    func access(isUnlocked: Bool, wasGivenPassphrase: Bool, hasSeenLock: Bool, expected: Access) {
        #expect(
            Access(isUnlocked: isUnlocked, wasGivenPassphrase: wasGivenPassphrase, hasSeenLock: hasSeenLock) == expected
        )
    }

    @Test(
        arguments: [
            (.none, 0, 300), (.locked, 500, 1), (.everything, 0, 1), (.everything, 500, 8), (.someMessages, 0, 1),
            (.someMessages, 3, 8), (.someMessages, .max, 60),
        ] as [(Retrying.Trouble, Int, Int)])
    func pause(trouble: Retrying.Trouble, repeats: Int, seconds: Int) {
        #expect(Retrying.seconds(after: trouble, repeats: repeats) == seconds)
    }
}
