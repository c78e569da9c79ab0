import Model
import Settings
import Support

@testable import mayfly

@Suite struct ManualTests {
    func page(_ name: String) throws -> [String] { try contents("\(repository)/man/\(name)").text.lines }

    func taskPages() throws -> [String] {
        try Files.list("\(repository)/man").filter { $0.hasSuffix(".7") }.flatMap(page)
    }

    @Test func helpStartsWithTenCommandsOnOneScreen() throws {
        let bob = try User("Bob", .none)
        let first = try bob.run("help").text.lines
        #expect(first.count { $0.hasPrefix("  ") } == 10)
        #expect(first.count <= 24)
        #expect(first.filter { $0.count > 80 } == [])
        let all = try bob.run("help", "all").text
        #expect(allCommands.map(\.name).filter { !all.contains("  \($0) ") } == [])
    }

    @Test(arguments: allCommands.map(\.name))
    func everyCommandHasItsEntryWithEveryOptionAndAnExampleThatParses(name: String) throws {
        let command = try #require(allCommands.first { $0.name == name })
        #expect(try page("mayfly.1").contains { $0.hasPrefix(".It Cm \(name) Ta ") })
        let lines = try taskPages()
        let start = try #require(lines.firstIndex { ($0 + " ").hasPrefix(".It Cm \(name) ") })
        let heads = lines[start...].prefix { $0.hasPrefix(".It Cm") }
        let text = lines[heads.endIndex...].prefix {
            !$0.hasPrefix(".Sh") && (!$0.hasPrefix(".It Cm") || $0.hasPrefix(".It Cm \(name) "))
        }
        let entry = (heads + text).joined(separator: " ") + " "
        let shared = lines.drop { $0 != "All of these take:" }.prefix { $0 != ".El" }.joined(separator: " ") + " "
        let described = entry + (["write", "reply", "forward"].contains(name) ? shared : "")
        #expect(command.options.filter { !described.contains("Fl \($0.spelling.dropFirst()) ") } == [])

        let help = try User("Bob", .none).run(name.words + ["--help"]).text
        #expect(command.options.filter { !help.contains("  \($0.usage)") } == [])
        #expect(help.contains(command.example))
        let line = command.example.components(separatedBy: "mayfly ").last?.prefix { !"<>|)".contains($0) } ?? ""
        let words = try execute(Subprocess.shell("printf '%s\\n' \(line)"), environment: [:]).text.trimmed.lines
        let (found, rest) = try Arguments.findCommand(in: words)
        #expect(found.name == name)
        #expect(try !Arguments(rest, for: found).has(.help))
    }

    @Test func everyCommonOptionExitCodeStatusAndSettingIsThere() throws {
        let items = { (name: String) in
            try page(name).filter { $0.hasPrefix(".It ") }.map { $0.words.prefix(3).joined(separator: " ") }
        }
        let wanted =
            Option.common.map { ".It Fl -\($0.name)" } + ExitCode.allCases.map { ".It \($0.rawValue)" }
            + Status.allCases.map { ".It Sy \($0.rawValue)" }
        #expect(try Set(wanted).subtracting(items("mayfly.1") + items("mayfly-inbox.7")) == [])
        #expect(
            try Set(Settings.Name.allCases.map { ".It Ic \($0.rawValue)" }).subtracting(items("mayfly-config.5")) == [])
    }

    @Test func everyTestThatTheThreatModelNamesExists() throws {
        let named = try page("mayfly-security.7").flatMap { $0.split { !$0.isLetter } }.filter {
            $0.hasSuffix("Tests") && $0 != "Tests"
        }
        let sources = try files(under: "\(repository)/Tests").filter { $0.hasSuffix(".swift") }.map {
            try contents($0).text
        }.joined()
        #expect(named.count > 10)
        #expect(named.filter { !sources.contains("struct \($0) ") } == [])
    }

    @Test(arguments: [
        (["veiw"], "'view'"), (["contact", "imprt"], "'contact import'"), (["import"], "'contact import'"),
        (["seal", "--kep"], "'--keep'"), (["setup", "procmial"], "'procmail'"),
    ])
    func aTypoGetsASuggestion(arguments: [String], suggestion: String) throws {
        let outcome = try User("Bob", .none).attempt(arguments)
        #expect(outcome.status == 64)
        #expect(outcome.errors.contains("did you mean \(suggestion)?"))
    }
}
