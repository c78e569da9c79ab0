import Mail
import Maildir
import Model
import Platform
import Vault

/// One run of `sendmail`: every copy is sealed before the first is sent, so a refusal sends nothing to anyone.
public struct Sendmail {
    /// Set for the transport, to catch one that is mayfly again.
    private static let loopMark = "MAYFLY_IN_TRANSPORT"

    private struct Recipient {
        enum Kind { case letter, pgp, clear }

        let address: String
        /// Nil for mail in the clear.
        let contact: Contact?
        let isBlind: Bool

        var kind: Kind { contact.map { $0.readsEnvelopes ? .letter : .pgp } ?? .clear }
    }

    private let session: Session
    public var sender: String?
    /// Besides those of the header, if `readsHeader`.
    public var addresses: [String] = []
    public var readsHeader = false

    public init(_ session: Session) { self.session = session }

    public func send(_ input: File) throws { try send(try Spool.take(input)) }

    func send(_ bytes: Blob) throws {
        guard Environment[Self.loopMark] == nil else {
            throw Failure(
                .notSetUp, "the transport is mayfly itself", hint: "set 'transport' to the real sendmail or msmtp")
        }
        let whole = try Draft.message(bytes)
        // SMTP has no place for an mbox line.
        let message = try Message(whole.bytes.slice(from: whole.header.mboxLine.count))
        let draft = try Draft(message)
        let named = (readsHeader ? try draft.addresses("to", "cc", "bcc") : []) + addresses
        guard !named.isEmpty else {
            throw Failure(.usage, "no recipient was given", hint: "name one, or use -t to take them from the header")
        }
        // As from `mayfly seal | mayfly sendmail`.
        let search = try Receiver.search(message.bytes)
        if try search.isIntact(), try !search.envelopes[0].isArchive(),
            message.header.shown("subject") == Carrier.subject
        {
            return try transmit([(named.distinct, try spooled { try draft.content().copy(to: $0) })], draft) {}
        }

        let recipients = try resolve(named, visible: Set(try draft.addresses("to", "cc").map { $0.lowercased() }))
        let burns = draft.options.burns(for: recipients.filter { $0.kind == .letter }.compactMap(\.contact))
        let copies = try seal(draft, for: recipients, burns: burns)
        let hasBurnLetter = burns && recipients.contains { $0.kind == .letter }
        let folder = hasBurnLetter && !session.settings.keepsSentBurnLetters ? nil : session.settings.sent
        let record = try folder.map {
            try session.archiver.stage(message, in: Maildir($0), try Delivery.Placement(flags: "S"))
        }
        try transmit(copies, draft) {
            // The mail has left, so failing now would have it sent twice.
            do { try record?.commit() } catch {
                session.person.tell("sent, but no copy was kept: \(Failure(error).what)")
            }
        }
    }

    private func resolve(_ addresses: [String], visible: Set<String>) throws -> [Recipient] {
        var missing: [String] = []
        let recipients = try addresses.flatMap {
            $0.contains("@") ? Address.list($0.bytes)?.map(\.address) ?? [$0] : [$0]
        }.map { typed -> Recipient in
            let contact = try session.lookUp(typed)
            if contact == nil, !session.settings.allowsInClear(typed) { missing.append(typed) }
            // cron writes to a bare user name.
            let address = typed.contains("@") ? typed : contact?.addresses.first ?? typed
            return Recipient(address: address, contact: contact, isBlind: !visible.contains(typed.lowercased()))
        }
        guard missing.isEmpty else {
            let failure = Failure.noKey(for: missing)
            throw Failure(
                failure.code, failure.what,
                hint: failure.hint + "; the allow-clear setting lets an address have plaintext")
        }
        _ = try session.usable(recipients.compactMap(\.contact))
        return recipients.distinct { $0.address.lowercased() }
    }

    /// One copy of each kind for those whom the header names, and one for each of the others.
    private func seal(_ draft: Draft, for recipients: [Recipient], burns: Bool) throws -> [(
        addresses: [String], mail: Blob
    )] {
        let unburnable = recipients.filter { $0.kind != .letter }
        if !unburnable.isEmpty {
            let inClear = unburnable.filter { $0.kind == .clear }.map(\.address)
            try session.requireNoBurning(draft.options, for: unburnable.compactMap(\.contact), inClear: inClear)
            if !inClear.isEmpty, draft.options.burns == true || draft.options.lifetimeSeconds != nil {
                session.person.tell(
                    "\(inClear.joined(separator: ", ")) will get plaintext, which cannot burn or expire")
            }
        }
        let visible = [Recipient.Kind.letter, .pgp, .clear].map { kind in
            recipients.filter { $0.kind == kind && !$0.isBlind }
        }
        let groups = (visible + recipients.filter(\.isBlind).map { [$0] }).filter { !$0.isEmpty }
        let contacts = groups.map { $0.compactMap(\.contact).distinct(by: \.fingerprint) }
        // One transaction, so that a refusal for one group uses up nobody's ticket.
        let plans = try session.vault.state.transaction {
            try zip(groups, contacts).map {
                $0[0].kind == .letter ? try session.address($1, draft.options, burns: burns) : nil
            }
        }
        return try groups.indices.map { index in
            let mail = try spooled { output in
                if let plan = plans[index] { return try session.writeLetter(draft, to: plan, output: output) }
                guard contacts[index].isEmpty else {
                    return try session.sealWithPGP(draft, to: contacts[index], output: output)
                }
                try draft.content().copy(to: output)
            }
            return (groups[index].map(\.address), mail)
        }
    }

    private func spooled(_ write: (any ByteSink) throws -> Void) throws -> Blob {
        let spool = Spool()
        try write(spool)
        return spool.blob
    }

    /// - Parameter afterFirst: called once anything has been sent.
    private func transmit(_ copies: [(addresses: [String], mail: Blob)], _ draft: Draft, afterFirst: () -> Void) throws
    {
        let command = Environment["MAYFLY_TRANSPORT"] ?? session.settings.transport
        let from =
            try sender ?? draft.header.addresses("from")?.first?.address ?? session.vault.ownContact().addresses.first
        let environment = Environment.all.merging([Self.loopMark: "1"]) { $1 }
        var served: [String] = []
        for copy in copies {
            let arguments = (from.map { ["-f", $0] } ?? []) + ["--"] + copy.addresses
            let status = try Subprocess.feed(
                Subprocess.shell(command + " \"$@\"", arguments), environment: environment, input: copy.mail)
            guard status == 0 else { throw TransportFailure(status: status, command: command, served: served) }
            if served.isEmpty { afterFirst() }
            served += copy.addresses
        }
    }
}

/// The transport's own failure, whose status is passed on.
public struct TransportFailure: Error {
    public let exitStatus: Int32
    public let failure: Failure

    init(status: Int32, command: String, served: [String]) {
        let outcome = served.isEmpty ? "nothing was sent" : "only \(served.joined(separator: ", ")) got it"
        let isMissing = status == 126 || status == 127
        failure = Failure(
            isMissing ? .programMissing : .tryAgain,
            "the transport '\(command)' \(isMissing ? "is missing" : "failed with status \(status)"); \(outcome)",
            hint: isMissing ? "install a sendmail, or set 'transport', as to msmtp" : "see its message, and try again")
        exitStatus = isMissing || status > 128 ? failure.code.rawValue : status
    }
}
