import Maildir
import Octets
import Platform
import View

/// Where a command gets the maildir: at its own path if the kernel allows that, and else in a view.
struct MountPoint {
    let mount: Mount
    /// It must last as long as the mount.
    private let view: View?

    /// - Parameter folder: gives the view, if one is needed.
    init(for maildir: Maildir, command: String, in folder: () throws -> View) throws {
        if try Mount.canBePrivate(at: maildir.path) {
            view = nil
            mount = try Mount(at: maildir.path, isPrivate: true)
            return
        }
        guard command.contains("{}") else {
            throw Failure(
                .usage, "user namespaces are denied here, so the maildir cannot be mounted at its own path",
                hint: "give the command {} in place of \(maildir.path)")
        }
        let view = try folder()
        self.view = view
        mount = try Mount(at: try view.makeFolder("Maildir"), isPrivate: false)
    }

    /// Runs the command on the file system, and returns its status.
    /// - Parameter meanwhile: called several times a second, between the calls of the file system.
    func run(_ command: ReaderRun, on system: MountedMaildir, meanwhile: () throws -> Void) throws -> Int32 {
        var command = command
        command.launcher = mount.launch
        ThisProcess.leaveTerminalSignals()
        defer { withExtendedLifetime(view) {} }
        return try mount.serve(system) {
            try command.run {
                try mount.betweenCalls {
                    system.rest()
                    try meanwhile()
                }
            }
        }
    }
}
