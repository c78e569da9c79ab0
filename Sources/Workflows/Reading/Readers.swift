import Keys
import Octets
import Platform
import Settings
import View

/// Starts the user's own programs on a view: a pager, an editor, an opener or a mail reader.
struct Readers {
    /// What another mayfly, started by one of them, needs in order to use the same folders.
    private let inheritance: [String: String]

    /// Nil if they are not confined.
    private let writable: [String]?
    private let locations: Locations
    private let isConfinedBySetting: Bool

    /// - Parameter alwaysConfined: whatever the settings say.
    init(_ account: Account, alwaysConfined: Bool = false) {
        isConfinedBySetting = !alwaysConfined
        locations = account.locations
        inheritance = locations.home.map { ["MAYFLY_HOME": $0] } ?? [:]
        writable = alwaysConfined || account.settings.confinesReaders ? account.settings.writableForReaders : nil
    }

    /// Throws if the settings ask for a confinement that cannot be had.
    func requireWalls() throws {
        guard let writable else { return }
        guard try Walls.probe().canConfineReaders else {
            let (cause, way) =
                isConfinedBySetting ? ("confine = yes", "set 'confine = no'") : ("mount", "use 'mayfly view'")
            throw Failure(
                .notSetUp, "'\(cause)' needs version 2 of Landlock, which this kernel lacks; no reader was started",
                hint: "\(Walls.Wall.landlock.remedy), or \(way)")
        }
        for path in writable {
            let ours = [locations.config, locations.data, locations.state]
            guard let folder = ours.first(where: { Files.isInside($0, path) || Files.isInside(path, $0) }) else {
                continue
            }
            throw Failure(
                .notSetUp, "confine-writable lists \(path), which would let a reader change \(folder)",
                hint: "list a folder that holds nothing of mayfly's, such as ~/Downloads")
        }
    }

    func prepare(_ arguments: [String], in view: View) throws -> ReaderRun {
        try requireWalls()
        var reader = ReaderRun(arguments, in: view)
        reader.inheritance = inheritance
        reader.writable = writable
        return reader
    }

    /// Returns its status.
    /// - Parameters:
    ///   - command: as the user wrote it, for messages.
    ///   - meanwhile: called several times a second while it runs.
    func run(
        _ command: String, arguments: [String], in view: View, variables: [String: String] = [:], input: File? = nil,
        meanwhile: () throws -> Void = {}
    ) throws -> Int32 {
        var reader = try prepare(arguments, in: view)
        reader.variables = variables
        reader.input = input
        let status = try reader.run(meanwhile: meanwhile)
        guard status != 126, status != 127 else {
            throw Failure(.programMissing, "cannot run '\(command)'", hint: "install it, or name another program")
        }
        return status
    }
}
