import Keys
import Mail
import Model
import Octets
import Policy
import Settings
import View

/// Writing, in the editor or not, and sending what was written.
public struct Writer {
    private let planner: Planner
    private let sendmail: Sendmail
    private let editor: DraftEditor
    private let drafts: KeptDrafts
    let addressBook: AddressBook
    let settings: Settings
    let person: any Person

    public init(_ account: Account, _ vault: Vault) {
        planner = Planner(account, vault)
        sendmail = Sendmail(account, vault)
        editor = DraftEditor(account)
        drafts = KeptDrafts(account, vault)
        addressBook = vault.addressBook
        settings = account.settings
        person = account.person
    }

    /// `names` are contacts, groups, or addresses that may have mail in the clear.
    public func compose(to names: [String], subject: String?) throws -> Composition {
        try composition(to: try spelledOut(Addressees(arguments: names)), subject: subject ?? "")
    }

    /// Sends, after the editor if `edits`. If that fails, the draft is kept sealed. False if the person gave up.
    /// - Parameter resumed: the kept draft that this one takes the place of.
    @discardableResult
    public func send(_ composition: Composition, edits: Bool, resumed: String? = nil) throws -> Bool {
        var composition = composition
        var isWorthKeeping = !edits
        do {
            if edits {
                // Neither sending nor keeping a draft works without it.
                try Parser.shared.start()
                let wasSaved = try editor.edit(&composition, isChanged: &isWorthKeeping)
                guard wasSaved, isWorthKeeping || resumed != nil else {
                    if isWorthKeeping { try drafts.keep(composition, replacing: resumed) }
                    person.tell(
                        wasSaved
                            ? "the draft was not changed, so nothing was sent"
                            : "the editor failed, so nothing was sent")
                    return false
                }
            }
            try dispatch(composition)
        } catch {
            if isWorthKeeping { try drafts.keep(composition, replacing: resumed) }
            throw error
        }
        if let resumed { try Shredder.shred(resumed) }
        return true
    }

    private func dispatch(_ typed: Composition) throws {
        guard !typed.needsMending else {
            throw Failure(
                .badInput, "the draft has a mistake in its header; nothing was sent",
                hint: "mend it with 'mayfly write --resume --edit'")
        }
        let transport = try Transport(settings)
        var composition = typed
        let lists = typed.fields.enumerated().filter { ["to", "cc", "bcc"].contains($1.name.lowercased()) }
        // All at once, so that one refusal names everyone who has no key.
        let everyone = Addressees(open: lists.map { AddressEntry.typed($1.value.bytes) }, blind: [])
        if !everyone.open.isEmpty { try planner.check(everyone, for: .writing) }
        for (index, field) in lists {
            let entries = try spelledOut(Addressees(list: field.value.bytes))
            composition.fields[index].value = entries.map(\.typed).joined(separator: ", ")
        }
        let draft = try Draft(try Message(try composition.message()))
        let recipients = try planner.plan(try draft.addressees(), for: .writing)
        var sendmail = sendmail
        sendmail.quoted = composition.excerpt.map { ($0, composition.held) }
        try sendmail.send(draft, to: recipients, through: transport)
    }

    /// With addresses in place of the names of contacts and groups, which mean nothing to the recipients.
    private func spelledOut(_ addressees: Addressees) throws -> [AddressEntry] {
        guard !addressees.open.isEmpty else { return [] }
        let mailboxes = try planner.plan(addressees, for: .writing).compactMap(\.mailbox)
        return mailboxes.map { $0.address.utf8.contains(UInt8(ascii: "@")) ? .mailbox($0) : .name($0.address) }
    }

    func composition(to entries: [AddressEntry], subject: String) throws -> Composition {
        var composition = Composition()
        composition.fields = [
            ("From", try addressBook.ownContact().mailbox?.typed ?? ""),
            ("To", entries.map(\.typed).joined(separator: ", ")),
            ("Subject", subject),
        ]
        return composition
    }

}
