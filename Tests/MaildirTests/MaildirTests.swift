import Maildir
import Support

@Suite struct MaildirTests {
    let scratch: Scratch
    var maildir: Maildir { Maildir(scratch.disk) }

    init() throws { scratch = try Scratch() }

    @Test func entriesOfEveryFolderComeNewestFirst() throws {
        for name in [
            "cur/1700000001.M5P1.h:2,S", "new/1700000001.M40P1.h", ".Lists/cur/1700000000.a,U=7:2,FS",
            "tmp/1800000000.half", "cur/.hidden",
        ] {
            try put("x", at: "\(scratch.disk)/\(name)")
        }
        let entries = try maildir.entries()
        #expect(entries.map(\.stem) == ["1700000001.M40P1.h", "1700000001.M5P1.h", "1700000000.a"])
        #expect(entries.map(\.flags) == ["", "S", "FS"])
        #expect(try entries[2].setFlags("SRS").fileName == "1700000000.a,U=7:2,RS")
        #expect(try entries[2].refreshed()?.move(to: maildir).path == "\(scratch.disk)/cur/1700000000.a:2,RS")
    }

    @Test func aDeliveryAppearsWholeOrNotAtAllAndReplacesNothing() throws {
        try Delivery(to: maildir).write(Bytes(zeros: 100_000))
        #expect(files(under: scratch.disk).isEmpty)
        let placement = try Delivery.Placement()
        let (first, second) = (try Delivery(to: maildir, placement), try Delivery(to: maildir, placement))
        try first.write("first")
        try first.commit()
        #expect(throws: Failure.self) { try second.commit() }
        #expect(try contents(first.entry.path).text == "first")
    }

    @Test func onlyOurOwnAbandonedFilesLeaveTmp() throws {
        let living = try Delivery(to: maildir)
        try living.write(Bytes(zeros: 100_000))
        let (ours, theirs) = (
            try put("x", at: "\(scratch.disk)/tmp/1.mayfly"), try put("x", at: "\(scratch.disk)/tmp/2.other")
        )
        let empty = try put("", at: "\(scratch.disk)/tmp/3.mayfly")
        try Delivery.removeAbandoned(in: maildir)
        try living.commit()
        #expect([ours, empty, theirs].filter(Files.exists) == [theirs])
    }
}
