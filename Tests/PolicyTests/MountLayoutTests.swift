import Policy
import Support

@Suite struct MountLayoutTests {
    @Test(arguments: [
        ("cur/1:2,S", MountLayout.Place.message, MountLayout.Place.message), (".Work/new/.x.lock", .message, .message),
        ("a/b/tmp/1", .undelivered, .undelivered), ("INBOX/.uidvalidity", .guarded, .hidden),
        (".uidvalidity/cur/1", .hidden, .hidden), (".mayfly-sync", .hidden, .hidden),
        ("INBOX/.mbsyncstate.journal", .state, .hidden), ("state/INBOX.lock", .state, .other),
        (".Work/mbox", .other, .other), (".notes", .state, .other),
    ])
    func eachPathHasItsPlace(path: String, forTool: MountLayout.Place, forReader: MountLayout.Place) {
        let steps = path.split(separator: "/").map(String.init)
        #expect(MountLayout.place(of: steps, for: .syncTool) == forTool)
        #expect(MountLayout.place(of: steps, for: .reader) == forReader)
    }

    @Test(arguments: [
        ("/usr/bin/mbsync -a", "mbsync"), ("python3 -s /nix/bin/.offlineimap-wrapped", "offlineimap"),
        ("python3 -m offlineimap", "offlineimap"), ("grep mbsync", nil), ("", nil),
    ])
    func aSyncToolIsKnownByItsName(line: String, tool: String?) {
        #expect(MountLayout.syncProgram(in: line.words) == tool)
    }

    @Test func noStateOfMbsyncLooksLikeMail() {
        for state in ["1798271531\n2\n", "FarUidValidity 1\nMaxPulledUid 2\n\n1 1 S\n", "4\n| 1 2\n"] {
            #expect(!MountLayout.startsLikeMail(state.chunk))
        }
        #expect(MountLayout.startsLikeMail(ordinary()[...]))
    }
}
