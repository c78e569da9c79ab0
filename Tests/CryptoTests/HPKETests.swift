import Support

@testable import Crypto

@Suite struct HPKETests {
    @Test func agreesWithASecondImplementation() throws { try check("\(repository)/Tests/Data/hpke.json") }

    @Test(needsCorpus) func passesTheBaseModeVectorsOfRFC9180() throws {
        try check("\(corpus ?? "")/vectors/hpke-p256-sha256-aes256gcm.json")
    }

    func check(_ file: String) throws {
        let vectors = try Parsed(file: file).items.filter { $0.mode.int == 0 }
        try #require(!vectors.isEmpty)
        for vector in vectors {
            let recipient = try #require(try PrivateKey(scalar: Secret(vector.skRm.hex)))
            let ephemeral = try #require(try PrivateKey(scalar: Secret(vector.skEm.hex)))
            let info = try HPKE.Info(vector.info.hex)
            let sender = try HPKE(recipient.publicKey.encapsulate(ephemeral: ephemeral), info)
            let receiver = try #require(try HPKE(from: sender.enc, to: recipient, info: info))
            #expect(sender.enc == vector.enc.hex)
            try #require(!vector.encryptions.items.isEmpty)
            try #require(!vector.exports.items.isEmpty)
            for (index, step) in vector.encryptions.items.enumerated() {
                #expect(
                    try sender.seal(Secret(step.pt.hex), associated: step.aad.hex, sequence: UInt64(index))
                        == step.ct.hex)
                #expect(
                    try receiver.open(step.ct.hex[...], associated: step.aad.hex, sequence: UInt64(index))?.exposed
                        == step.pt.hex)
            }
            for export in vector.exports.items {
                #expect(try receiver.export(export.exporter_context.hex).exposed == export.exported_value.hex)
            }
        }
    }
}
