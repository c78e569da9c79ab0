import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform

/// What one message becomes on its way over a bridge.
struct BridgeOutcome {
    enum Kind {
        case sealed
        /// Sealed, and swapped with its source.
        case exchanged
        /// It is sealed already, and goes over as it is.
        case copied
        /// It is sealed already, and stays where it is.
        case left
        case doneBefore
    }

    let kind: Kind
    /// The deliveries are written and not yet committed, in the order in which they must appear. A dry run has none.
    var deliveries: [Delivery] = []
    var notify: () -> Void = {}
}

/// One direction of a bridge. It only writes results; the bridge alone removes sources.
protocol BridgeMode: AnyObject {
    /// The maildirs that it writes to.
    var outputs: [Maildir] { get }
    /// What the user should know before it starts.
    func warnings() throws -> [String]

    /// Throws while it could seal nothing.
    func requireReady() throws
    /// Looks up what earlier runs have made.
    func findFinished() throws
    /// Takes the keys as they are now. Threads may share the function, which is given stamped entries.
    func startBatch() throws -> @Sendable (Entry) throws -> BridgeOutcome
    func commit(_ deliveries: [Delivery]) throws
}

extension BridgeMode {
    func warnings() -> [String] { [] }
}

extension Entry {
    /// A name alone does not show that an earlier run's result is still whole, and its source is about to go.
    /// - Parameter isWhole: given the result.
    func requireWhole(_ isWhole: (EnvelopeSearch) throws -> Bool) throws {
        guard let now = refreshed(), try !isWhole(try EnvelopeSearch(unparsed: try MailFile(now).bytes)) else { return }
        throw Failure(
            .badInput, "its earlier result, \(now.path), is damaged", hint: "remove that file, and run this again")
    }
}

extension Delivery.Placement {
    /// With `entry`'s flags and times, under a name that is the same in every run and for no other message.
    /// It is made from nothing secret: a hash of the contents would let a guess at them be confirmed.
    /// - Parameter role: tells apart several results of one message.
    init(standingFor entry: Entry, in root: Maildir, role: String = "") throws {
        let stamp = try entry.stamp ?? FileStamp(try FileInfo(requiring: entry.path))
        // A bridge that copies knows what it has done by these very bytes, so a change would double all mail.
        var source = "\(entry.folder.rebased(from: root, onto: Maildir("")).path)/\(entry.stem)/".systemBytes
        source += stamp.size.bigEndianBytes + stamp.modifiedNanoseconds.bigEndianBytes + stamp.inode.bigEndianBytes
        try self.init(like: entry, token: Bytes(try Digest.of(source + role.utf8).prefix(12)))
    }
}
