import Support

/// The programs that people really use, behind the sandbox.
@Suite struct OrdinaryReaderTests {
    let alice: User
    let bob: User
    let path: String

    init() throws {
        (alice, bob) = try User.pair(ticketed: true)
        path = try bob.receive(ordinary())
        bob.environment["XDG_RUNTIME_DIR"] = "\(bob.scratch.memory)/run"
        try Files.makeFolder("\(bob.scratch.memory)/run")
    }

    @Test(arguments: [
        ("vim", ["G", "o", "Dusk", "Escape", ":wq", "Enter"]), ("nano -B", ["M-/", "Dusk", "C-o", "Enter", "C-x"]),
        ("kak", ["g", "e", "o", "Dusk", "Escape", ":wq", "Enter"]),
    ])
    func anEditorWritesAnAnswerAndLeavesNothing(editor: String, keys: [String]) throws {
        try put("set backup backupdir=~/.saves undofile undodir=~/.saves\n", at: "\(bob.home)/.vimrc")
        try Files.makeFolder("\(bob.home)/.saves")
        let letter = try bob.receive(alice.letter(to: bob))
        let terminal = try Tmux(bob, "EDITOR='\(editor)' mayfly reply --yes \(letter)")
        try terminal.wait(for: "Noon at the bridge.")
        for key in keys {
            try terminal.press(key)
            // Or the next key would be taken for part of an escape sequence.
            if key == "Escape" { Clock.sleep(milliseconds: 300) }
        }
        #expect(try !terminal.wait(for: "ended with 0").contains("not kept"))
        #expect(try alice.opened(bob.takeOneSent().mail).text.contains("Dusk"))
        #expect(files(under: bob.home, holding: "Noon") == [])
    }

    @Test func lessPages() throws {
        let terminal = try Tmux(bob, "PAGER=less mayfly view \(path)")
        try terminal.wait(for: "(END)")
        try terminal.press("q")
        #expect(try !terminal.wait(for: "ended with 0").contains("not kept"))
    }

    @Test func theUsersGPGSignsInsideAndAfterwards() throws {
        let make = "mkdir -m 700 .gnupg; gpg --batch --passphrase '' --quick-gen-key bob@example.org nistp256"
        try bob.shell("\(make); gpgconf --kill gpg-agent").checked()
        let signing = "echo hi | gpg --clearsign | gpg --verify"
        try bob.run("view", path, "--with", "\(signing) && true {}")
        try bob.shell(signing).checked()
    }

    @Test func aDesktopProgramFindsItsDisplayButNoEditorsServer() throws {
        for name in ["wayland-0", "emacs/server"] { try put("", at: "\(bob.scratch.memory)/run/\(name)") }
        #expect(try bob.run("mount", "--with", "ls $XDG_RUNTIME_DIR").text == "wayland-0\n")
    }

    @Test(arguments: [
        "mayfly view \"$1\" --with \"$2 {}\"", "mayfly mount --with \"$2\"", "EDITOR=$2 mayfly write alice --edit",
    ])
    func whatIsSavedInTheViewIsNamed(command: String) throws {
        let script = "echo 1 | tee ~/lease.pdf ~/.aliases ~/.lesshst ~/.cache/x $TMPDIR/x"
        let outcome = try bob.shell(command, path, "sh " + put(script, at: "\(bob.home)/saver"))
        #expect(outcome.errors.contains("in the view: ~/.aliases, ~/lease.pdf;"), "\(outcome)")
    }

    @Test func mailThatIsSavedUnderAMountIsNotCalledLost() throws {
        #expect(try !bob.run("mount", "--with", "cat {}/new/* >~/Box").errors.contains("not kept"))
    }

    @Test func aReaderHasNoNetworkAndItsSendmailIsMayfly() throws {
        for family in ["AF_INET", "AF_INET6"] {
            let outcome = try bob.attempt("mount", "--with", "python3 -c 'from socket import *; socket(\(family))'")
            #expect(outcome.errors.contains("Permission denied"))
        }
        try bob.run("mount", "--with", "printf 'Subject: x\\n\\nDusk\\n' | sendmail alice@example.org")
        #expect(try alice.status(of: bob.takeOneSent().mail) == "verified")
    }

    @Test func neomuttWithAServerOfItsOwnSendsThroughMayfly() throws {
        let editor = try put("printf '\\nDusk\\n' >>\"$1\"", at: "\(bob.home)/editor")
        let settings =
            "folder=~/Maildir from=\(bob.address) editor='sh \(editor)' fast_reply abort_unmodified=no copy=no"
        try put("set \(settings) smtp_url=smtp://127.0.0.1:1 sendmail=/bin/false\n", at: "\(bob.home)/.neomuttrc")
        let terminal = try Tmux(bob, "mayfly mount --with 'neomutt -s Plans alice@example.org'")
        try terminal.wait(for: "y:Send")
        try terminal.press("y")
        try terminal.wait(for: "ended with 0")
        #expect(try alice.opened(bob.takeOneSent().mail).text.contains("Dusk"))
    }

    @Test(arguments: [
        "$TMPDIR/copy.txt", "~/.session-notes.txt", "~/.local/share/keep.txt", "$XDG_RUNTIME_DIR/keep.txt",
    ])
    func aDocumentIsNamedWhereverItWasSaved(place: String) throws {
        #expect(try bob.run("view", "--keep", path, "--with", "cp {}/message.txt \(place)").errors.contains("not kept"))
    }
}
