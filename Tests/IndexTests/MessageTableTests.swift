import Maildir
import Support

@testable import Index

@Suite struct MessageTableTests {
    @Test(arguments: 0..<5) func theIndexGivesBackEveryFileAsItWasListed(seed: Int) throws {
        let scratch = try Scratch()
        let maildir = Maildir("\(scratch.memory)/mail")
        var random = Seeded(seed)
        for folder in ["", "/.A", "/.B", "/C/D"] {
            try Maildir(maildir.path + folder).create()
            for part in ["new", "cur"] {
                for _ in 0..<random.below(3) {
                    let odd = String(systemBytes: random.bytes(random.below(100)).filter { $0 > 0x3A })
                    let name = "\(1_700_000_000 + random.below(99)).\(random.bytes(4).hex)\(odd):2,"
                    try put("", at: "\(maildir.path)\(folder)/\(part)/\(name)\(random.below(2) == 0 ? "S" : "")")
                }
            }
        }
        let index = try MailIndex(of: maildir, path: "\(scratch.memory)/index.db", key: try Secret.random())
        _ = try index.refresh(try FolderTree(maildir), start: Clock.milliseconds, to: .names)
        func describe(_ unnumbered: MessageTable) -> [String] {
            var table = unnumbered
            return table.places.map { place in
                let entry = table.entry(at: place)
                #expect(table.folderNumber(at: place) == table.number(of: entry.folder))
                #expect(table.isUnread(at: place) == entry.isUnread)
                #expect(table.inode(at: place) == FileInfo(entry.path)?.inode)
                return "\(entry.path) \(entry.file.inode) \(table.arrival(at: place))"
            }.sorted()
        }
        #expect(try describe(index.table()) == describe(MessageTable(listed: maildir.entries())))
        let partial = try index.table(in: [maildir])
        #expect(partial.places.allSatisfy { partial.entry(at: $0).folder == maildir })
        #expect(try describe(index.completing(partial)) == describe(index.table()))
    }
}
