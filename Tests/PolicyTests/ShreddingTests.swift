import Policy
import Support

@Suite struct ShreddingTests {
    @Test(
        arguments: [
            ([], [], false, .remove(burning: [])),
            ([1], [], true, .remove(burning: [1])),
            ([1], [], false, .keep),
            ([1], [1], true, .remove(burning: [])),
            ([1], [1], false, .remove(burning: [])),
            ([1, 2], [1], true, .remove(burning: [2])),
            ([1, 2], [1], false, .keep),
        ] as [(Set<Int>, Set<Int>, Bool, Shredding.Decision<Int>)])
    func decision(letters: Set<Int>, elsewhere: Set<Int>, isCertain: Bool, expected: Shredding.Decision<Int>) {
        #expect(Shredding.decide(letters: letters, elsewhere: elsewhere, isCertain: isCertain) == expected)
    }
}
