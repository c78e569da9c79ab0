import Maildir
import Octets
import Platform
import View

/// How to start a mail reader so that its temporary files, caches and indexes stay in the view.
struct MailReader {
    let arguments: [String]
    let variables: [String: String]

    /// What differs between a maildir of copies and a mounted one.
    struct Setting {
        let maildir: Maildir
        let inbox: Maildir
        /// The folder that notmuch makes its .notmuch in.
        let index: String
        /// For mutt and neomutt.
        let muttCommands: [String]
        var variables: [String: String] = [:]
    }

    init(_ command: String, _ setting: Setting, view: View) throws {
        let maildir = setting.maildir
        let database = "[database]\npath=\(setting.index)\nmail_root=\(maildir.path)\n"
        let notmuch = database + "[new]\ntags=inbox;unread\n[maildir]\nsynchronize_flags=true\n"
        let mblaze = try view.makeFolder(".mblaze")
        for name in ["profile", "filter"] where Files.exists("\(Environment.home)/.mblaze/\(name)") {
            try Files.makeLink("\(mblaze)/\(name)", to: "\(Environment.home)/.mblaze/\(name)")
        }
        try view.write("", to: ".mblaze/seq")
        variables = [
            "MAILDIR": maildir.path, "MAIL": setting.inbox.path, "NOTMUCH_DATABASE": setting.index,
            "NOTMUCH_CONFIG": try view.write(notmuch, to: ".notmuch-config"), "MBLAZE": mblaze,
            "MAILSEQ": "\(mblaze)/seq", "MAILCUR": "\(mblaze)/cur",
        ].merging(setting.variables) { $1 }
        let program = command.trimmed.prefix { !$0.isWhitespace }
        guard ["neomutt", "mutt"].contains(Files.name(of: String(program))) else {
            arguments = ReaderEnvironment.arguments(filling: command, with: maildir.path)
            return
        }
        // These run after the user's own settings, which may name any place on a disk.
        let settings = [
            "set tmpdir=$TMPDIR mbox_type=Maildir save_history=0", "unset header_cache message_cachedir",
            "unignore X-Mayfly-Status X-Mayfly-Signer X-Mayfly-Burn X-Mayfly-Unsigned",
        ]
        let options = (settings + setting.muttCommands).map { " -e \($0.shellQuoted)" }.joined()
        arguments = ReaderEnvironment.arguments(
            filling: program + options + command.trimmed.dropFirst(program.count), with: maildir.path)
    }
}
