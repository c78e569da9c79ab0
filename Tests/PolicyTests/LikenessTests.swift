import Policy
import Support

@Suite struct LikenessTests {
    @Test(arguments: [
        "BOB MILL", " bob   mill ", "BobMill", "Bob\u{A0}Mill", "B\u{200B}ob Mill\u{AD}", "Bob Mill\u{3164}",
        "Bob Mill\u{2800}", "Bob Mill.", "\"Bob Mill\"", "B0b Mi11", "Bob MiII", "Bob rnill", "Воb Міll", "Βοb Μill",
        "Ｂｏｂ Ｍｉｌｌ", "𝐁𝐨𝐛 𝐌𝐢𝐥𝐥", "ℬob ℳill", "Ⓑob Mill", "Bób Mıll", "Bo\u{301}b Mill", "ʙᴏʙ ᴍɪʟʟ", "B𝟎b Mill",
    ])
    func aDisguiseIsSeenThrough(name: String) {
        #expect(Lookalikes.areAlike(name, "Bob Mill"))
    }

    @Test(arguments: [("ΝΙΚΗ", "νικη"), ("ΝΙΚΗ", "Nikh"), ("Straße", "STRASSE"), ("Griﬃn", "Griffin")])
    func caseAndLigaturesMakeNoDifference(first: String, second: String) {
        #expect(Lookalikes.areAlike(first, second))
    }

    @Test(arguments: [("Bob", "Rob"), ("Bob", "Bob Mill"), ("Bob 2", "Bob 3"), ("李明", "王明"), ("Иван", "Илья")])
    func otherNamesDiffer(first: String, second: String) {
        #expect(!Lookalikes.areAlike(first, second))
    }
}
