import Model
import Octets
import Platform

/// The settings of one account, in a file of its name in the folder "accounts".
public enum AccountFile {
    private static let names =
        "address maildir user imap smtp password-command token-command ca-file display-name signature aliases skip-folders timeout"
        .words

    public static func path(of name: String, in config: String) -> String { "\(config)/accounts/\(name)" }

    /// Returns the accounts by name. An editor's backup is passed over.
    static func all(in config: String, warnings: inout [String]) throws -> [ProviderAccount] {
        guard try Files.isPresent("\(config)/accounts") else { return [] }
        return try Files.list("\(config)/accounts").filter(ProviderAccount.isName).sorted().map {
            try read($0, at: path(of: $0, in: config), warnings: &warnings)
        }
    }

    private static func read(_ name: String, at path: String, warnings: inout [String]) throws -> ProviderAccount {
        let lines = try KeyFile.settings(in: try Files.read(path), path: path) { _ in false }.map {
            (Settings.spelled($0.name), $0.value)
        }
        let known = names + FolderRole.allCases.map(setting)
        warnings += lines.map(\.0).filter { !known.contains($0) }.map {
            Settings.warning(ofUnknown: $0, among: known, in: path)
        }
        let texts = Dictionary(lines) { _, last in last }.filter { !$0.value.isEmpty }
        let value = { (key: String) in texts[key].map { Value($0, of: key, in: path) } }
        func required(_ key: String) throws -> Value {
            guard let value = value(key) else {
                throw Failure(
                    .notSetUp, "\(path) has no '\(key)'",
                    hint: "add it, or remove the file and run 'mayfly setup account'")
            }
            return value
        }
        var account = ProviderAccount(
            name: name, address: try required("address").word,
            maildir: Files.resolved(try required("maildir").path ?? ""),
            imap: try required("imap").server(.imap), smtp: try required("smtp").server(.smtp))
        account.user = texts["user"] ?? account.address
        account.loginIsToken = texts["token-command"] != nil
        account.loginCommand = try required(account.loginIsToken ? "token-command" : "password-command").text
        account.authorityFile = value("ca-file")?.path
        account.displayName = texts["display-name"]
        account.signatureFile = value("signature")?.path
        account.aliases = value("aliases")?.list ?? []
        account.skippedFolders =
            texts["skip-folders"]?.split(separator: ",").map { FolderName(steps: [$0.trimmed]) } ?? []
        account.timeoutSeconds = min(try value("timeout")?.span() ?? account.timeoutSeconds, 600)
        for role in FolderRole.allCases { account.roleFolders[role] = value(setting(for: role))?.word }
        return account
    }

    private static func setting(for role: FolderRole) -> String { "\(role.rawValue.lowercased())-folder" }

    /// Throws unless each of its values can stand on a line.
    public static func text(of account: ProviderAccount) throws -> String {
        let usual = ProviderAccount(name: "", address: "", maildir: "", imap: account.imap, smtp: account.smtp)
        let values: [(String, String?)] =
            [
                ("address", account.address), ("display-name", account.displayName),
                ("signature", account.signatureFile),
                ("aliases", account.aliases.joined(separator: ", ")), ("maildir", account.maildir),
                ("imap", account.imap.spelling), ("smtp", account.smtp.spelling),
                ("user", account.user),
                (account.loginIsToken ? "token-command" : "password-command", account.loginCommand),
                ("ca-file", account.authorityFile),
                ("skip-folders", account.skippedFolders.map(\.text).joined(separator: ", ")),
                ("timeout", account.timeoutSeconds == usual.timeoutSeconds ? nil : "\(account.timeoutSeconds)s"),
            ] + FolderRole.allCases.map { (setting(for: $0), account.roleFolders[$0]) }
        return try values.compactMap { name, value in
            guard let value, !value.isEmpty else { return nil }
            guard !value.utf8.contains(where: { $0 < ASCII.space }) else {
                throw Failure(.usage, "the \(name) holds a control character", hint: "give it as one line of text")
            }
            return "\(name) = \(value)\n"
        }.joined()
    }
}
