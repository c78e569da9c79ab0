import Maildir
import Support

@Suite struct MaildirListingTests {
    let scratch: Scratch
    let root: String

    init() throws {
        scratch = try Scratch()
        root = "\(scratch.disk)/Mail"
    }

    @Test func everyFolderComesOnceUnderItsRealName() throws {
        let latin = String(systemBytes: [0x2E, 0xFC])
        let names = ["INBOX/cur/1", "House/Roof/new/1700000002", "\(latin)/cur/\(latin.dropFirst())", "tmp/cur/4"]
        for name in names { try put("x", in: "\(root)/\(name)") }
        try put("x", in: "\(scratch.memory)/far/cur/5")
        try put("x", in: "\(scratch.disk)/Other/cur/6")
        let links = [
            "Alias": "INBOX", "Far": "\(scratch.memory)/far", "Far2": "Far", "House/loop": "..", "up": "..", "all": "/",
        ]
        for (name, target) in links { try Files.makeLink("\(root)/\(name)", to: target) }
        let paths = try Maildir(root).entries().map(\.path)
        #expect(paths.sorted() == (names + ["Far/cur/5"]).map { "\(root)/\($0)" }.sorted())
    }

    @Test(arguments: [(".Gone", "nowhere"), (".Self", ".Self"), ("new", "nowhere")])
    func aLinkThatLeadsNowhereIsNamed(name: String, target: String) throws {
        try put("x", in: "\(root)/cur/1")
        try Files.makeLink("\(root)/\(name)", to: target)
        let listing = try MaildirListing(Maildir(root))
        #expect(listing.entries.count == 1)
        #expect(listing.skipped.map { $0.what.contains("\(root)/\(name)") } == [true])
        #expect(throws: Failure.self) { try Maildir(root).entries() }
    }

    @Test(arguments: [false, true])
    func manyMissesOneByOneCostOneListing(areHardLinks: Bool) throws {
        try put("x", in: "\(root)/new/0")
        for path in (1..<300).map({ "\(root)/new/\($0)" }) {
            try areHardLinks ? FileManager.default.linkItem(atPath: "\(root)/new/0", toPath: path) : put("x", in: path)
        }
        for part in ["cur", ".Old/cur"] { try Files.makeFolder("\(root)/\(part)") }
        let listing = try MaildirListing(Maildir(root))
        var random = Seeded(3)
        for listed in listing.entries {
            var path = listed.path
            for target in ["cur/%:2,S", "cur/%,U=7:2,", ".Old/cur/%:2,"].shuffled(using: &random).prefix(2) {
                let next = "\(root)/" + target.replacingOccurrences(of: "%", with: listed.name)
                try Files.move(path, to: next)
                path = next
                #expect(listed.refreshed()?.path == path)
                #expect(listed.refreshed()?.identity == listed.identity)
            }
            try Files.remove(path)
            #expect(listed.refreshed() == nil)
        }
        #expect(listing.finder.work.listings == 1)
        #expect(listing.finder.work.filesExamined < 300 * 10)
    }

    @Test func aMessageIsFollowedIntoAFolderMadeLater() throws {
        try put("x", in: "\(root)/cur/1")
        let entry = try #require(try Maildir(root).entries().first)
        let flagged = try entry.setFlags("S")
        try #require(entry.refreshed()?.path == flagged.path)
        let moved = try flagged.move(to: Maildir(root).folder("New"))
        #expect(entry.refreshed()?.path == moved.path)
    }

    @Test func aHardLinkIsNotTakenForTheMessageThatWent() throws {
        try put("x", in: "\(root)/cur/1")
        try Files.makeFolder("\(root)/.Copy/cur")
        try FileManager.default.linkItem(atPath: "\(root)/cur/1", toPath: "\(root)/.Copy/cur/1")
        let entries = try Maildir(root).entries()
        try Files.remove(entries[0].path)
        #expect(entries[0].identity == entries[1].identity)
        #expect(entries[0].refreshed() == nil)
    }

    @Test func aMessageMovesToAnotherFilesystem() throws {
        try put("x", in: "\(root)/cur/1:2,F")
        let moved = try #require(try Maildir(root).entries().first).move(to: Maildir(scratch.memory))
        #expect(try contents(moved.path).text == "x")
        #expect(moved.flags == "F")
        #expect(files(under: root).isEmpty)
    }

    @Test func listingsAgreeOnlyIfNothingWasRenamed() throws {
        try put("x", in: "\(root)/cur/1")
        let first = try MaildirListing(Maildir(root))
        #expect(try MaildirListing(Maildir(root)).agrees(with: first))
        try first.entries[0].setFlags("S")
        #expect(try !MaildirListing(Maildir(root)).agrees(with: first))
    }

    /// Without Foundation, which cannot name a folder that is not UTF-8.
    private func put(_ text: String, in path: String) throws {
        try Files.makeFolder(Files.parent(of: path))
        try File(creating: path).write(text)
    }
}
