internal import Envelope

/// The latest versions of the formats that this build reads.
public enum FormatVersion {
    public static let envelope: Int = Int(Suite.postQuantum.rawValue)

    public static let backup: Int = replacedKeys

    /// The version of a file once its master key or its archive key has been replaced.
    static let replacedKeys: Int = 3
}
