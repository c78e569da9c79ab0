import Model
import Octets
internal import Store

/// The part of a row that is no column of its own. It is no promise: an index of another version is built anew.
struct Record {
    private static let damaged = Connection.Fault.damaged("a row is malformed")

    var synopsis: Synopsis
    var grounds: Grounds

    init(synopsis: Synopsis, grounds: Grounds) {
        self.synopsis = synopsis
        self.grounds = grounds
    }

    var encoded: Bytes {
        var bytes = Bytes()
        for text in [
            synopsis.status.rawValue, synopsis.from, synopsis.shortFrom, synopsis.to, synopsis.subject,
            synopsis.author ?? "",
        ] {
            bytes.append(string: text)
        }
        bytes.append(flag: synopsis.isSubjectSigned)
        bytes += synopsis.size.bigEndianBytes
        bytes.append(list: synopsis.fromAddresses) { $0.append(string: $1) }
        bytes.append(list: grounds.letters) { $0.append(field: $1) }
        bytes.append(list: Array(grounds.signers)) { bytes, ground in
            switch ground.key {
            case .point(let point): bytes.append(field: [0] + point)
            case .keyID(let digits): bytes.append(field: [1] + digits.utf8)
            }
            bytes.append(field: ground.value)
        }
        return bytes
    }

    init(decoding bytes: Bytes, placing: Placing) throws {
        var reader = ByteReader(bytes[...], shortfall: Self.damaged)
        guard let status = Status(rawValue: try reader.string()) else { throw Self.damaged }
        synopsis = Synopsis(status: status, date: placing.date, links: placing.links)
        synopsis.from = try reader.string()
        synopsis.shortFrom = try reader.string()
        synopsis.to = try reader.string()
        synopsis.subject = try reader.string()
        let author = try reader.string()
        synopsis.author = author.isEmpty ? nil : author
        synopsis.isSubjectSigned = try reader.flag()
        synopsis.size = Int(clamping: try reader.number(UInt64.self))
        synopsis.fromAddresses = try reader.list { try $0.string() }
        grounds = Grounds()
        grounds.letters = try reader.list { try $0.field() }
        for (name, digest) in try reader.list({ (try $0.field(), try $0.field()) }) {
            let signer: Grounds.Signer =
                name.first == 0 ? .point(Bytes(name.dropFirst())) : .keyID(name.dropFirst().text)
            grounds.signers[signer] = digest
        }
    }
}

extension Imprint {
    var encoded: Bytes { [inode, size, modified, changed].withUnsafeBytes { Bytes($0) } }

    init?(decoding bytes: UnsafeRawBufferPointer) {
        let width = MemoryLayout<Int>.size
        guard bytes.count == 4 * width else { return nil }
        let number = { index in bytes.loadUnaligned(fromByteOffset: index * width, as: Int.self) }
        self.init(inode: number(0), size: number(1), modified: number(2), changed: number(3))
    }
}
