import Model
import Octets
import Platform

/// The folders of a maildir by their names, and where a new one belongs.
public struct Folders {
    public let root: Maildir
    /// INBOX first, and then by name.
    public let all: [Maildir]
    /// The tops of the mailboxes that it holds, accounts of ours or not. The deepest come first.
    private let tops: [Maildir]

    /// Takes the folders of one account by itself.
    public init(account tree: Maildir, all: [Maildir]) {
        var root = tree
        root.accounts = [Maildir.Account(name: "", path: tree.path)]
        self.init(root, all: all)
    }

    public init(_ root: Maildir) throws { self.init(root, all: try root.folders()) }

    public init(_ root: Maildir, all: [Maildir]) {
        self.root = root
        let keyed = all.map { folder in
            let name = folder.name(in: root)
            let isAtTop = (root.account(of: folder)?.path ?? root.path) == root.path
            let isInbox = name == .inbox || (!isAtTop && name.steps.dropFirst() == ["INBOX"])
            return (
                folder: folder,
                key: (isAtTop ? "" : String(name.steps[0]), isInbox ? 0 : 1, name.text.lowercased(), folder.path)
            )
        }
        self.all = keyed.sorted { $0.key < $1.key }.map(\.folder)
        let inboxes = all.filter {
            Files.name(of: $0.path).uppercased() == FolderName.inbox.text && $0 != root && root.account(of: $0) == nil
        }
        let paths = root.accounts.map(\.path) + inboxes.map { Files.parent(of: $0.path) }
        tops = paths.distinct.sorted { $0.utf8.count > $1.utf8.count }.map(Maildir.init)
    }

    /// Where the top holds several accounts, that of the first.
    public var inbox: Maildir {
        all.first { $0.name(in: root).steps.last?.uppercased() == FolderName.inbox.text } ?? all.first ?? root
    }

    /// Throws unless there is such a folder.
    public func existing(_ typed: String) throws -> Maildir {
        if let folder = find(typed) { return folder }
        let names = all.map { $0.name(in: root).text }
        let guess = typed.lowercased().closest(among: names.map { $0.lowercased() })
        let hint =
            names.first { [typed.lowercased(), guess].contains($0.lowercased()) }.map { "did you mean '\($0)'?" }
            ?? "'mayfly folders' lists them"
        throw Failure(.noSuchFile, "there is no folder '\(typed)'", hint: hint)
    }

    /// Finds a folder by its name, or by its path.
    public func find(_ typed: String) -> Maildir? {
        guard !typed.isEmpty, !typed.split(separator: "/").contains("..") else { return nil }
        if typed.hasPrefix("/") { return all.first { Files.resolved($0.path) == Files.resolved(typed) } }
        let wanted = FolderName(below: typed)
        var alike = all.filter { $0.name(in: root) == wanted }
        if alike.isEmpty,
            let account = root.accounts.first(where: { $0.path == root.path && typed.hasPrefix($0.name + "/") })
        {
            return find(String(typed.dropFirst(account.name.count + 1)), in: Maildir(account.path))
        }
        alike.sort { $0.path < $1.path }
        let unmade = wanted == .inbox && all.isEmpty ? root : nil
        return alike.first { $0.name(in: root).text == wanted.text } ?? alike.first ?? unmade
    }

    /// The folder that mail is to be filed in. Nil if there is none, and a typo could have named it.
    /// It is in the mail's own mailbox, unless the name starts with that of another. The usual ones are made as they
    /// are needed.
    public func destination(_ typed: String, beside neighbour: Maildir? = nil) throws -> Maildir? {
        if typed.hasPrefix("/"), let folder = find(typed) { return folder }
        let (top, name) = split(typed, beside: neighbour)
        let role = FolderRole.allCases.first { $0.rawValue.lowercased() == name.lowercased() }
        if let folder = role.flatMap({ FolderRoles.folder(for: $0, in: top) }) ?? find(name, in: top) { return folder }
        _ = try place(for: typed, beside: neighbour)
        return role.map { folder(for: $0, beside: top) }
    }

    /// Where a folder of this name would be, in the layout that is there. It is not made.
    public func place(for typed: String, beside neighbour: Maildir? = nil) throws -> Maildir {
        let (top, name) = split(typed, beside: neighbour)
        let isAccount = root.account(of: top) != nil
        let nests = isNested && !isAccount
        let steps = name.split(omittingEmptySubsequences: false) { $0 == "/" || (!nests && !isAccount && $0 == ".") }
            .map(String.init)
        let reserved: Set<String> = nests ? ["", "cur", "new", "tmp"] : [""]
        let isSound = steps.allSatisfy { !reserved.contains($0) && !$0.hasPrefix(".") && $0.trimmed == $0 }
        guard isSound, typed == typed.safeLine, !typed.hasPrefix("~"),
            isAccount || nests || !SyncNames.isOurs(".\(name)")
        else {
            throw Failure(.usage, "'\(typed)' cannot name a folder", hint: "use a name such as Receipts or Work/2025")
        }
        guard isAccount ? FolderPath.fits(steps) : name.utf8.count <= FolderPath.longest else {
            throw Failure(.usage, "'\(typed)' is too long for a folder", hint: "use a shorter name")
        }
        if isAccount { return Maildir(top.path + FolderPath.path(for: steps)) }
        return nests ? Maildir("\(top.path)/\(name)") : top.folder(steps.joined(separator: "."))
    }

    /// The mailbox that a name starts with, or else that of the neighbour; and the name within it.
    private func split(_ typed: String, beside neighbour: Maildir?) -> (top: Maildir, name: String) {
        for top in tops {
            let label = root.account(of: top)?.name ?? top.name(in: root).text
            if top != root || !root.accounts.isEmpty, typed.hasPrefix(label + "/") {
                return (top, String(typed.dropFirst(label.count + 1)))
            }
        }
        return (top(of: neighbour ?? inbox), typed)
    }

    private func find(_ name: String, in top: Maildir) -> Maildir? {
        let wanted = FolderName(below: name)
        guard !name.isEmpty, !name.split(separator: "/").contains("..") else { return nil }
        let alike = all.filter { self.name(of: $0, in: top) == wanted && self.top(of: $0) == top }
        return alike.first { self.name(of: $0, in: top).text == wanted.text } ?? alike.first
            ?? (wanted == .inbox && all.isEmpty ? root : nil)
    }

    private func name(of folder: Maildir, in top: Maildir) -> FolderName {
        let path = Files.remainder(of: folder.path, below: top.path) ?? ""
        return root.account(of: top) == nil ? FolderName(below: path) : FolderName(steps: FolderPath.steps(of: path))
    }

    /// The one that is there, or else where it would be.
    /// - Parameter neighbour: tells which mailbox is meant, where the top holds several.
    public func folder(for role: FolderRole, beside neighbour: Maildir? = nil) -> Maildir {
        let top = top(of: neighbour ?? inbox)
        let found = named(role).filter { self.top(of: $0) == top }
        return FolderRoles.folder(for: role, in: top) ?? found.min {
            $0.name(in: root).steps.count < $1.name(in: root).steps.count
        }
            ?? (isNested && root.account(of: top) == nil
                ? Maildir("\(top.path)/\(role.rawValue)") : top.folder(role.rawValue))
    }

    /// Returns the role's folders in every mailbox.
    public func folders(for role: FolderRole) -> [Maildir] {
        (tops.compactMap { FolderRoles.folder(for: role, in: $0) }.filter(all.contains) + named(role)).distinct
    }

    /// The folders whose mail a provider may delete by itself.
    public var discards: [Maildir] { folders(for: .trash) + folders(for: .junk) }

    /// Returns the role's folders at the top of a mailbox, or under its INBOX or a provider's [prefix]. "Work/Archive"
    /// is the user's own.
    private func named(_ role: FolderRole) -> [Maildir] {
        all.filter { folder in
            let name = name(of: folder, in: top(of: folder))
            return FolderRole(of: name) == role
                && name.steps.dropLast().allSatisfy { $0.uppercased() == FolderName.inbox.text || $0.hasPrefix("[") }
        }
    }

    private func top(of folder: Maildir) -> Maildir {
        tops.first { Files.remainder(of: folder.path, below: $0.path) != nil } ?? root
    }

    /// The layout goes by the majority, since earlier releases put a .Drafts into either.
    public var isNested: Bool {
        let below = all.filter { $0 != root }
        let dotted = below.count { $0.path.utf8.dropFirst(root.path.utf8.count).starts(with: "/.".utf8) }
        return 2 * dotted < below.count || (!below.isEmpty && !all.contains(root) && dotted < below.count)
    }
}
