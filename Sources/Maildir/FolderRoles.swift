import Model
import Octets
import Platform

/// Which of an account's folders has which role, as its provider or its settings say: a line of "ROLE PATH" for each.
public enum FolderRoles {
    private static func file(in tree: Maildir) -> String { "\(tree.path)/\(SyncNames.state)/roles" }

    /// - Parameter paths: below the account's top.
    public static func write(_ paths: [FolderRole: String], in tree: Maildir) throws {
        let text = FolderRole.allCases.compactMap { role in paths[role].map { "\(role.rawValue) \($0)\n" } }.joined()
            .systemBytes
        if (try? Files.read(file(in: tree))) != text { try Files.write(text, to: file(in: tree), replacing: true) }
    }

    static func folder(for role: FolderRole, in tree: Maildir) -> Maildir? {
        let lines = String(systemBytes: (try? Files.read(file(in: tree))) ?? []).lines
        return lines.first { $0.hasPrefix("\(role.rawValue) /") }.map {
            Maildir(tree.path + $0.dropFirst(role.rawValue.count + 1))
        }
    }
}
