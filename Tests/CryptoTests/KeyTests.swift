import Crypto
import Support

@Suite struct KeyTests {
    @Test func refusesPointsThatAreNotOnTheCurveOrNotUncompressed() throws {
        let point = try PrivateKey().publicKey.point
        #expect(try PublicKey(point: point) != nil)
        let hybrid: Bytes = [6 | point[64] & 1] + point[1...]
        let offCurve: Bytes = point.dropLast() + [point[64] ^ 1]
        for bad: Bytes in [offCurve, [0], [4] + Bytes(zeros: 64), hybrid, point + [0], []] {
            #expect(try PublicKey(point: bad) == nil)
            #expect(try HPKE(from: bad, to: PrivateKey(), info: HPKE.Info([])) == nil)
        }
    }

    @Test func keysSurviveEveryEncodingEvenWithLeadingZeros() throws {
        for _ in 0..<600 {
            let key = try PrivateKey()
            #expect(try PrivateKey(stored: key.stored()).publicKey == key.publicKey)
            #expect(try PrivateKey(scalar: key.scalar())?.publicKey == key.publicKey)
            #expect(try PublicKey(compressed: key.publicKey.compressed) == key.publicKey)
        }
        #expect(try PrivateKey(scalar: Secret(Bytes(zeros: 32))) == nil)
    }

    @Test func shortSignatureHalvesArePaddedAsOpenSSLAgrees() throws {
        let (key, scratch) = (try PrivateKey(), try Scratch())
        var short: (message: Bytes, signature: Bytes)?
        for count in 0..<4000 {
            let (message, signature) = (count.bigEndianBytes, try key.sign(count.bigEndianBytes))
            #expect(try key.publicKey.verifies(signature, over: message))
            if signature[0] == 0 || signature[32] == 0 { short = (message, signature) }
        }
        let (message, signature) = try #require(short)
        #expect(try !key.publicKey.verifies(signature, over: message + [0]))
        let halves = [signature[..<32], signature[32...]].flatMap { half -> Bytes in
            let digits = half.drop { $0 == 0 }
            let number = (digits.first ?? 0 >= 0x80 ? [0] : []) + digits
            return [2, UInt8(number.count)] + number
        }
        try put([0x30, UInt8(halves.count)] + halves, at: "\(scratch.disk)/signature")
        let prefix = try #require(Bytes(hex: "3059301306072a8648ce3d020106082a8648ce3d030107034200"))
        try put(prefix + key.publicKey.point, at: "\(scratch.disk)/key")
        let openssl = ["openssl", "dgst", "-sha256", "-keyform", "DER", "-verify", "key", "-signature", "signature"]
        #expect(try execute(openssl, input: message, environment: [:], folder: scratch.disk).text == "Verified OK\n")
    }
}
