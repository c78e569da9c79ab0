import Keys
import Mailstore
import Octets
import Platform
import Settings
import View

/// Starts the user's own programs on a view: a pager, an editor, an opener or a mail reader.
public struct Readers {
    private static let mostNamed = 5

    private let locations: Locations
    private let settings: Settings
    private let ui: any UserInterface
    private let isConfined: Bool

    /// - Parameter wherePossible: confines them whatever the settings say, unless the kernel cannot.
    public init(_ profile: UserProfile, confinedWherePossible wherePossible: Bool = false) {
        (locations, settings, ui) = (profile.locations, profile.settings, profile.ui)
        isConfined =
            settings.confinesReaders || (wherePossible && (try? SandboxSupport.probe())?.canConfineReaders != false)
    }

    /// Throws if the settings ask for a confinement that cannot be had.
    public func requireSandbox() throws {
        guard isConfined else { return }
        guard try SandboxSupport.probe().canConfineReaders else { throw Failure.cannotConfine }
        for path in settings.writableForReaders {
            guard let folder = folderOfOurs(sharing: path) else { continue }
            throw Failure(
                .notSetUp, "confine-writable lists \(path), which would let a reader change \(folder)",
                hint: "list a folder that holds nothing of mayfly's, such as ~/Downloads")
        }
    }

    public func prepare(_ arguments: [String], in view: View) throws -> ReaderRun {
        try requireSandbox()
        var reader = ReaderRun(arguments, in: view)
        reader.inheritance = locations.home.map { ["MAYFLY_HOME": $0] } ?? [:]
        // gpg takes locks in its home even to verify.
        let gnupg = PGPKeys.startUserAgents().flatMap { folderOfOurs(sharing: $0) == nil ? [$0] : nil } ?? []
        reader.writable = isConfined ? settings.writableForReaders + gnupg : nil
        return reader
    }

    /// Returns its status.
    /// - Parameters:
    ///   - command: as the user wrote it, for messages.
    ///   - meanwhile: called several times a second while it runs.
    public func run(_ reader: ReaderRun, named command: String, meanwhile: () throws -> Void = {}) throws -> Int32 {
        let status = try reader.run(meanwhile: meanwhile)
        guard status != 126, status != 127 else {
            throw Failure(.programMissing, "cannot run '\(command)'", hint: "install it, or name another program")
        }
        return status
    }

    /// Names what is about to be wiped with the view.
    public func tell(of saved: SavedFiles, except isKept: (String) -> Bool = { _ in false }) {
        let names = saved.paths().filter { !isKept($0) }.map(saved.name)
        guard !names.isEmpty else { return }
        let more = names.count > Self.mostNamed ? " and \(names.count - Self.mostNamed) more" : ""
        ui.tell(
            "not kept, being saved in the view: \(names.prefix(Self.mostNamed).joined(separator: ", "))\(more); to keep a file as plaintext, save it in a folder that the confine-writable setting lists"
        )
    }

    private func folderOfOurs(sharing path: String) -> String? {
        [locations.config, locations.data, locations.state].first {
            Files.isInside($0, path) || Files.isInside(path, $0)
        }
    }
}

extension Failure {
    public static let cannotConfine: Failure = Failure(
        .notSetUp, "this kernel cannot confine an editor, pager or mail reader, so mayfly starts none",
        hint:
            "use Linux 5.19 or later with Landlock and seccomp, or set 'confine = no', which lets them write plaintext to a disk"
    )
}
