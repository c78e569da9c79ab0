import Crypto
import Support

@Suite struct BoxTests {
    @Test func aBoxOpensIntoRoomThatIsLargeEnoughAndAForgedOneLeavesNothing() throws {
        let cipher = try AEAD(key: try Secret.random())
        let box = try cipher.box("noon".bytes, associated: [1])
        func unbox(_ box: Bytes, roomSize: Int) throws -> (Int?, Bytes) {
            var room = Bytes(zeros: roomSize)
            return (try room.withUnsafeMutableBytes { try cipher.unbox(box[...], associated: [1], into: $0) }, room)
        }
        #expect(try unbox(box, roomSize: 5) == (4, "noon\0".bytes))
        #expect(try unbox(box, roomSize: 3) == (nil, [0, 0, 0]))
        #expect(try unbox(box.dropLast() + [box[box.count - 1] ^ 1], roomSize: 4) == (nil, [0, 0, 0, 0]))
        for count in box.indices { #expect(try unbox(Bytes(box.prefix(count)), roomSize: 4) == (nil, [0, 0, 0, 0])) }
    }
}
