import Policy
import Support

@Suite struct MountLayoutTests {
    @Test(arguments: [
        ("cur/1:2,S", MountLayout.Place.message), (".Work/new/.x.lock", .message), ("a/b/tmp/1", .undelivered),
        ("INBOX/.uidvalidity", .hidden),
        (".uidvalidity/cur/1", .hidden), (".mayfly-account/state.db", .hidden), ("INBOX/.mbsyncstate.journal", .hidden),
        (".Work/mbox", .other),
    ])
    func eachPathHasItsPlace(path: String, place: MountLayout.Place) {
        #expect(MountLayout.place(of: path.split(separator: "/").map(String.init)) == place)
    }

    @Test(arguments: [
        ("/usr/bin/mbsync -a", "mbsync"), ("python3 -s /nix/bin/.offlineimap-wrapped", "offlineimap"),
        ("python3 -m offlineimap", "offlineimap"), ("grep mbsync", nil), ("", nil),
    ])
    func aSyncToolIsKnownByItsName(line: String, tool: String?) {
        #expect(MountLayout.syncProgram(in: line.words) == tool)
    }
}
