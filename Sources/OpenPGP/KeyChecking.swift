internal import CGPGME
import Crypto
import KeyBlock
import Model
import Octets

extension GnuPG {
    /// The key as the home has it, or nil if GnuPG did not take it.
    public func examine(_ fingerprint: String) throws -> CheckedKey? {
        try context().withKey(fingerprint) { key -> CheckedKey? in
            let listed = linked(key.pointee.subkeys, next: \.next)
            // A look-up also finds another key that has this one as a subkey.
            guard string(listed.first?.fpr) == fingerprint else { return nil }
            let full = try export(fingerprint)
            let block = try KeyBlock(full)
            let needsNotations = block.primary?.signingPoint != nil
            let minimal = needsNotations ? try KeyBlock(try export(fingerprint, mode: GPGME_EXPORT_MODE_MINIMAL)) : nil
            let parts = try listed.enumerated().filter { $0 == 0 || $1.invalid == 0 || $1.revoked != 0 }.map {
                try Self.part($1, isPrimary: $0 == 0, in: block, minimal: minimal)
            }
            let userIDs = linked(key.pointee.uids, next: \.next).filter {
                $0.invalid == 0 && ($0.revoked == 0 || key.pointee.revoked != 0)
            }
            let addresses = userIDs.compactMap { Self.address($0.address) }
            let name = userIDs.lazy.map { Self.text($0.name) }.first { !$0.isEmpty }
            return CheckedKey(
                block: full, primary: parts[0], subkeys: Array(parts.dropFirst()),
                name: name ?? addresses.first ?? String(fingerprint.suffix(16)), addresses: addresses.distinct)
        } ?? nil
    }

    private static func part(_ listed: _gpgme_subkey, isPrimary: Bool, in block: KeyBlock, minimal: KeyBlock?) throws
        -> CheckedKey.Part
    {
        let fingerprint = string(listed.fpr) ?? ""
        let packet = try block.packet(ofKey: fingerprint)
        // GnuPG would even encrypt to a point that is off the curve.
        if let point = packet?.signingPoint ?? packet?.encryptionPoint, try PublicKey(point: point) == nil {
            throw Failure(.badInput, "it holds a point that is not on the curve", hint: "ask its owner for a sound key")
        }
        let formats = isPrimary ? [] : try minimal?.envelopeFormats(ofSubkey: fingerprint) ?? []
        return CheckedKey.Part(
            fingerprint: fingerprint, created: max(listed.timestamp, 0),
            expires: listed.expires > 0 ? listed.expires : nil,
            isRevoked: listed.revoked != 0, canEncrypt: listed.can_encrypt != 0,
            point: isPrimary ? packet?.signingPoint : packet?.encryptionPoint, readsEnvelopes: formats.contains("1"))
    }

    /// Nil for one that is not fit to show: cleaned, it would be someone else's.
    private static func address(_ pointer: UnsafeMutablePointer<CChar>?) -> String? {
        guard let address = pointer.flatMap({ String(validatingCString: $0) }) else { return nil }
        return address.unicodeScalars.contains(where: \.isUnsafeToShow) ? nil : address.lowercased()
    }

    /// A user ID's text, fit to show. Old keys have Latin-1 there.
    private static func text(_ pointer: UnsafeMutablePointer<CChar>?) -> String {
        guard let pointer else { return "" }
        let bytes = UnsafeRawBufferPointer(start: pointer, count: strlen(pointer))
        let text = String(validating: bytes, as: UTF8.self) ?? String(bytes.map { Character(Unicode.Scalar($0)) })
        return String(String.UnicodeScalarView(text.safeLine.unicodeScalars.prefix(120))).trimmed
    }
}
