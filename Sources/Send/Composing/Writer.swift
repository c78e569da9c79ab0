import Keys
import Mail
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Policy
import Search
import Settings

/// Starts a message, and sees it sent or kept.
public struct Writer {
    public enum Outcome: Sendable { case sent, postponed, givenUp }

    /// Whom the command line or the inbox names: contacts, groups and addresses.
    public struct Addressing {
        public var to: [String] = []
        public var cc: [String] = []
        public var bcc: [String] = []
        public var from: String?

        public init() {}

        /// Addresses a mail to those in a list with commas, as a prompt takes it.
        public init(list: String) {
            to = list.contains("@") ? [list] : list.split(separator: ",").map(\.trimmed).filter { !$0.isEmpty }
        }
    }

    private static let signatureMark = "-- \n"
    private static let mostCandidates = 6

    public let profile: UserProfile
    /// `vault` is nil while it is locked, when only plaintext can go.
    public let vault: Vault?
    /// Whether the user is asked about plaintext, and looks over the recipients before the mail goes.
    public var asks = false
    /// Whether a name that is nobody's is looked for in past mail too.
    public var suggestsFromMail = true

    public init(_ profile: UserProfile, _ vault: Vault?) {
        self.profile = profile
        self.vault = vault
    }

    /// - Parameter folder: tells which account it is from.
    public func compose(subject: String = "", in folder: Maildir? = nil) throws -> Composition {
        let provider = folder.flatMap(profile.provider(of:)) ?? profile.providers.first
        var composition = Composition()
        composition.neighbour = folder
        composition.fields = [
            ("From", try mailbox(of: provider)?.typed ?? ""), ("To", ""), ("Subject", subject),
        ]
        composition.text = try signature(of: provider)
        return composition
    }

    /// A kept draft, the newest if `name` is nil.
    public func resume(_ name: String?) throws -> Composition { try KeptDrafts(profile, vault).resume(name) }

    /// Adds these to its recipients. Throws unless the mail can go to each.
    public func address(_ composition: inout Composition, to addressing: Addressing) throws {
        if let from = addressing.from {
            let old = try signature(of: profile.provider(sendingAs: composition.author?.address))
            composition.set("From", to: try author(typed: from).typed)
            let new = try signature(of: profile.provider(sendingAs: composition.author?.address))
            if composition.text.hasSuffix(old), composition.resumed == nil {
                composition.text = composition.text.dropLast(old.count) + new
            }
        }
        let lists = [("To", addressing.to), ("Cc", addressing.cc), ("Bcc", addressing.bcc)].filter { !$1.isEmpty }
        guard !lists.isEmpty else { return }
        let everyone = Addressees(arguments: lists.flatMap(\.1))
        try settlePlaintext(for: everyone, in: &composition)
        let planned = try planner(for: composition).plan(everyone, for: .writing)
        // This is checked before anything is written, so that a refused forward leaves no draft of the letter.
        if let quoted = composition.quoted, quoted.lifetime != .lasting, composition.isForward {
            try composition.options.bound(by: quoted).requireNoBurning(for: planned.filter { $0.route != .letter })
        }
        for (name, typed) in lists {
            let earlier = composition.values(name.lowercased()).filter { !$0.isEmpty }
            let added = planned.spelled(as: Addressees(arguments: typed).open)
            composition.set(name, to: (earlier + added).joined(separator: ", "))
        }
    }

    /// Sends it, after the editor if `edits`. Whatever stops that, the draft is kept sealed.
    @discardableResult
    public func send(_ composition: Composition, edits: Bool, postpones: Bool = false) throws -> Outcome {
        try ComposeLoop(self, composition, postpones: postpones).run(edits: edits)
    }

    func planner(for composition: Composition) -> Planner {
        var planner = Planner(profile, vault)
        planner.clear = composition.clear
        guard let vault else { return planner }
        planner.candidates = { [profile, suggestsFromMail] name in
            let found = try? Correspondents(profile, vault).matching(name, searchesMail: suggestsFromMail)
            return Array((found ?? []).prefix(Self.mostCandidates))
        }
        return planner
    }

    func settlePlaintext(for addressees: Addressees, in composition: inout Composition) throws {
        guard asks else { return }
        var planner = planner(for: composition)
        defer { composition.clear = planner.clear }
        try planner.askAboutPlaintext(for: addressees)
    }

    public func mailbox(of provider: ProviderAccount?) throws -> Address? {
        let own = try vault?.addressBook.ownContact().mailbox
        return provider.map { Address(name: $0.displayName ?? own?.name ?? "", address: $0.address) } ?? own
    }

    private func author(typed: String) throws -> Address {
        if let named = try? profile.provider(named: typed), let mailbox = try mailbox(of: named) { return mailbox }
        let entries = AddressEntry.typed(typed.bytes)
        guard entries.count == 1, let mailbox = entries[0].mailbox else {
            throw Failure(
                .usage, "the sender cannot be '\(typed)'", hint: "give one address, as 'Name <name@example.org>'")
        }
        guard mailbox.name.isEmpty, let own = try vault?.addressBook.ownContact().mailbox else { return mailbox }
        return Address(name: own.name, address: mailbox.address)
    }

    private func signature(of provider: ProviderAccount?) throws -> String {
        guard let path = provider?.signatureFile ?? profile.settings.signature else { return "" }
        let file = Result { try Files.read(path) }
        if let failure = file.failure {
            throw Failure(.notSetUp, "no signature: \(failure.what)", hint: "mend or remove the 'signature' setting")
        }
        let lines = try file.get()[...].savedText(named: path).safeText.lines
        let own = lines.drop { ["", "--"].contains($0.trimmed) }.reversed().drop { $0.trimmed.isEmpty }.reversed()
        return own.isEmpty ? "" : "\n" + Self.signatureMark + own.map { $0 + "\n" }.joined()
    }
}

extension [Recipient] {
    /// Returns those whom these entries name, by address, since the names of contacts and groups mean nothing to
    /// others.
    func spelled(as entries: [AddressEntry]) -> [String] {
        let named = Set(entries)
        let mailboxes = filter { $0.entry.map(named.contains) == true }.compactMap(\.mailbox)
        return mailboxes.map { $0.address.contains("@") ? $0.typed : AddressEntry.name($0.address).typed }
    }
}
