import Octets

/// Why GnuPG did not do what was asked. It has no text: errors reach logs and bounces, where a worker that was taken
/// over would put a secret.
package struct Refusal: Error, Equatable {
    package enum Reason: UInt8, CaseIterable, Sendable {
        case gpgDoesNotRun, noAgent, noSpace, wrongClock, noSuchKey, unusableKey, other
        case secretNotTaken, wrongPassphrase
        /// Why a message does not open.
        case noSecretKey, keyLocked, passphraseOnly, damaged
    }

    package let reason: Reason
    /// The error code as gpg-error(1) numbers it, or 0.
    package let code: UInt16

    package init(_ reason: Reason, code: UInt16 = 0) {
        self.reason = reason
        self.code = code
    }
}

extension Refusal: Wire {
    package init(from reader: inout ByteReader) throws {
        self.init(try reader.choice() as Reason, code: try reader.number())
    }

    package func write(to message: inout Bytes) {
        message.append(reason.rawValue)
        message += code.bigEndianBytes
    }
}
