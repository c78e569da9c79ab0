import Support

@testable import Workflows

@Suite struct DoctorTests {
    @Test(arguments: [
        (":0 wr\n| mayfly deliver\nEXITCODE=75\nHOST\n", nil),
        (":0 fwr\n| mayfly filter\n:0 a\n* ^X-Mayfly-Status:\nMaildir/\nEXITCODE=75\nHOST\n", nil),
        ("# | mayfly deliver\n:0\nMaildir/\n", nil),
        (":0\n| mayfly deliver\nEXITCODE=75\nHOST\n", "w flag"),
        (":0 w\n| /bin/mayfly deliver\nEXITCODE=75\n", "HOST"),
        (":0 w\n| mayfly deliver\nHOST\nEXITCODE=75\n", "HOST"),
        (":0 fw\n| mayfly filter\n:0\nMaildir/\nEXITCODE=75\nHOST\n", "a flag"),
        ("LOGFILE=log\n:0 w\n| mayfly deliver\nEXITCODE=75\nHOST\n", "Subject"),
    ])
    func procmailRecipes(rcfile: String, fault: String?) {
        #expect(ProcmailRecipes.faults(in: rcfile).map { $0.contains(fault ?? "") } == (fault == nil ? [] : [true]))
    }

    @Test func swapIsSafeOnlyInMemoryOrUnderDMCrypt() throws {
        let scratch = try Scratch()
        for (name, uuid) in [
            ("dm-0", "CRYPT-LUKS2"), ("dm-1", "LVM-a"), ("dm-1/slaves/dm-0", "CRYPT-LUKS2"), ("dm-2", "LVM-b"),
            ("dm-2/slaves/sda", ""),
        ] {
            try put(uuid, at: "\(scratch.disk)/class/block/\(name)/dm/uuid")
        }
        let table =
            "Filename Type\n"
            + ["dm-0", "dm-1", "dm-2", "zram0", "sdz9"].map { "/dev/\($0) partition 1 0 -2\n" }.joined()
            + "/swapfile file 1 0 -3\n"
        #expect(Swap.unencrypted(table: table, sysfs: scratch.disk) == ["/dev/dm-2", "/dev/sdz9", "/swapfile"])
    }
}
