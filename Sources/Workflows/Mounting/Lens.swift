import Maildir
import Octets
import Platform
import Policy

/// What a mount makes of a message on its way out, and on its way in.
protocol Lens: AnyObject {
    var audience: MountLayout.Audience { get }

    /// All that the command gets, in memory, so that no read of it can fail.
    func contents(of file: File) throws -> Blob

    /// Throws once what `contents` has given may not be given again.
    func requireKeys() throws

    /// Seals a message that the command has written, durably.
    func store(_ mail: Blob, in folder: Maildir, _ placement: Delivery.Placement) throws

    /// The message at `path` is about to be deleted, or marked for that.
    func prepareToLose(_ path: String) throws

    /// The message at `path` is about to go into another folder.
    func prepareToMove(_ path: String) throws
}

extension Blob {
    func inMemory() throws -> Blob { Blob(Bytes(try read())) }
}
