import Model
import Octets
import Platform

/// The folders of a maildir by their names, and where a new one belongs.
public struct Folders {
    /// Filesystems allow 255 bytes, and Maildir++ puts a whole name into one.
    private static let longestName = 200

    public let root: Maildir
    /// INBOX first, and then by name.
    public let all: [Maildir]

    public init(_ root: Maildir) throws { self.init(root, all: try root.folders()) }

    public init(_ root: Maildir, all: [Maildir]) {
        self.root = root
        let key = { (folder: Maildir) in
            (folder.name(in: root) == .inbox ? 0 : 1, folder.name(in: root).text.lowercased(), folder.path)
        }
        self.all = all.sorted { key($0) < key($1) }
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

    /// By its name, or by its path.
    public func find(_ typed: String) -> Maildir? {
        guard !typed.isEmpty, !typed.split(separator: "/").contains("..") else { return nil }
        if typed.hasPrefix("/") { return all.first { Files.resolved($0.path) == Files.resolved(typed) } }
        let wanted = FolderName(below: typed)
        let alike = all.filter { $0.name(in: root) == wanted }
        let unmade = wanted == .inbox && all.isEmpty ? root : nil
        return alike.first { $0.name(in: root).text == wanted.text } ?? alike.first ?? unmade
    }

    /// Where a folder of this name would be, in the layout that is there. It is not made.
    public func place(for typed: String) throws -> Maildir {
        let steps = typed.split(omittingEmptySubsequences: false) { $0 == "/" || (!isNested && $0 == ".") }
        let reserved: Set<Substring> = isNested ? ["", "cur", "new", "tmp"] : [""]
        let isSound = steps.allSatisfy { !reserved.contains($0) && !$0.hasPrefix(".") && $0.trimmed == $0 }
        guard isSound, typed == typed.safeLine, typed.utf8.count <= Self.longestName, !typed.hasPrefix("~") else {
            throw Failure(.usage, "'\(typed)' cannot name a folder", hint: "use a name such as Receipts or Work/2025")
        }
        let name = try SyncGuards.isSynced(root) ? spelledForSync(typed) : typed
        guard name.utf8.count <= Self.longestName else {
            throw Failure(.usage, "'\(typed)' is too long for a folder", hint: "use a shorter name")
        }
        return isNested ? Maildir("\(root.path)/\(name)") : root.folder(name.replacing("/", with: "."))
    }

    /// Mail in a folder that the sync tool cannot make there would vanish from the server. The folders that it has made
    /// show how it spells.
    private func spelledForSync(_ typed: String) throws -> String {
        let made = all.compactMap { Files.remainder(of: $0.path, below: account(of: $0).path)?.dropFirst() }
        let keepsUnicode = made.contains { !$0.allSatisfy(\.isASCII) }
        let name = keepsUnicode ? typed : ModifiedUTF7.encode(typed)
        guard isNested else { return name }

        let top = account(of: Maildir("\(root.path)/\(name)")).path
        let inner = String(Files.remainder(of: "\(root.path)/\(name)", below: top)?.dropFirst() ?? "")
        let (nests, dots) = (
            made.contains { $0.contains("/") }, made.contains { !$0.hasPrefix(".") && $0.contains(".") }
        )
        if dots, !nests { return name.dropLast(inner.count) + inner.replacing("/", with: ".") }
        let isByOfflineimap = Files.exists("\(root.path)/\(SyncNames.decoy)")
        guard !inner.contains(".") || dots, !inner.contains("/") || nests || !isByOfflineimap else {
            throw Failure(
                .usage, "the sync tool may be unable to make a folder '\(typed)' on the server",
                hint: "use a name with no dot or slash, or make the folder on the server and sync")
        }
        return name
    }

    /// The one that is there, or else where it would be.
    /// - Parameter neighbour: tells which account is meant, where the top holds several.
    public func folder(for role: FolderRole, beside neighbour: Maildir? = nil) -> Maildir {
        let account = account(of: neighbour ?? inbox)
        let found = folders(for: role).filter { self.account(of: $0) == account }
        return found.min { $0.name(in: root).steps.count < $1.name(in: root).steps.count }
            ?? (isNested ? Maildir("\(account.path)/\(role.rawValue)") : root.folder(role.rawValue))
    }

    /// Those at the top of an account, or under its INBOX or a provider's [prefix]. "Work/Archive" is the person's own.
    public func folders(for role: FolderRole) -> [Maildir] {
        all.filter { folder in
            guard FolderRole(of: folder.name(in: root)) == role else { return false }
            let above = folder.name(in: account(of: folder)).steps.dropLast()
            return above.allSatisfy { $0.uppercased() == FolderName.inbox.text || $0.hasPrefix("[") }
        }
    }

    /// The nearest folder at or above it that is not a maildir and has an INBOX, or else the top.
    private func account(of folder: Maildir) -> Maildir {
        let inboxes = all.filter { Files.name(of: $0.path).uppercased() == FolderName.inbox.text && $0 != root }
        let accounts = inboxes.map { Files.parent(of: $0.path) }
        let holding = accounts.filter { Files.remainder(of: folder.path, below: $0) != nil }
        return holding.max { $0.utf8.count < $1.utf8.count }.map(Maildir.init) ?? root
    }

    /// By the majority, since earlier releases put a .Drafts into either.
    public var isNested: Bool {
        let below = all.filter { $0 != root }
        let dotted = below.count { $0.path.utf8.dropFirst(root.path.utf8.count).starts(with: "/.".utf8) }
        return 2 * dotted < below.count || (!below.isEmpty && !all.contains(root) && dotted < below.count)
    }
}
