import Support
import View

@Suite struct ViewTests {
    let scratch: Scratch

    init() throws { scratch = try Scratch() }

    @Test func wipingOverwritesAndFollowsNoLink() throws {
        let (secret, outside) = (
            try put("secret", at: "\(scratch.memory)/view/deep/file"), try put("outside", at: "\(scratch.disk)/file")
        )
        try Files.makeLink("\(scratch.memory)/view/link", to: scratch.disk)
        try Files.setPermissions(secret, 0o400)
        let held = try File(reading: secret)
        try Shredder.wipe("\(scratch.memory)/view")
        #expect(try held.read(0..<6).isAllZero)
        #expect(!Files.exists("\(scratch.memory)/view"))
        #expect(try contents(outside).text == "outside")
    }

    @Test func shreddingSparesAFileWithAnotherName() throws {
        let path = try put("mail", at: "\(scratch.disk)/a")
        try FileManager.default.linkItem(atPath: path, toPath: "\(scratch.disk)/b")
        let held = try File(reading: path)
        try Shredder.shred(path)
        #expect(try held.read(0..<4).text == "mail")
        try Shredder.shred("\(scratch.disk)/b")
        #expect(try held.read(0..<4).isAllZero)
    }

    @Test(arguments: ["printf %s {}/a", "printf %s '{}/a'", "printf %s \"{}/a\"", "printf %s '{}'/a"])
    func aPathIsPassedAndNeverPastedIn(command: String) throws {
        let path = "/it's a $(folder); \"x\""
        #expect(
            try execute(ReaderEnvironment.arguments(filling: command, with: path), environment: [:]).text == path + "/a"
        )
    }
}
