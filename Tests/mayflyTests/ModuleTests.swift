import Support

/// These tests hold the borders between modules. The compiler lets a file import whatever any of its dependencies does.
@Suite struct ModuleTests {
    /// What Package.swift says that each uses.
    let declared: [String: Set<String>]

    init() throws {
        let manifest = try contents("\(repository)/Package.swift").text
        let found = manifest.matches(of: /(?:module|program|worker|workerModule)\(\s*"([\w-]+)",\s*uses:\s*"([\w ]*)"/)
        declared = Dictionary(uniqueKeysWithValues: found.map { (String($0.1), Set($0.2.words)) })
    }

    func importLines(of module: String) throws -> [String] {
        let folders = ["Sources", "Sources/Workers"].map { "\(repository)/\($0)/\(module)" }.filter(Files.isFolder)
        let search = ["grep", "-rhE", "--include=*.swift", "^[^/\"]*\\bimport [A-Za-z]", "/dev/null"] + folders
        return try execute(search, environment: [:]).text.lines.filter { !$0.isEmpty }
    }

    /// - Parameter hidden: whether to count an `internal import`, of which nothing can show in an interface.
    func imports(of module: String, hidden: Bool = true) throws -> Set<String> {
        let lines = try importLines(of: module).map(\.words).filter { hidden || $0.first != "internal" }
        return Set(lines.compactMap { $0.drop { $0 != "import" }.dropFirst().first }).subtracting([
            "Glibc", "Synchronization",
        ])
    }

    func closure(of modules: Set<String>, by next: (String) throws -> Set<String>) rethrows -> Set<String> {
        var (reached, pending) = (modules, modules)
        while let module = pending.popFirst() {
            pending.formUnion(try next(module).subtracting(reached))
            reached.formUnion(pending)
        }
        return reached
    }

    @Test func eachModuleDeclaresExactlyWhatItImports() throws {
        let names = try ["Sources", "Sources/Workers"].flatMap { try Files.list("\(repository)/\($0)") }
        let modules = try names.filter { try $0 != "Workers" && !importLines(of: $0).isEmpty }
        try #require(modules.count > 10)
        for module in modules { #expect(try declared[module] == imports(of: module), "\(module)") }
    }

    @Test(arguments: "mayfly Inbox Setup Contacts Accounts Bridge Mount Send Read Search Mailstore Mail".words)
    func noPrivateKeyTypeIsInSight(of module: String) throws {
        let visible = try closure(of: try imports(of: module)) { try imports(of: $0, hidden: false) }
        #expect(visible.intersection(["Crypto", "Envelope", "OpenPGP", "Store"]) == [])
    }

    @Test func noParserIsLinkedWithTheKeysAndNoKeyWithAParser() {
        let linked = { (program: String) in closure(of: [program]) { declared[$0] ?? [] } }
        let libraries = linked("mayfly").filter { declared[$0] == nil }
        #expect(libraries == ["CCrypto", "CCurses", "CFuse", "CPlatform", "CSQLite"])
        #expect(linked("mayfly-parser").contains("CGMime"))
        #expect(linked("mayfly-parser").intersection(["Keys", "Crypto", "Store"]) == [])
    }

    @Test(arguments: ["Policy", "Model"]) func noFileClockOrProcessIsInReach(of module: String) throws {
        #expect(closure(of: [module]) { declared[$0] ?? [] }.contains("Platform") == false)
        #expect(try !importLines(of: module).contains { $0.contains("Glibc") })
    }
}
