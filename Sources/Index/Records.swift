import Model
import Octets
internal import Store

/// The part of a row that is no column of its own. It is no promise: an index of another version is built anew.
struct Record {
    private static let damaged = Connection.Fault.damaged("a row is malformed")

    var metadata: Metadata
    var dependencies: Dependencies

    init(metadata: Metadata, dependencies: Dependencies) {
        self.metadata = metadata
        self.dependencies = dependencies
    }

    var encoded: Bytes {
        var bytes = Bytes()
        for text in [
            metadata.status.rawValue, metadata.from, metadata.shortFrom, metadata.to, metadata.subject,
            metadata.author ?? "",
        ] {
            bytes.append(string: text)
        }
        bytes.append(flag: metadata.isSubjectSigned)
        bytes += metadata.size.bigEndianBytes
        bytes.append(list: metadata.fromAddresses) { $0.append(string: $1) }
        bytes.append(list: dependencies.letters) { $0.append(field: $1) }
        bytes.append(list: Array(dependencies.signers)) { bytes, signer in
            switch signer.key {
            case .point(let point): bytes.append(field: [0] + point)
            case .keyID(let digits): bytes.append(field: [1] + digits.utf8)
            }
            bytes.append(field: signer.value)
        }
        return bytes
    }

    init(decoding bytes: Bytes, threadKey: ThreadKey) throws {
        var reader = ByteReader(bytes[...], shortfall: Self.damaged)
        guard let status = Status(rawValue: try reader.string()) else { throw Self.damaged }
        metadata = Metadata(status: status, date: threadKey.date, links: threadKey.links)
        metadata.from = try reader.string()
        metadata.shortFrom = try reader.string()
        metadata.to = try reader.string()
        metadata.subject = try reader.string()
        let author = try reader.string()
        metadata.author = author.isEmpty ? nil : author
        metadata.isSubjectSigned = try reader.flag()
        metadata.size = Int(clamping: try reader.number(UInt64.self))
        metadata.fromAddresses = try reader.list { try $0.string() }
        dependencies = Dependencies()
        dependencies.letters = try reader.list { try $0.field() }
        for (name, digest) in try reader.list({ (try $0.field(), try $0.field()) }) {
            let signer: Dependencies.Signer =
                name.first == 0 ? .point(Bytes(name.dropFirst())) : .keyID(name.dropFirst().text)
            dependencies.signers[signer] = digest
        }
    }
}

extension FileVersion {
    var encoded: Bytes { [inode, size, modified, changed].withUnsafeBytes { Bytes($0) } }

    init?(decoding bytes: UnsafeRawBufferPointer) {
        let width = MemoryLayout<Int>.size
        guard bytes.count == 4 * width else { return nil }
        let number = { index in bytes.loadUnaligned(fromByteOffset: index * width, as: Int.self) }
        self.init(inode: number(0), size: number(1), modified: number(2), changed: number(3))
    }
}
