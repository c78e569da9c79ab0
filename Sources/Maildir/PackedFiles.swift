import Octets

/// A long listing in little memory. A file is unpacked when it is asked for.
public struct PackedFiles: RandomAccessCollection, Sendable {
    private static let likelyNameSize = 80

    /// Each with the place of its first file.
    private var parts: [(part: FolderTree.Part, start: Int)] = []
    private var names: PackedBytes
    private var inodes: [UInt64] = []

    public init(capacity: Int) {
        names = PackedBytes(capacity: capacity, likelySize: Self.likelyNameSize)
        inodes.reserveCapacity(capacity)
    }

    public var startIndex: Int { 0 }
    public var endIndex: Int { inodes.count }

    public subscript(place: Int) -> MessageFile {
        part(at: place).file(named: names.reading(place) { String(system: $0) }, inode: inodes[place])
    }

    /// The files that follow are in this part.
    public mutating func begin(_ part: FolderTree.Part) { parts.append((part, inodes.count)) }

    public mutating func append(name: UnsafeRawBufferPointer, inode: UInt64) {
        names.append(name)
        inodes.append(inode)
    }

    /// Finds the part by bisection: the last that starts no later.
    private func part(at place: Int) -> FolderTree.Part {
        var (low, high) = (0, parts.count)
        while high - low > 1 {
            let middle = (low + high) / 2
            if parts[middle].start <= place { low = middle } else { high = middle }
        }
        return parts[low].part
    }
}
