internal import Envelope
import Model
import Octets
import Platform

/// Texts that fit one SMS.
public struct Texting {
    public static let capacity: Int = PlainText.capacity

    private let vault: Vault
    private var addressBook: AddressBook { vault.addressBook }

    public init(_ vault: Vault) { self.vault = vault }

    /// Our pairing line. With theirs, the pairing is complete.
    public func pair(with contact: Contact, line: String?) throws -> String {
        try explaining(contact) { try line.map(try texts(contact).complete) ?? texts(contact).offer() }
    }

    /// The 160 characters, and how many of the 144 places the text took.
    public func seal(_ input: Bytes, for contact: Contact) throws -> (sms: String, length: Int) {
        guard let text = String(validating: input[...].asSavedText.withoutFinalNewline, as: UTF8.self) else {
            throw Failure(.badInput, "the text is not UTF-8", hint: Self.armorHint)
        }
        return try explaining(contact) {
            let plain = try PlainText(text)
            return (try texts(contact).seal(plain).characters, plain.length)
        }
    }

    /// Finds the sender among the paired contacts, unless one is named.
    /// - Parameter show: if it throws, the text can be opened again.
    public func open(_ input: Bytes, from named: Contact?, show: (_ text: String, _ sender: Contact) throws -> Void)
        throws
    {
        let sealed = try explaining(named) { try SealedText(pasted: input[...].asSavedText.text) }
        for contact in try named.map({ [$0] }) ?? addressBook.allContacts().filter({ !$0.isBlocked }) {
            guard let texts = try? texts(contact), try texts.isPaired() else { continue }
            if try vault.state.transaction({ try texts.open(sealed).map { try show($0, contact) } }) != nil { return }
        }
        throw Failure(
            .badInput, "the text does not open: it was opened before, was altered, or is from no paired contact",
            hint: "if none of theirs open, as after a restore, pair again with 'mayfly text pair CONTACT'")
    }

    private static let armorHint = "'mayfly seal --armor --to CONTACT' takes any text, of any length"

    private func texts(_ contact: Contact) throws -> Texts {
        guard let id = contact.id, contact.key.readsEnvelopes(at: Clock.now), !addressBook.isOwn(contact) else {
            throw Failure(
                .noRecipientKey, "texts need another person who uses mayfly, which \(contact.label) is not",
                hint: "write by mail")
        }
        return Texts(store: vault.state, identity: vault.identity.signingKey, contact: id)
    }

    private func explaining<Result>(_ contact: Contact?, _ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch let fault as TextFault {
            let name = contact?.label ?? "the contact"
            let again = "copy all of it again"
            throw switch fault {
            case .outsideAlphabet(let character):
                Failure(
                    .badInput, "\(Self.describe(character)) is not in the GSM alphabet of an SMS", hint: Self.armorHint)
            case .tooLong(let length):
                Failure(.badInput, "the text is too long: \(length)/\(PlainText.capacity)", hint: Self.armorHint)
            case .wrongLength(let length):
                Failure(.badInput, "a sealed text has \(SealedText.length) characters, not \(length)", hint: again)
            case .damaged: Failure(.badInput, "the text was altered on its way", hint: "ask for it again")
            case .notPaired:
                Failure(
                    .noRecipientKey, "you are not paired with \(name)",
                    hint: "run 'mayfly text pair CONTACT' and swap lines")
            case .notAPairingLine:
                Failure(.badInput, "that is not a whole pairing line, which starts with mf1", hint: again)
            case .foreignPairingLine:
                Failure(
                    .badInput, "that line was not made by \(name) for you, or was altered",
                    hint: "check the contact, and \(again)")
            case .pairingLineSeenBefore:
                Failure(.badInput, "that pairing line has been used before", hint: "ask \(name) for a new one")
            }
        }
    }

    private static func describe(_ character: Character) -> String {
        let codes = character.unicodeScalars.prefix(4).map {
            "U+" + String(0x100_0000 + $0.value, radix: 16, uppercase: true).dropFirst($0.value > 0xFFFF ? 2 : 3)
        }
        return "'\(String(character).safeLine)' (\(codes.joined(separator: " ")))"
    }
}

extension Chunk {
    fileprivate var withoutFinalNewline: Chunk { last == ASCII.lineFeed ? withoutLineEnd : self }
}
