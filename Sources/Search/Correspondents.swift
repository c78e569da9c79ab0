import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Settings

/// Whom a few letters may stand for. It only suggests, and each suggestion shows the whole address.
public struct Correspondents {
    /// They bound the wait: the newest messages that are looked at, and those opened where the index lacks them.
    private static let mostMessages = 300
    private static let mostOpened = 3000

    private let profile: UserProfile
    private let vault: Vault

    public init(_ profile: UserProfile, _ vault: Vault) {
        self.profile = profile
        self.vault = vault
    }

    /// Returns matches as a user would type them: contacts and groups, then those written to, then others, the latest
    /// first.
    public func matching(_ typed: String, searchesMail: Bool = true) throws -> [String] {
        let wanted = Folding.fold(typed)
        guard !wanted.isBlank else { return [] }
        let isWanted = { (mailbox: Address) in Self.hasWord(starting: wanted, in: "\(mailbox.name) \(mailbox.address)")
        }
        let contacts = try vault.addressBook.allContacts()
        let current = contacts.filter { !$0.isBlocked }.flatMap { $0.addresses.map($0.mailbox) }
        let groups = try vault.addressBook.allGroups().map(\.name).filter { Self.hasWord(starting: wanted, in: $0) }
        let known = Set(contacts.flatMap(\.addresses))
        let names = Set(contacts.flatMap { Lookalikes.forms(of: $0.name) })
        // Anyone can write under a contact's name, and must not be offered in their place.
        let inBook = try inAddressBook(typed).filter { !known.contains($0.address.lowercased()) }
        let others = try (searchesMail ? inMail(typed) : []).filter {
            isWanted($0) && !known.contains($0.address.lowercased()) && !$0.name.contains("@")
                && names.isDisjoint(with: Lookalikes.forms(of: $0.name))
        }
        return groups + (current.filter(isWanted) + (inBook + others).distinct { $0.address.lowercased() }).map(\.typed)
    }

    /// Runs the command as mutt runs its query_command. Each line that counts has an address, a tab and a name.
    private func inAddressBook(_ typed: String) throws -> [Address] {
        guard let command = profile.settings.addressCommand else { return [] }
        let script =
            ["'%s'", "\"%s\"", "%s"].first(where: command.contains).map { command.replacing($0, with: "\"$1\"") }
            ?? command + " \"$1\""
        let lines = try Subprocess.output(of: Subprocess.shell(script, [typed]))?.text.lines ?? []
        return lines.map { $0.split(separator: "\t", omittingEmptySubsequences: false) }.compactMap { columns in
            Address.normalized(columns[0].trimmed).map {
                Address(name: columns.dropFirst().first?.trimmed.safeLine ?? "", address: $0)
            }
        }
    }

    private func inMail(_ typed: String) throws -> [Address] {
        struct Enough: Error {}
        let folders = try Folders(profile.maildir)
        let junk = folders.folders(for: .junk).map { Query.not(.term(.folder($0.name(in: profile.maildir)))) }
        var selection = Selection()
        selection.queries = [.any([Query.Field.from, .to].map { .term(.words(Query.Words(typed, in: $0))) })] + junk
        selection.limit = Self.mostMessages
        var finder = Finder(profile, vault)
        finder.progress = { if $0 > Self.mostOpened { throw Enough() } }
        var found: [Summary] = []
        do { _ = try finder.find(selection) { found += $0 } } catch is Enough {}
        let sent = Set(folders.sent(by: profile.settings))
        let lists =
            found.filter { sent.contains($0.entry.folder) }.map(\.metadata.to) + found.map(\.metadata.from)
            + found.map(\.metadata.to)
        return lists.distinct.flatMap { AddressEntry.received($0.bytes) }.compactMap(\.mailbox)
    }

    private static func hasWord(starting wanted: Bytes, in text: String) -> Bool {
        let folded = Folding.fold(text)
        return folded.indices.contains { start in
            (start == 0 || " .@-_'".utf8.contains(folded[start - 1])) && folded[start...].starts(with: wanted)
        }
    }
}
