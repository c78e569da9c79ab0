import Policy
import Support

@Suite struct BurningTests {
    @Test(
        arguments: [
            (nil, .given, .burn),
            (nil, .toBeAsked, .ask(byDefault: true)),
            (nil, .nobodyToAsk, .keep(.notAgreed)),
            (nil, .refused, .keep(.asked)),
            (.text, .given, .keep(.unshown(.text))),
            (.text, .toBeAsked, .keep(.unshown(.text))),
            (.text, .refused, .keep(.asked)),
            (.attachments(count: 2), .given, .keep(.unshown(.attachments(count: 2)))),
            (.structure, .given, .keep(.unshown(.structure))),
        ] as [(Burning.Unshown?, Burning.Consent, Burning.Decision)])
    func decision(unshown: Burning.Unshown?, consent: Burning.Consent, expected: Burning.Decision) {
        #expect(Burning.decide(unshown: unshown, byOtherProgram: false, consent: consent) == expected)
        let afterProgram = expected == .ask(byDefault: true) ? .ask(byDefault: false) : expected
        #expect(Burning.decide(unshown: unshown, byOtherProgram: true, consent: consent) == afterProgram)
    }

    @Test(
        arguments: [
            (true, true, true, .refused),
            (true, false, true, .refused),
            (false, true, false, .given),
            (false, false, true, .toBeAsked),
            (false, false, false, .nobodyToAsk),
        ] as [(Bool, Bool, Bool, Burning.Consent)])
    func consent(isKeepAsked: Bool, isAgreed: Bool, canAsk: Bool, expected: Burning.Consent) {
        #expect(Burning.Consent(isKeepAsked: isKeepAsked, isAgreed: isAgreed, canAsk: canAsk) == expected)
    }
}
