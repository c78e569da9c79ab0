internal import CPlatform
import Glibc
import Octets

/// Sockets that have a name in a folder.
extension File {
    public static func listening(at path: String) throws -> File {
        try socket(at: path, "listen at", with: mf_listen_in)
    }

    public static func connected(to path: String) throws -> File {
        try socket(at: path, "connect to", with: mf_connect_in)
    }

    private static func socket(
        at path: String, _ verb: String, with call: (Int32, Int32, UnsafePointer<CChar>?) -> Int32
    ) throws -> File {
        let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
        let socket = File(descriptor: try systemCall("make a socket") { Glibc.socket(AF_UNIX, type, 0) }, name: path)
        let folder = try File(folder: Files.parent(of: path))
        try systemCall("\(verb) \(path)") { call(socket.descriptor, folder.descriptor, Files.name(of: path)) }
        return socket
    }

    /// The next connection, or nil if none comes in time.
    public func accept(withinMilliseconds timeout: Int) throws -> File? {
        guard isReadable(withinMilliseconds: timeout) else { return nil }
        return File(descriptor: try systemCall("accept at \(name)") { mf_accept(descriptor) }, name: name)
    }

    /// The one descriptor that the peer sends.
    public func receiveDescriptor(name: String) throws -> File {
        File(descriptor: try systemCall("receive \(name)") { mf_receive_descriptor(descriptor) }, name: name)
    }

    /// Gives the peer every descriptor that we were started with.
    public func sendInheritedDescriptors() throws {
        try systemCall("write to \(name)") { mf_send_inherited_descriptors(descriptor) }
    }

    /// Takes those that the peer sends for our own, under the same numbers, so that /dev/fd/4 means the same to both.
    /// - Parameter socket: a descriptor that nothing owns. It is returned under a number that is out of the way.
    public static func adoptingDescriptors(from socket: Int32, name: String) throws -> File {
        File(descriptor: try systemCall("read \(name)") { mf_adopt_inherited_descriptors(socket) }, name: name)
    }

    /// Joins the peer's process group, and from now on ends this process if the peer hangs up or says more.
    public func standInForPeer() throws {
        try systemCall("use \(name)") { mf_stand_in_for_peer(descriptor) }
        if isReadable(withinMilliseconds: 0) { throw Failure(errno: EPIPE, "use \(name)") }
    }
}
