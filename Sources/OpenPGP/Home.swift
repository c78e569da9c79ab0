import KeyBlock
import Octets
import Platform
import View

/// A folder for GnuPG on tmpfs, with its settings, which is wiped however this process ends.
final class Home {
    /// Beyond this the agent's socket names do not fit, and importing a secret key fails without a word.
    private static let longestPath = 86
    private static let folderName = "gnupg"
    /// What a view and this folder add to the path of their root.
    private static let lengthBelowRoot = 24

    private static let agentOptions = ["disable-scdaemon", "s2k-count 65536"]
    private static let options = [
        "disable-dirmngr", "no-auto-check-trustdb", "no-random-seed-file",
        // One gpg runs at a time, and one that was killed must leave no lock for the next to wait on.
        "lock-never",
        // A contact who states no preference would get 3DES.
        "cipher-algo AES256",
        "cert-notation \(Packet.notationName)=1",
    ]

    let path: String
    private let view: View
    private var allowsAgent = false

    init() throws {
        // Refused here too, so that a bad setting is not covered up by the fallback below.
        try ViewRoot.configured.check()
        let fits = ViewRoot.configured.path.utf8.count + Self.lengthBelowRoot <= Self.longestPath
        view = try View(in: fits ? .configured : .fixed, epilogue: Self.socketRemoval)
        path = try view.makeFolder(Self.folderName)
        try write(Self.agentOptions, to: "gpg-agent.conf")
        try write(Self.options + ["no-autostart"], to: "gpg.conf")
    }

    /// `isOpen` is false once `mayfly lock` has wiped it.
    var isOpen: Bool { view.isOpen }

    /// Lets gpg start the agent, which public operations do without.
    func allowAgent() throws {
        guard !allowsAgent else { return }
        try Installation.requireAgent()
        try write(Self.options, to: "gpg.conf")
        allowsAgent = true
    }

    func removePublicKeys() throws { try Files.remove("\(path)/pubring.kbx") }

    private func write(_ options: [String], to name: String) throws {
        let text = options.map { $0 + "\n" }.joined()
        try Files.write(text.bytes, to: "\(path)/\(name)", replacing: true)
    }

    /// GnuPG makes a folder for its sockets below /run/user if it can, as it can where the kernel has no Landlock.
    private static func socketRemoval(afterViewAt view: String) -> [String] {
        guard Files.isFolder("/run/user/\(ThisProcess.userID)") else { return [] }
        return ["gpgconf", "--homedir", "\(view)/\(folderName)", "--remove-socketdir"]
    }
}
