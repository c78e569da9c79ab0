internal import Crypto
internal import Envelope
import Model
import Octets
import Platform

/// The public half of the key that ordinary mail is sealed to.
public struct ArchiveKey: Sendable {
    private static let armor = Armor("MAYFLY ARCHIVE KEY")
    private static let fileVersion: UInt8 = 1

    /// Asked each time that something is sealed.
    let current: @Sendable () throws -> PublicKey

    /// Throws if there is no key now, so that a command fails before it has taken any mail.
    init(current: @escaping @Sendable () throws -> PublicKey) throws {
        _ = try current()
        self.current = current
    }

    /// Reads the key from a file that holds `fileText`.
    public init(path: String) throws { try self.init(try Files.read(path), from: path) }

    public init(reading file: File) throws { try self.init(try file.readAll(limit: 1 << 20) ?? [], from: file.name) }

    private init(_ text: Bytes, from path: String) throws {
        let bytes = Self.armor.blocks(in: text[...].asSavedText).first?.bytes ?? []
        guard bytes.first == Self.fileVersion, let key = try PublicKey(point: Bytes(bytes.dropFirst())) else {
            throw Failure(.badInput, "\(path) holds no archive key", hint: "make it with 'mayfly key export --archive'")
        }
        current = { key }
    }

    /// Returns the key file for a server: armor around `version u8 = 1 ‖ point`.
    public func fileText() throws -> String {
        let lines = ([Self.fileVersion] + (try current().point)).batches(of: 48).map { Base64.encode($0) + "\n" }
        return Self.armor.beginLine + lines.joined() + Self.armor.endLine
    }

    /// Writes the envelope of an archive.
    public func seal(_ mail: Blob, marks: ArchiveMarks, to output: any ByteSink) throws {
        let envelope = try EnvelopeWriter(archiveTo: try current(), marks: marks, output: output)
        try mail.copy(to: envelope)
        try envelope.finish()
    }
}
