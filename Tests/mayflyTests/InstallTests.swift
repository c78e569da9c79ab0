import Support

@Suite struct InstallTests {
    static let mainJob = """
        set -e; m=$1; echo "Subject: hi" >draft
        "$m" init --no-passphrase --email me@example.org; "$m" seal draft --to me@example.org | "$m" deliver
        "$m" view --yes Maildir/new/*; "$m" --version
        """

    let user: User

    init() throws {
        user = try User("Bob", .none)
        user.environment["MAYFLY_BINARY"] = binary
        // The scripts look for the toolchain; the installed binary is run without it.
        user.environment["TOOLS"] = Environment["PATH"]
    }

    @Test func installedItRunsCompletesAndCanBeRemoved() throws {
        try user.shell("PATH=$TOOLS \"$1\"/contrib/install --prefix 'my prefix'", repository).checked()
        #expect(try user.shell(Self.mainJob, "my prefix/bin/mayfly").checked().text.contains("envelope 2"))
        #expect(files(under: "\(user.home)/my prefix").count == 10 + (try Files.list("\(repository)/man").count))
        let shells = [
            "bash -c '. \"$0\"/bash-completion/completions/mayfly; COMP_WORDS=(mayfly --home x contact imp); COMP_CWORD=4; _mayfly; echo $COMPREPLY' \"$1\"",
            "zsh -fc 'compadd() { echo $offer }; words=(mayfly contact imp); CURRENT=3; . \"$0\"/zsh/site-functions/_mayfly' \"$1\"",
            "fish -N -c 'source $argv[1]/fish/vendor_completions.d/mayfly.fish; complete -C \"mayfly contact imp\"' \"$1\"",
        ]
        for script in shells {
            #expect(try user.shell(script, "my prefix/share").text.words.first == "import", "\(script)")
        }
        try user.shell("\"$1\"/contrib/install --prefix 'my prefix' --remove", repository).checked()
        #expect(files(under: "\(user.home)/my prefix").isEmpty)
    }

    @Test func doctorTellsOfEachServiceAndRecipeThatRunsAnotherCopy() throws {
        try user.run("init", "--no-passphrase")
        let unit = "\(user.home)/.config/systemd/user/mayfly-sync.service"
        try put("[Service]\nExecStart=\(Files.resolved(binary)) sync --watch\n", at: unit)
        try user.shell("mayfly setup procmail >.procmailrc && mayfly setup systemd | sh").checked()
        #expect(try user.attempt("doctor").text.contains("no service or procmail recipe runs another"))
        try user.copyInstallation()
        let named = {
            try user.shell("mayfly doctor").text.lines.filter { $0.contains("does not name the mayfly") }
                .map { Files.name(of: $0.words[1]) }.sorted()
        }
        let units = ["lock", "sweep", "sync", "watch"].map { "mayfly-\($0).service" }
        #expect(try named() == [".procmailrc"] + units)
        try put("# Once /opt/mayfly deliver\n:0 wr\n| mayfly deliver\n", at: "\(user.home)/.procmailrc")
        #expect(try named() == units)
    }

    @Test(arguments: ["mayfly-formats", "mayfly-network"]) func doctorTellsOfAHelperThatIsCutShort(helper: String)
        throws
    {
        try user.run("init", "--no-passphrase")
        try user.copyInstallation()
        let outcome = try user.shell("truncate -s 100000 bin/$1 && mayfly doctor", helper)
        #expect(outcome.status == 78)
        #expect(outcome.text.contains("\(helper), a helper of mayfly, does not start"))
    }

    @Test func withNoViAnotherEditorServes() throws {
        try user.run("init", "--no-passphrase")
        let script = "mkdir few; ln -s $(which gpg nano) few; PATH=$PWD/few \"$1\" doctor; rm few/nano"
        #expect(try !user.shell("unset EDITOR VISUAL; " + script, binary).text.contains("needed for writing"))
        #expect(
            try user.shell("unset EDITOR VISUAL; PATH=$PWD/few \"$1\" doctor", binary).text.contains("vi is missing"))
    }

    @Test(arguments: HelperProgram.allCases) func aMissingPieceIsNamedAndDefersMail(helper: HelperProgram) throws {
        try user.run("init", "--no-passphrase")
        try user.copyInstallation()
        try Files.remove("\(user.home)/bin/\(helper.rawValue)")
        for (command, status) in [("deliver", 75), ("filter", 75), ("list", 69), ("doctor 1>&2", 78)] {
            let outcome = try user.shell("mayfly \(command)", input: ordinary())
            #expect(outcome.status == status, "\(command)")
            #expect(outcome.errors.contains("\(helper.rawValue), a helper of mayfly, is missing"), "\(command)")
        }
        #expect(try user.shell("mayfly lock").status == 0)
    }

    @Test(.enabled(if: isLongRun && Environment["MAYFLY_BINARY"] != nil, "it is slow, and needs a release build"))
    func thePackageNamesWhatItNeedsAndNeedsNoSwift() throws {
        let package = try user.shell("PATH=$TOOLS \"$1\"/contrib/package", repository).checked().text.trimmed
        let depends = try user.shell("dpkg-deb --extract \"$1\" root; dpkg-deb --field \"$1\" Depends", package)
            .checked().text
        let libraries =
            "libssl libgmime libgpgme libqrencode libseccomp libgumbo libutf8proc libpng libical libytnef"
        for needed in libraries.words + ["gpg-agent"] { #expect(depends.contains(needed)) }
        #expect(try user.shell(Self.mainJob, "root/usr/bin/mayfly").checked().text.contains("verified"))
        let loadedAtStart = try user.shell(
            "readelf -d root/usr/bin/mayfly | sed -n 's/.*NEEDED.*\\[lib\\([a-z0-9+]*\\).*/\\1/p' | sort"
        ).text.words
        #expect(loadedAtStart == ["c", "crypto", "m"])
        #expect(try !user.shell("readelf -d root/usr/bin/mayfly").checked().text.contains("RUNPATH"))
    }

    @Test(.enabled(if: Environment["MAYFLY_BINARY"] != nil, "only a release holds its runtime"))
    func noPieceNeedsSwift() throws {
        let needed = try User("Bob", .none).shell(
            "for helper in '' -confine -parser -formats -gnupg -mount; do ldd \"$1$helper\"; done", binary
        ).checked().text
        #expect(needed.contains("libseccomp") && !needed.contains("libswift"), "\(needed)")
    }
}
