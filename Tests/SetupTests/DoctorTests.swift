import Support

@testable import Mailstore
@testable import Setup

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
        #expect(
            Swap(mounts: "", sysfs: scratch.disk).unencrypted(in: table) == ["/dev/dm-2", "/dev/sdz9", "/swapfile"])
    }

    @Test func aSwapFileIsAsSafeAsEveryDeviceOfItsFilesystem() throws {
        let scratch = try Scratch()
        for (device, uuid) in [
            ("fs/btrfs/a/devices/dm-0", "CRYPT-LUKS2"), ("fs/btrfs/b/devices/dm-1", "CRYPT-LUKS2"),
            ("fs/btrfs/b/devices/sdb", ""),
            ("dev/block/254:2", "CRYPT-PLAIN"), ("dev/block/254:3", "CRYPT-INTEGRITY"),
        ] { try put(uuid, at: "\(scratch.disk)/\(device)/dm/uuid") }
        let mounts = """
            1 0 8:1 / / rw - ext4 /dev/sda1 rw
            2 1 0:31 /@swap /my\\040swap rw shared:1 - btrfs /dev/dm-0 rw
            3 1 0:32 / /mixed rw - btrfs /dev/dm-1 rw
            4 1 254:2 / /crypt rw - ext4 /dev/dm-2 rw
            5 1 254:2 / /covered rw - ext4 /dev/dm-2 rw
            6 5 254:3 / /covered rw - ext4 /dev/dm-3 rw
            """
        let unsafe = ["/mixed/file", "/crypto/file", "/covered/file"]
        let table =
            "Filename Type\n" + (["/my\\040swap/file", "/crypt/file"] + unsafe).map { "\($0) file 1 0 -2\n" }.joined()
        #expect(Swap(mounts: mounts, sysfs: scratch.disk).unencrypted(in: table) == unsafe)
    }
}
