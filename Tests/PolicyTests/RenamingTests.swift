import Model
import Policy
import Support

@Suite struct RenamingTests {
    /// From "FOLDER NAME INODE", and for a stamp "SIZE LINKS" after that.
    static func sighting(_ text: String) throws -> Renaming.Sighting {
        let words = text.split(separator: " ").map(String.init)
        let numbers = words.dropFirst(2).compactMap { Int($0) }
        let inode = UInt64(try #require(numbers.first))
        let place = MessagePlace(folder: words[0], identity: MessageIdentity(fileName: words[1], inode: inode))
        guard numbers.count == 3 else { return Renaming.Sighting(place: place, name: words[1], stamp: nil) }
        let stamp = FileStamp(inode: inode, size: numbers[1], modifiedNanoseconds: 0, linkCount: numbers[2])
        return Renaming.Sighting(place: place, name: words[1], stamp: stamp)
    }

    @Test(
        arguments: [
            ("its flags changed", "A x 1", ["A x 1"], [], 0),
            ("mbsync numbered it", "A x 1", ["A x,U=7 1"], [], 0),
            ("mbsync renumbered it", "A x,U=7 1", ["A x,U=9 1"], [], 0),
            ("it moved", "A x,U=7 1", ["B x 1"], [], 0),
            ("it was written anew", "A x 1", ["A x,U=7 2"], [], 0),
            ("it moved under a new name", "A x 1 50 1", ["B y 1 50 1"], [], 0),
            ("its own link is preferred", "A x 1", ["B x 1", "A x,U=7 1"], [], 1),
            ("it moved, and has a link", "A x 1", ["B x 1", "C x 1"], ["B x 1"], 1),
            ("it went, and its link stays", "A x 1", ["B x 1"], ["B x 1"], nil),
            ("it went, and an unseen link stays", "A x 1 50 2", ["B x 1 50 1"], [], nil),
            ("either link may be it", "A x 1", ["B x 1", "C x 1"], [], nil),
            ("a namesake in another folder", "A x 1", ["B x 2"], [], nil),
            ("a namesake with another number", "A x,U=1 1", ["A x,U=2 2"], [], nil),
            ("a namesake that was there before", "A x 1", ["A x,U=2 2"], ["A x,U=2 2"], nil),
            ("new mail inherited its inode", "A x 1", ["A y 1"], [], nil),
            ("new mail inherited its stamped inode", "A x 1 50 1", ["A y 1 60 1"], [], nil),
        ] as [(String, String, [String], [String], Int?)])
    func successor(story: String, sought: String, candidates: [String], earlier: [String], expected: Int?) throws {
        let places = Set(try ([sought] + earlier).map { try Self.sighting($0).place })
        let sightings = try candidates.map(Self.sighting)
        #expect(Renaming.successor(of: try Self.sighting(sought), among: sightings, earlier: places) == expected)
    }

    @Test(arguments: ["foobar", "foobar:2,S", "foobar,U=7:2,", "foobar,S=10,W=12"])
    func theShortNameIsFNV1aOfTheStem(fileName: String) {
        #expect(MessageIdentity(fileName: fileName, inode: 1).shortName == "bf9cf968")
    }
}
