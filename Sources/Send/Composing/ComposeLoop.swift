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

/// One message on its way from the editor to the transport, or to the drafts.
final class ComposeLoop {
    private enum Step: String, CaseIterable { case send, edit, attach, postpone, discard }

    private typealias Ready = (draft: Draft, recipients: [Recipient])

    private let writer: Writer
    private let drafts: KeptDrafts
    private let ui: any UserInterface
    private let postpones: Bool
    private var composition: Composition
    /// Whether it holds work of the user's that no kept draft has.
    private var isWorthKeeping = false
    /// What was wrong with the last step, for the user to see before the next.
    private var mistake: Failure?

    init(_ writer: Writer, _ composition: Composition, postpones: Bool) throws {
        self.writer = writer
        self.composition = composition
        self.postpones = postpones
        drafts = try KeptDrafts(writer.profile, writer.vault)
        ui = writer.profile.ui
    }

    func run(edits: Bool) throws -> Writer.Outcome {
        guard edits else {
            try writer.settlePlaintext(for: composition.addressees, in: &composition)
            isWorthKeeping = true
            return try keepingUnlessSent { try postpones ? .postponed : send(try prepare(), showsWays: true) }
        }
        // Neither sending nor keeping a draft works without it.
        try Parser.shared.start()
        try writer.settlePlaintext(for: composition.addressees, in: &composition)
        return try ThisProcess.postponingEnd { try keepingUnlessSent(write) }
    }

    private func keepingUnlessSent(_ work: () throws -> Writer.Outcome) throws -> Writer.Outcome {
        let ending = Result(catching: work)
        let outcome = try? ending.get()
        if outcome == .sent {
            try drafts.dropEarlier(of: composition)
            // The mail has left, so a failure to flag another must not make it look unsent.
            if composition.resumed != nil { try? markAnswered() }
        }
        if outcome == .postponed || (outcome != .sent && isWorthKeeping) { try drafts.keep(composition) }
        return try ending.get()
    }

    /// A draft remembers the mail that it answers only by its ID.
    private func markAnswered() throws {
        guard let id = composition.values("in-reply-to").first?.words.last, let vault = writer.vault,
            let original = try Finder(writer.profile, vault).message(withID: id)
        else { return }
        _ = try Filing.mark([original], [Entry.repliedFlag: true])
    }

    private func write() throws -> Writer.Outcome {
        guard try edit() else { return giveUp("the editor failed") }
        let needsNoWords = composition.resumed != nil || (writer.asks && composition.isForward)
        guard isWorthKeeping || needsNoWords else { return giveUp("the draft was not changed") }
        if postpones { return .postponed }
        guard writer.asks else { return try send(try prepare(), showsWays: true) }
        while true {
            if let outcome = try review() { return outcome }
        }
    }

    /// Returns false if the editor failed.
    private func edit() throws -> Bool {
        do {
            return try DraftEditor(writer.profile).edit(&composition, isChanged: &isWorthKeeping)
        } catch let failure as Failure
            where writer.asks && composition.needsMending && failure.kind != .locked && !ThisProcess.isAskedToEnd
        {
            mistake = failure
            return true
        }
    }

    /// Shows how it would go, and takes one step. Nil if there is more to do.
    private func review() throws -> Writer.Outcome? {
        let ready = Result {
            try writer.settlePlaintext(for: composition.addressees, in: &composition)
            return try prepare()
        }
        if let failure = ready.failure, failure.kind == .locked { throw failure }
        let steps = Step.allCases.filter { $0 != .send || ready.failure == nil }
        let fault = (mistake ?? ready.failure).map { ["", $0.what, "hint: \($0.hint)"] } ?? []
        let choice = try ui.choose(among: steps.map(\.rawValue), about: try overview(try? ready.get()) + fault)
        mistake = nil
        switch choice.flatMap(Step.init) ?? .postpone {
        case .send: return try send(try ready.get(), showsWays: false)
        case .edit: return try edit() ? nil : giveUp("the editor failed")
        case .attach: try attach()
        case .postpone: return .postponed
        case .discard:
            let what = composition.resumed == nil ? "what you wrote" : "the draft"
            guard try ui.agrees("Discard \(what)?") else { return nil }
            isWorthKeeping = false
            try drafts.dropEarlier(of: composition)
            return giveUp("it was discarded")
        }
        return nil
    }

    private func attach() throws {
        guard let typed = try ui.askForPath("Attach: "), !typed.isEmpty else { return }
        mistake = Result { try composition.attach(Environment.expand(typed)) }.failure
        isWorthKeeping = isWorthKeeping || mistake == nil
    }

    private func overview(_ ready: Ready?) throws -> [String] {
        let fields = [("From", composition.values("from").joined(separator: ", ")), ("Subject", composition.subject)]
        let files = composition.attachments.map { ("Attach", "\($0.name), \($0.contents.count.asSize)") }
        let lines = (fields + files).map { "\($0.fitted(to: 7))  \($1)" }
        guard let ready else { return lines }
        return lines + [""] + ready.draft.options.ways(to: ready.recipients) + (try caveats(for: ready.recipients))
    }

    private func caveats(for recipients: [Recipient]) throws -> [String] {
        guard let own = try writer.vault?.addressBook.ownContact() else {
            return composition.author == nil
                ? ["the vault is locked, so From is left to the transport; --from sets it"] : []
        }
        guard let from = composition.author?.address, !own.addresses.contains(from.lowercased()),
            !recipients.keys.isEmpty
        else { return [] }
        return ["your key does not name \(from), so contacts may see the mail as a mismatch"]
    }

    private func giveUp(_ reason: String) -> Writer.Outcome {
        ui.tell("\(reason), so nothing was sent")
        return .givenUp
    }

    /// Throws if it cannot be sent. It changes nothing.
    private func prepare() throws -> Ready {
        guard !composition.needsMending else {
            throw Failure(
                .badInput, "the draft has a mistake in its header; nothing was sent",
                hint: "mend it with 'mayfly write --resume --edit'")
        }
        let recipients = try writer.planner(for: composition).plan(composition.addressees, for: .writing)
        let listNames = Addressees.fieldNames { !composition.values($0).isEmpty }
        var finished = composition
        for (index, field) in composition.fields.enumerated()
        where listNames.contains(field.name.lowercased()) {
            let entries = AddressEntry.typed(field.value.bytes)
            finished.fields[index].value = recipients.spelled(as: entries).joined(separator: ", ")
        }
        if let id = composition.earlierID {
            finished.set("Message-ID", to: id)
        } else if recipients.contains(where: { $0.route == .clear }) {
            finished.set("Message-ID", to: try composition.author.map(OuterHeader.freshMessageID(from:)) ?? "")
        }
        var draft = try Draft(try Message(try finished.message()))
        draft.options = try draft.options.bound(by: composition.quoted)
        try draft.options.requireNoBurning(for: recipients.filter { $0.route != .letter })
        return (draft, recipients)
    }

    private func send(_ ready: Ready, showsWays: Bool) throws -> Writer.Outcome {
        var sendmail = try Sendmail(writer.profile, writer.vault)
        sendmail.quoted = composition.quoted
        sendmail.isChanged = composition.earlierID == nil
        sendmail.noteServed = { try self.note(served: $0, of: ready.draft) }
        sendmail.showsWays = showsWays
        sendmail.neighbour = composition.neighbour
        if showsWays { try caveats(for: ready.recipients).forEach(ui.tell) }
        try sendmail.send(ready.draft, to: ready.recipients, through: try sendmail.transport(for: ready.draft))
        return .sent
    }

    /// A kept draft learns of it at once, since a kill would leave that to be sent again.
    private func note(served: [String], of sent: Draft) throws {
        composition.options.served = served
        composition.partlySent = sent.header.messageIDs("message-id").first.map(composition.asSent)
        isWorthKeeping = true
        if composition.resumed != nil { composition.resumed = try MailFile(try drafts.replace(composition)) }
    }
}
