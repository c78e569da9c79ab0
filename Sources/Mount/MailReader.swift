import Maildir
import Mailstore
import Model
import Octets
import Platform
import Settings
import View

/// How to start a mail reader so that its temporary files, caches and indexes stay in the view.
struct MailReader {
    let arguments: [String]
    let variables: [String: String]

    /// - Parameter maildir: the mount, where the reader has the account's maildir.
    init(_ command: String, _ profile: UserProfile, mountedAt maildir: Maildir, view: View) throws {
        let folders = try Folders(profile.maildir)
        let mounted = { (folder: Maildir) in folder.rebased(from: profile.maildir, onto: maildir).path }
        let index = try view.makeFolder(".index")
        let database = "[database]\npath=\(index)\nmail_root=\(maildir.path)\n"
        let notmuch = database + "[new]\ntags=inbox;unread\n[maildir]\nsynchronize_flags=true\n"
        let mblaze = try view.makeFolder(".mblaze")
        for name in ["profile", "filter"] where Files.exists("\(Environment.home)/.mblaze/\(name)") {
            try Files.makeLink("\(mblaze)/\(name)", to: "\(Environment.home)/.mblaze/\(name)")
        }
        try view.write("", to: ".mblaze/seq")
        variables = [
            "MAILDIR": maildir.path, "MAIL": mounted(folders.inbox), "NOTMUCH_DATABASE": index,
            "NOTMUCH_CONFIG": try view.write(notmuch, to: ".notmuch-config"), "MBLAZE": mblaze,
            "MAILSEQ": "\(mblaze)/seq", "MAILCUR": "\(mblaze)/cur",
            "MAYFLY_DRAFTS": mounted(folders.folder(for: .drafts)),
            "MAYFLY_SENDMAIL": try ReaderEnvironment.sendmail(in: view),
        ]
        try Self.keepAercFromCopying(in: view)
        let program = command.trimmed.prefix { !$0.isWhitespace }
        guard ["neomutt", "mutt"].contains(Files.name(of: String(program))) else {
            arguments = ReaderEnvironment.arguments(filling: command, with: maildir.path)
            return
        }
        // These run after the user's own settings, which may name any place on a disk, and any server.
        // A copy in `record` would outlast a letter that burns.
        let settings = [
            "set tmpdir=$TMPDIR mbox_type=Maildir save_history=0 postponed=$MAYFLY_DRAFTS",
            "set sendmail=$MAYFLY_SENDMAIL", "unset smtp_url header_cache message_cachedir record",
            "unignore X-Mayfly-Status X-Mayfly-Signer X-Mayfly-Burn X-Mayfly-Unsigned",
        ]
        let options = settings.map { " -e \($0.shellQuoted)" }.joined()
        arguments = ReaderEnvironment.arguments(
            filling: program + options + command.trimmed.dropFirst(program.count), with: maildir.path)
    }

    /// Its own copy of sent mail would be a second one, and would outlast a letter that burns.
    private static func keepAercFromCopying(in view: View) throws {
        let name = ".home/.config/aerc/accounts.conf"
        let link = "\(view.path)/\(name)"
        guard Files.isInside(Files.parent(of: link), view.path),
            let settings = try? Files.read(link)
        else { return }
        try Files.remove(link)
        try view.write(
            settings.text.lines.filter { !$0.trimmed.hasPrefix("copy-to") }.joined(separator: "\n"), to: name)
    }
}
