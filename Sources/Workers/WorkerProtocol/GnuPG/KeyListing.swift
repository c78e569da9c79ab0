import Octets

/// What GnuPG says of one key.
package struct KeyListing {
    /// The primary key or a subkey.
    package struct Part {
        package let fingerprint: String
        package let created: Seconds
        package let expires: Seconds?
        package let validity: Validity
        package let canEncrypt: Bool

        package init(fingerprint: String, created: Seconds, expires: Seconds?, validity: Validity, canEncrypt: Bool) {
            self.fingerprint = fingerprint
            self.created = created
            self.expires = expires
            self.validity = validity
            self.canEncrypt = canEncrypt
        }
    }

    /// Both texts are as the key's maker wrote them.
    package struct UserID {
        package let name: Bytes
        package let address: Bytes
        package let validity: Validity

        package init(name: Bytes, address: Bytes, validity: Validity) {
            self.name = name
            self.address = address
            self.validity = validity
        }
    }

    package struct Validity: Sendable {
        /// Whether it has a good self-signature.
        package let isBound: Bool
        package let isRevoked: Bool

        package init(isBound: Bool, isRevoked: Bool) {
            self.isBound = isBound
            self.isRevoked = isRevoked
        }
    }

    /// The primary key, then the subkeys.
    package let parts: [Part]
    package let userIDs: [UserID]

    package init(parts: [Part], userIDs: [UserID]) {
        self.parts = parts
        self.userIDs = userIDs
    }
}

extension KeyListing: Wire {
    package init(from reader: inout ByteReader) throws {
        parts = try reader.list(Part.init)
        userIDs = try reader.list(UserID.init)
    }

    package func write(to message: inout Bytes) {
        message.append(list: parts) { $1.write(to: &$0) }
        message.append(list: userIDs) { $1.write(to: &$0) }
    }
}

extension KeyListing.Part: Wire {
    /// A key's date and its lifetime have 32 bits each.
    private static let latestTime: UInt64 = 1 << 33

    package init(from reader: inout ByteReader) throws {
        fingerprint = try reader.fingerprint()
        created = try Self.time(&reader)
        let end = try Self.time(&reader)
        expires = end == 0 ? nil : end
        validity = try KeyListing.Validity(from: &reader)
        canEncrypt = try reader.flag()
    }

    package func write(to message: inout Bytes) {
        message.append(string: fingerprint)
        message += created.bigEndianBytes
        message += (expires ?? 0).bigEndianBytes
        validity.write(to: &message)
        message.append(flag: canEncrypt)
    }

    private static func time(_ reader: inout ByteReader) throws -> Seconds {
        let time = try reader.number(UInt64.self)
        guard time <= latestTime else { throw MalformedWire() }
        return Seconds(time)
    }
}

extension KeyListing.UserID: Wire {
    package init(from reader: inout ByteReader) throws {
        name = try reader.field()
        address = try reader.field()
        validity = try KeyListing.Validity(from: &reader)
    }

    package func write(to message: inout Bytes) {
        message.append(field: name)
        message.append(field: address)
        validity.write(to: &message)
    }
}

extension KeyListing.Validity: Wire {
    package init(from reader: inout ByteReader) throws {
        isBound = try reader.flag()
        isRevoked = try reader.flag()
    }

    package func write(to message: inout Bytes) {
        message.append(flag: isBound)
        message.append(flag: isRevoked)
    }
}
