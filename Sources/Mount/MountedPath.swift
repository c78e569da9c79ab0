import Maildir
import Octets
import Platform
import Policy

/// A path in a mount, and what it stands for on the disk.
struct MountedPath {
    let place: MountLayout.Place
    /// Beneath the mount.
    let path: String
    let steps: [String]

    init(_ mounted: String, in root: Maildir) {
        steps = mounted.utf8.split(separator: UInt8(ascii: "/")).map(\.text)
        place = MountLayout.place(of: steps)
        path = root.path + mounted
    }

    /// Paths compare by bytes, since strings take a composed and a decomposed letter for the same.
    var key: Bytes { path.bytes }

    var name: String { steps.last ?? "" }
    var parent: String { Files.parent(of: path) }
    var isPart: Bool { MountLayout.parts.contains(name) }

    /// The folder of a message.
    var folder: Maildir { Maildir(Files.parent(of: parent)) }

    var isTrashed: Bool { name.utf8.drop { $0 != UInt8(ascii: ":") }.contains { $0 == Entry.trashedFlag.asciiValue } }

    func placement(clash: Delivery.Placement.Clash) -> Delivery.Placement {
        Delivery.Placement(fileName: name, isNew: steps.dropLast().last == "new", clash: clash)
    }
}
