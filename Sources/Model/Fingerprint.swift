import Octets

extension String {
    /// The digits of a fingerprint or a long key ID, however they were spaced.
    public var asFingerprint: String? {
        let digits = (lowercased().hasPrefix("0x") ? dropFirst(2) : self[...]).filter { !$0.isWhitespace }.uppercased()
        return [8, 20].contains(Bytes(hex: digits)?.count) ? digits : nil
    }
}
