import Octets

/// The first bytes of an envelope, by which one is known without any key.
public enum EnvelopeStart {
    public static let magic: Bytes = "mayfly".bytes
    /// Version 1, of the kind that is sealed to the archive key.
    private static let archive = magic + [1, 2]

    /// Whether they are an envelope's, of this version or a later one. The byte after the name must not be text, or a
    /// mail that begins with the word "mayfly" would pass for sealed.
    public static func isEnvelope(_ bytes: Chunk) -> Bool {
        guard bytes.starts(with: magic), let version = bytes.dropFirst(magic.count).first else { return false }
        return version < 0x20 && !version.isSpace
    }

    public static func isArchive(_ bytes: Chunk) -> Bool { bytes.starts(with: archive) }

    public static func isPostQuantum(_ bytes: Chunk) -> Bool { bytes.starts(with: magic + [2, 1]) }
}
