internal import Envelope
import Model
import Octets

/// How the vault and backups store a contact.
extension Contact {
    init(reading reader: inout ByteReader) throws {
        func time(_ reader: inout ByteReader) throws -> Seconds { Seconds(clamping: try reader.number(UInt64.self)) }
        func part(_ reader: inout ByteReader) throws -> CheckedKey.Part {
            let (fingerprint, created, expires) = (try reader.string(), try time(&reader), try time(&reader))
            let (isRevoked, canEncrypt, readsEnvelopes) = (try reader.flag(), try reader.flag(), try reader.flag())
            let point = try reader.field()
            return CheckedKey.Part(
                fingerprint: fingerprint, created: created, expires: expires == 0 ? nil : expires, isRevoked: isRevoked,
                canEncrypt: canEncrypt, point: point.isEmpty ? nil : point, readsEnvelopes: readsEnvelopes)
        }
        let key = CheckedKey(
            block: try reader.field(), primary: try part(&reader), subkeys: try reader.list(part),
            name: try reader.string(), addresses: try reader.list { try $0.string() })
        self.init(key: key, name: try reader.string(), addresses: try reader.list { try $0.string() })
        (isBlocked, burnsByDefault, requiresTicket) = (try reader.flag(), try reader.flag(), try reader.flag())
        let verified = try time(&reader)
        verifiedAt = verified == 0 ? nil : verified
        // A record of release 1.0.0 has none of these.
        if !reader.isAtEnd { spellings = try reader.list { try $0.string() } }
        if !reader.isAtEnd { cards = try reader.list(KeyCard.init(reading:)) }
    }

    var encoded: Bytes {
        func append(to record: inout Bytes, _ part: CheckedKey.Part) {
            record.append(string: part.fingerprint)
            record += part.created.bigEndianBytes + (part.expires ?? 0).bigEndianBytes
            for flag in [part.isRevoked, part.canEncrypt, part.readsEnvelopes] { record.append(flag: flag) }
            record.append(field: part.point ?? [])
        }
        var record = Bytes()
        record.append(field: key.block)
        append(to: &record, key.primary)
        record.append(list: key.subkeys, each: append)
        for (name, addresses) in [(key.name, key.addresses), (name, addresses)] {
            record.append(string: name)
            record.append(list: addresses) { $0.append(string: $1) }
        }
        for flag in [isBlocked, burnsByDefault, requiresTicket] { record.append(flag: flag) }
        record += (verifiedAt ?? 0).bigEndianBytes
        if !spellings.isEmpty || !cards.isEmpty { record.append(list: spellings) { $0.append(string: $1) } }
        if !cards.isEmpty { record.append(list: cards) { $0 += $1.bytes + [$1.isSuspended ? 1 : 0] } }
        return record
    }
}

extension KeyCard {
    fileprivate init(reading reader: inout ByteReader) throws {
        guard let card = KeyCard(try reader.bytes(Self.size)) else { throw Failure.damagedRecord }
        self = card
        isSuspended = try reader.flag()
    }
}

extension Group {
    init(reading reader: inout ByteReader) throws {
        self.init(name: try reader.string(), fingerprints: try reader.list { try $0.string() })
    }

    var encoded: Bytes {
        var record = Bytes()
        record.append(string: name)
        record.append(list: fingerprints) { $0.append(string: $1) }
        return record
    }
}
