import Crypto
import Model
import Support

@testable import Envelope

@Suite struct TextsTests {
    let sender: Texts
    let reader: Texts
    let readerStore: MemoryStore

    init() throws {
        let all = try vectors()
        let (from, to) = (try Party(key(all.sender.primary_secret)), try Party(key(all.reader.primary_secret)))
        (sender, reader) = (
            Texts(store: from.store, identity: from.key, contact: to.id),
            Texts(store: to.store, identity: to.key, contact: from.id)
        )
        readerStore = to.store
        try sender.begin(with: key(all.texts.sender_e_secret))
        try reader.begin(with: key(all.texts.reader_e_secret))
        _ = try sender.complete(with: all.texts.reader_line.string ?? "")
        _ = try reader.complete(with: all.texts.sender_line.string ?? "")
    }

    func seal(_ text: String) throws -> SealedText { try SealedText(pasted: sender.seal(PlainText(text)).characters) }

    @Test func passesTheVectors() throws {
        let texts = try vectors().texts
        #expect(readerStore.records.values.contains { $0.starts(with: texts.chain_sender_to_reader.hex) })
        for vector in texts.in_order.items {
            #expect(try sender.seal(PlainText(vector.text.string ?? "")).characters == vector.sms.string)
            #expect(try reader.open(SealedText(pasted: vector.sms.string ?? "")) == vector.text.string)
        }
    }

    @Test func everyCharacterOfTheAlphabetComesBack() throws {
        let text = String(GSMAlphabet.basic.filter { $0 != "\u{1B}" }) + "^{}\\[~]€"
        #expect(try reader.open(seal(text)) == text)
        #expect(throws: TextFault.tooLong(septets: 145)) { try PlainText(String(repeating: "x", count: 143) + "€") }
        #expect(throws: TextFault.outsideAlphabet("ж")) { try PlainText("aж") }
    }

    @Test func lostAndReorderedTextsOpenOnceEach() throws {
        var random = Seeded(5)
        let sealed = try (0..<60).map { ("text \($0)", try seal("text \($0)")) }
        for (text, sms) in sealed.shuffled(using: &random).dropFirst(20) {
            #expect(try reader.open(sms) == text)
            let before = readerStore.records
            #expect(try reader.open(sms) == nil)
            #expect(readerStore.records == before)
        }
    }

    @Test func looksNoFurtherAheadThanTheWindow() throws {
        let sealed = try (0..<257).map { try seal("\($0)") }
        #expect(try reader.open(sealed[256]) == nil)
        #expect(try [255, 256, 0].map { try reader.open(sealed[$0]) } == ["255", "256", "0"])
    }

    @Test func theOldChainStaysUntilATextOpensUnderTheNewOne() throws {
        let old = [try seal("one"), try seal("two")]
        let line = try sender.offer()
        #expect(try sender.offer() == line)
        _ = try sender.complete(with: reader.complete(with: line))
        #expect(throws: TextFault.pairingLineSeenBefore) { try reader.complete(with: line) }
        #expect(throws: TextFault.foreignPairingLine) { try sender.complete(with: line) }
        #expect(try [old[0], seal("new"), old[1]].map(reader.open) == ["one", "new", nil])
    }
}
