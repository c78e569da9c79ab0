import Maildir
import Octets
import Platform
import View

/// How to start a mail reader so that its temporary files, caches and indexes stay in the view.
struct MailReader {
    let arguments: [String]
    let variables: [String: String]

    init(_ command: String, maildir: Maildir, view: View) throws {
        let notmuch = "[database]\npath=\(maildir.path)\n[new]\ntags=inbox;unread\n[maildir]\nsynchronize_flags=true\n"
        let mblaze = try view.makeFolder(".mblaze")
        for name in ["profile", "filter"] where Files.exists("\(Environment.home)/.mblaze/\(name)") {
            try Files.makeLink("\(mblaze)/\(name)", to: "\(Environment.home)/.mblaze/\(name)")
        }
        try view.write("", to: ".mblaze/seq")
        variables = [
            "MAILDIR": maildir.path, "MAIL": maildir.path, "NOTMUCH_DATABASE": maildir.path,
            "NOTMUCH_CONFIG": try view.write(notmuch, to: ".notmuch-config"), "MBLAZE": mblaze,
            "MAILSEQ": "\(mblaze)/seq", "MAILCUR": "\(mblaze)/cur",
        ]
        let program = command.trimmed.prefix { !$0.isWhitespace }
        guard ["neomutt", "mutt"].contains(Files.name(of: String(program))) else {
            arguments = ReaderEnvironment.arguments(filling: command, with: maildir.path)
            return
        }
        // These run after the user's own settings, which may name any place on a disk.
        let settings = [
            "set tmpdir=$TMPDIR folder=$MAILDIR mbox_type=Maildir postponed=+.Drafts save_history=0 move=no",
            "unset header_cache message_cachedir record trash",
            "unignore X-Mayfly-Status X-Mayfly-Signer X-Mayfly-Burn X-Mayfly-Unsigned",
        ]
        let options = settings.map { " -e \($0.shellQuoted)" }.joined()
        arguments = ReaderEnvironment.arguments(
            filling: program + options + command.trimmed.dropFirst(program.count), with: maildir.path)
    }
}
