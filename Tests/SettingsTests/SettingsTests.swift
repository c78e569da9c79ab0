import Settings
import Support

@Suite struct SettingsTests {
    func load(_ bytes: Bytes) throws -> Settings {
        let scratch = try Scratch()
        return try Settings(path: put(bytes, at: "\(scratch.disk)/config"))
    }

    @Test func writablePathsAddUp() throws {
        let settings = try load("confine-writable = /a b /c,/d\nconfine-writable = /e\n".bytes)
        #expect(settings.writableForReaders == ["/a b", "/c", "/d", "/e"])
    }

    static let clean = "# mine\nmaildir = /mail/in box\ntickets = off\nidle = 2m\ntransport = msmtp -a 'my work'\n"

    @Test(arguments: [
        clean, "\u{FEFF}" + clean, "[mayfly]\n" + clean, clean.replacing("\n", with: " \r\n"),
        clean.replacing(" = ", with: "\u{A0}=\t"),
        "  Maildir=\"/mail/in box\"\ntickets = No  # two machines\nidle=120s\ntransport = \"msmtp -a 'my work'\"",
    ])
    func readsTheFileAsPeopleSaveIt(text: String) throws {
        for bytes in [text.bytes, Bytes(try #require(text.drop { $0 == "\u{FEFF}" }.data(using: .utf16)))] {
            let settings = try load(bytes)
            #expect(settings.maildir == "/mail/in box")
            #expect(!settings.usesTickets)
            #expect(settings.idleSeconds == 120)
            #expect(settings.transport == "msmtp -a 'my work'")
            #expect(settings.warnings.isEmpty)
        }
    }

    @Test func mistakesAreNamed() throws {
        #expect(try load("ticket = off".bytes).warnings.first?.hasSuffix("did you mean 'tickets'?") == true)
        #expect(
            #expect(throws: Failure.self) { try load("tickets = maybe".bytes) }?.what.hasSuffix(
                "tickets cannot be 'maybe'") == true)
        #expect(#expect(throws: Failure.self) { try load("tickets off".bytes) }?.what.contains("tickets off") == true)
    }

    @Test func allowClearMatchesWholeAddressesAndDomains() throws {
        let settings = try load("allow-clear = Root, a@x.example @y.example; z.example *@w.example".bytes)
        #expect(
            ["root", "A@x.example", "b@y.example", "c@z.example", "d@w.example"].allSatisfy(settings.allowsInClear))
        #expect(
            !["b@x.example", "b@sub.y.example", "b@noty.example", "y.example@evil.example", "root@x.example"].contains(
                where: settings.allowsInClear))
    }

    @Test func aStarCoversEveryAddressAndNoName() throws {
        let settings = try load("allow-clear = *".bytes)
        #expect(settings.allowsInClear("kim@example.net"))
        #expect(!["root", "*"].contains(where: settings.allowsInClear))
        #expect(settings.warnings.isEmpty)
    }

    @Test(arguments: [
        "*.example.org", "@*.example.org", "*@*", "kim@", "@", "<kim@example.org>", "k*@example.org", "@müller.de",
        ".org",
    ])
    func aPatternThatMatchesNothingIsNamed(pattern: String) throws {
        let warnings = try load("allow-clear = root @a.example *@b.example \(pattern)".bytes).warnings
        #expect(warnings.map { $0.contains("'\(pattern)'") } == [true])
    }
}
