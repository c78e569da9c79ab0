import Envelope
import Mail
import Model
import Platform
import Vault

/// Works out what a mail is, from its contents alone.
struct Opener {
    enum Purpose {
        /// Changes nothing.
        case look
        /// Changes nothing, and passes over OpenPGP.
        case findLetters
        /// Takes up the tickets and keys that contacts' letters bring.
        case read
        /// `read`, with a person at hand for pinentry.
        case readAttended
    }

    /// A server and then the user's own machine may each archive a mail; more layers than this are not honest.
    private static let maximumArchiveLayers = 4

    let session: Session
    let purpose: Purpose

    func open(_ bytes: Blob) throws -> OpenedMail {
        var search = try EnvelopeSearch(try Message(bytes))
        var headers = [search.message.header]
        while headers.count <= Self.maximumArchiveLayers, search.rest == nil, search.envelopes.count == 1,
            try search.envelopes[0].isArchive(), let content = try section(search.envelopes[0], under: headers).content
        {
            search = try EnvelopeSearch(content)
            headers.append(content.header)
        }
        var (sections, rest, notices) = (try sections(of: search, under: headers), search.rest, [String]())
        if let limit = search.limit {
            notices = ["\(limit.what), so it is shown undecoded"]
        } else if sections.isEmpty, purpose != .findLetters, let root = rest {
            let opener = PGPOpener(session: session, headers: headers, mayPrompt: purpose == .readAttended)
            (sections, rest, notices) = try opener.open(root)
        }
        return OpenedMail(
            original: search.message, isArchived: headers.count > 1, sections: sections, rest: rest, notices: notices,
            isIntact: search.isIntact)
    }

    /// - Parameter limit: how much of each section's mail to keep.
    func sections(of search: EnvelopeSearch, under headers: [HeaderBlock], keeping limit: Int = .max) throws
        -> [Section]
    {
        var seen = Set<Bytes>()
        // An HTML alternative or a quotation can repeat a letter.
        return try search.envelopes.map { try section($0, under: headers, keeping: limit) }
            .filter { $0.letter.map { seen.insert($0.id).inserted } ?? true }
    }

    private func section(_ found: EnvelopeSearch.Found, under headers: [HeaderBlock], keeping limit: Int = .max) throws
        -> Section
    {
        let opened: EnvelopeReader.Opened
        do {
            opened = try session.reader.open(try found.part.source(), keeping: min(limit, found.part.encodedSize))
        } catch let fault as Unopenable {
            return try section(for: fault)
        }
        var section = Section(.archived)
        let content = try Message(opened.mail)
        section.content = content
        guard let letter = opened.letter else { return section }

        section.letter = letter
        // Armor holds any bytes, and a pasted "pin: 1234" must not vanish as a header field.
        section.isRaw = found.isArmored ? !content.header.has("content-type") : !content.header.looksLikeMail
        let claimsSender = !section.isRaw || ["to", "subject"].contains(where: content.header.has)
        section.author = try session.contact(id: letter.sender).map { takeUp(letter, from: $0) }
        section.status = try session.judge(section.author, headers: headers + (claimsSender ? [content.header] : []))
        if letter.terms.hasExpired(at: Clock.milliseconds) {
            let day = Clock.minute((letter.terms.expires ?? 0) / 1000)
            (section.status, section.content) = (.expired, nil)
            section.problem =
                Section(.expired, "the letter expired on \(day)", hint: "check your clock, or ask for it again").problem
        }
        return section
    }

    /// The contact as they are after the letter. A failure here must not keep mail from being stored or read; the
    /// next reading tries again.
    private func takeUp(_ letter: Letter, from contact: Contact) -> Contact {
        guard purpose == .read || purpose == .readAttended, !contact.isBlocked else { return contact }
        do {
            try session.tickets.consider(letter)
            return try session.mergeKey(from: letter, into: contact)
        } catch {
            session.person.tell("could not take up the letter's ticket and key: \(Failure(error).what)")
            return contact
        }
    }

    private func section(for fault: Unopenable) throws -> Section {
        switch fault {
        case .unsupported:
            return Section(.unsupported, "the envelope is in a later format", hint: "keep it, and upgrade mayfly")
        case .damaged:
            return Section(
                .damaged, "the envelope was cut short or altered", hint: "look for a whole copy, or ask for it again")
        case .notForUs:
            return Section(
                .noKey, "it is sealed to a key that is not in this vault: someone else's, or a subkey since forgotten",
                hint: "'mayfly contact sync CONTACT' sends them your current key; then ask for it again")
        case .spent(let sender):
            var section = Section(.spent, "the letter has been burned", hint: "'mayfly sweep' removes spent copies")
            section.claimedSender = try session.contact(id: sender)
            return section
        case .ticketLost(let sender):
            let contact = try session.contact(id: sender)
            var section = Section(
                .noKey, "the letter's ticket is not here, as happens after a restore or on a second machine",
                hint:
                    "run 'mayfly contact sync \((contact?.addresses.first ?? contact?.fingerprint)?.shellQuoted ?? "CONTACT")' and ask for it again"
            )
            section.claimedSender = contact
            return section
        }
    }
}

extension Session {
    /// The status of something that `author` has soundly signed, given every header around and in it.
    func judge(_ author: Contact?, headers: [HeaderBlock]) throws -> Status {
        guard let author else { return .stranger }
        if author.isBlocked { return .blocked }
        if author.key.isWithdrawn(at: Clock.now) { return .revoked }
        for header in headers {
            // A field that does not parse here may still read as an address to a person.
            let claimed = header.entries("from").compactMap(\.mailbox)
            guard claimed.count == header.entries("from").count else { return .mismatch }
            for address in claimed.map({ $0.address.lowercased() }) + header.fields("from").flatMap(\.addressLikeWords)
            where !author.addresses.contains(address) {
                if try !author.addresses.isEmpty || !addressBook.contacts(by: .address(address)).isEmpty {
                    return .mismatch
                }
            }
        }
        return .verified
    }
}
