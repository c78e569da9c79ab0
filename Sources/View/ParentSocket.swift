import Octets
import Platform

/// A socket in a view, through which a confined reader's `mayfly` has a command run outside its sandbox. Each caller
/// gets a process of its own, which decides what it will do; see `ForwardedCommand`.
final class ParentSocket {
    private static let name = ".mayfly-socket"

    let path: String
    private let socket: File
    private let environment: [String: String]
    private var servers: [Subprocess] = []

    /// - Parameter environment: what the commands get, which is ours and not the reader's.
    init(in view: View, environment: [String: String]) throws {
        path = "\(view.path)/\(Self.name)"
        self.environment = environment
        try Files.remove(path)
        socket = try File.listening(at: path)
    }

    deinit { try? Files.remove(path) }

    /// Starts a process for each caller who comes in time. One that cannot be served is told so by the closing socket.
    func serve(forMilliseconds timeout: Int) {
        servers.removeAll { (try? $0.wait(milliseconds: 0)) != nil }
        var patience = timeout
        while let caller = try? socket.accept(withinMilliseconds: patience) {
            patience = 0
            let command = [ThisProcess.executable, ForwardedCommand.command]
            guard var descriptors = try? Subprocess.silence() else { continue }
            descriptors[ForwardedCommand.socketDescriptor] = caller
            if let server = try? Subprocess(command, environment: environment, descriptors: descriptors) {
                servers.append(server)
            }
        }
    }
}
