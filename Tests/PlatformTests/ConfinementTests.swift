import Support

@Suite struct ConfinementTests {
    let bob: User
    let intruder: Intruder

    init() throws {
        bob = try User("Bob", .withPassphrase)
        intruder = Intruder(against: bob)
    }

    func run(_ arguments: [String], within confinement: Confinement) throws -> Outcome {
        try execute(try confinement.command(arguments), environment: Confinement.environment)
    }

    func confinement(_ profile: String) -> Confinement {
        switch profile {
        case "converter": .converter(scratch: bob.scratch.memory, seconds: 60)
        case "gnupg": .gnupg(home: bob.scratch.memory, programs: ["/usr/bin/gpg"])
        case "reader": .reader(writing: [bob.scratch.memory])
        default: .parser
        }
    }

    @Test func unconfinedTheIntruderDoesEverything() throws {
        #expect(try execute(intruder.arguments, environment: [:]).text.trimmed == Intruder.report(Intruder.deeds))
    }

    @Test(arguments: ["parser", "converter", "gnupg"])
    func aHelperReachesNeitherVaultKeyringDiskNorNetwork(profile: String) throws {
        let outcome = try run(intruder.arguments, within: confinement(profile)).checked()
        #expect(outcome.text.trimmed == Intruder.report([]))
    }

    @Test func aReaderReachesNeitherKeyringDiskNorNetwork() throws {
        let outcome = try run(intruder.arguments, within: confinement("reader")).checked()
        #expect(outcome.text.trimmed == Intruder.report(["vault"]))
        let opener = try run(intruder.arguments, within: .reader(writing: [], usesNetwork: true)).checked()
        #expect(opener.text.trimmed == Intruder.report(["vault", "network"]))
    }

    @Test(arguments: [("parser", false), ("converter", true), ("gnupg", true), ("reader", true)])
    func onlyAParserCannotWriteInTheView(profile: String, writes: Bool) throws {
        let path = "\(bob.scratch.memory)/note"
        _ = try run(Subprocess.shell("echo note >\"$1\"", [path]), within: confinement(profile))
        #expect(Files.exists(path) == writes)
    }

    @Test func aParserHasALimitOnMemory() throws {
        let hog = ["/usr/bin/python3", "-I", "-S", "-c", "bytes(2 << 30)"]
        #expect(try run(hog, within: .parser).errors.contains("MemoryError"))
    }

    @Test func aConnectionReachesOnlyTheNetwork() throws {
        #expect(
            try run(intruder.arguments, within: .network(reading: [])).checked().text.trimmed
                == Intruder.report(["network"]))
    }
}
