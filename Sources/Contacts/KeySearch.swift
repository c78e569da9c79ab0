import KeyBlock
import Mail
import Mailstore
import Model
import Octets
import Platform
import View

/// Finds OpenPGP keys in whatever form people have them.
struct KeySearch {
    /// This limit has room for a large keyring, or for a mail with other attachments.
    static let maximumFileSize = 32 << 20

    private(set) var keys: [Result<KeyBlock, Failure>] = []
    /// The cards are not yet checked.
    private(set) var cards: [KeyCard] = []
    /// The letters that the file holds, to take up once their senders are contacts.
    private(set) var letters: [Letter] = []

    init(_ file: Blob, opener: Opener) throws {
        guard file.count <= Self.maximumFileSize else {
            throw Failure(
                .badInput, "it is past the size limit of \(Self.maximumFileSize >> 20) MiB for a key file",
                hint: "export only the keys that you need")
        }
        let bytes = try file.read()
        if Self.isPicture(bytes) {
            try addPicture(bytes)
        } else {
            let mail = try opener.open(file)
            if mail.isArchived || !mail.sections.isEmpty || mail.original.header.looksLikeMail { try add(mail) }
            if keys.isEmpty, let problem = mail.problem { throw problem }
            if keys.isEmpty { add(bytes, mayBeBinary: !mail.original.header.looksLikeMail) }
        }
        var seen = Set<Bytes>()
        keys = keys.filter { (try? $0.get()).map { seen.insert($0.bytes).inserted } ?? true }
    }

    private mutating func add(_ bytes: Chunk, mayBeBinary: Bool) {
        let text = bytes.asSavedText
        cards += KeyCard.armor.blocks(in: text).compactMap { KeyCard($0.bytes) }
        let blocks = (KeyBlock.armor.blocks(in: text) + KeyBlock.secretArmor.blocks(in: text)).sorted {
            $0.range.lowerBound < $1.range.lowerBound
        }
        for block in blocks { keys += block.bytes.isEmpty ? [.failure(Packet.malformed)] : KeyBlock.split(block.bytes) }
        // Text that starts with a letter outside ASCII has the high bit too.
        if blocks.isEmpty, mayBeBinary, bytes.first ?? 0 >= 0x80, String(validating: text, as: UTF8.self) == nil {
            keys += KeyBlock.split(Bytes(bytes))
        }
    }

    private mutating func add(_ mail: OpenedMail) throws {
        letters = mail.letters
        cards += letters.compactMap(\.card)
        keys += letters.compactMap { $0.ownKeyBlock().map { .success($0) } }
        // A stranger's letter asks for them to be accepted, not for whatever else they have put in it.
        let trusted = mail.readable.filter { $0.letter == nil || $0.author != nil }
        for header in [mail.original.header] + trusted.compactMap(\.content?.header) where letters.isEmpty {
            keys += header.autocryptKeys.flatMap(KeyBlock.split)
        }
        for leaf in (try trusted.compactMap { try $0.structure() } + [mail.rest].compactMap { $0 }).flatMap(\.leaves) {
            let isKeyFile =
                try leaf.mediaType == "application/pgp-keys" || [0x98, 0x99, 0xC6].contains(leaf.prefix(1).first)
            add(try leaf.searchableText(), mayBeBinary: isKeyFile)
        }
    }

    private static func isPicture(_ bytes: Chunk) -> Bool {
        [[0x89] + "PNG".bytes, [0xFF, 0xD8, 0xFF], "GIF8".bytes].contains { bytes.starts(with: $0) }
    }

    private mutating func addPicture(_ bytes: Chunk) throws {
        guard Subprocess.locate("zbarimg") != nil else {
            throw Failure(
                .programMissing, "the program zbarimg, which reads QR codes, is missing",
                hint: "install it, as with 'apt install zbar-tools'")
        }
        let view = try View()
        let path = try view.write(Blob(Bytes(bytes)).source(), to: "picture")
        let scanner = ["zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", "-Sbinary"]
        guard let payload = try Subprocess.convert(path, by: scanner, seconds: 20) else {
            throw Failure(
                .badInput, "no QR code was found in the picture",
                hint: "take a sharper one, with a margin around the code")
        }
        add(payload[...], mayBeBinary: true)
        try view.close()
    }
}
