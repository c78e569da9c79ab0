import Model
import Network
import Octets
import Platform

/// The IMAP commands that a sync needs, in the terms of this module.
final class Provider {
    struct Status: Equatable {
        var validity = 0
        var next = 0
        var count = 0
        /// 0 without CONDSTORE.
        var modseq = 0
    }

    /// What a FETCH has told of one message.
    struct Item {
        let uid: Int
        var flags: MailFlags?
        var labels: [Bytes] = []
        var date: Seconds?
        var messageIDFields: Bytes?
        /// One that stays the same in every folder.
        var serverID: Bytes?
        var content: Blob?
    }

    /// The UIDs that we know mean nothing any more.
    struct Renumbered: Error {}

    let session: IMAPSession
    private var selected: (name: Bytes, isWritable: Bool, status: Status)?

    init(_ session: IMAPSession) { self.session = session }

    var isGmail: Bool { has("X-GM-EXT-1") }
    func has(_ capability: String) -> Bool { session.capabilities.contains(capability) }

    /// How many messages one command may name. The usual bound keeps its line short.
    var mostPerCommand: Int { min(messageLimit ?? .max, 500) }
    private var messageLimit: Int? {
        session.capabilities.first { $0.hasPrefix("MESSAGELIMIT=") }.flatMap { Int($0.dropFirst(13)) }.map {
            max($0, 1)
        }
    }

    var serverIDItem: String? { isGmail ? "X-GM-MSGID" : has("OBJECTID") ? "EMAILID" : nil }
    var descriptionItems: String {
        "INTERNALDATE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]" + (serverIDItem.map { " \($0)" } ?? "")
    }
    private var listingItems: String { isGmail ? "(UID FLAGS X-GM-LABELS)" : "(UID FLAGS)" }

    /// Selecting another mailbox expunges nothing, as CLOSE would.
    @discardableResult
    func open(_ name: Bytes, writable: Bool = false) throws -> Status {
        selected = nil
        var status = Status()
        let option: [IMAPSession.Argument] = has("CONDSTORE") ? [.words("(CONDSTORE)")] : []
        try session.run([.words(writable ? "SELECT" : "EXAMINE"), .string(name)] + option) { response in
            if response.kind == "EXISTS" { status.count = response.number ?? 0 }
            guard response.code.count == 2, let value = Int(response.code[1]), value > 0, value < 1 << 62 else {
                return
            }
            switch response.code[0] {
            case "UIDVALIDITY": status.validity = value
            case "UIDNEXT": status.next = value
            case "HIGHESTMODSEQ" where !option.isEmpty: status.modseq = value
            default: break
            }
        }
        guard status.validity != 0 else { throw IMAPSession.Refusal("it has no UIDVALIDITY") }
        selected = (name, writable, status)
        return status
    }

    /// Opens it if need be. Throws `Renumbered` unless its UIDs are still those of our listing.
    func require(_ mailbox: Mailbox, writable: Bool = false) throws {
        let isOpen = selected?.name == mailbox.name && (selected?.isWritable == true || !writable)
        let status = try (isOpen ? selected?.status : nil) ?? open(mailbox.name, writable: writable)
        guard mailbox.continues(as: status) else { throw Renumbered() }
    }

    /// Lists the messages by their numbers, which no expunge may shift during such a command.
    func listAll(count: Int, each: (Item) throws -> Void) throws {
        let step = messageLimit ?? max(count, 1)
        for start in stride(from: 1, through: count, by: step) {
            try fetch("FETCH \(start):\(min(start + step - 1, count)) \(listingItems)", each: each)
        }
    }

    /// "*" would name the last message even if it has not changed, and Cyrus would miss some.
    func listChanges(since modseq: Int, each: (Item) throws -> Void) throws {
        try fetch("UID FETCH 1:4294967295 \(listingItems) (CHANGEDSINCE \(modseq))", each: each)
    }

    func fetch(_ uids: [Int], _ items: String, each: (Item) throws -> Void) throws {
        let wanted = Set(uids)
        for set in sets(of: uids) {
            try fetch("UID FETCH \(set) (UID \(items))") { if wanted.contains($0.uid) { try each($0) } }
        }
    }

    /// - Parameter change: as "+FLAGS.SILENT".
    func store(_ uids: [Int], _ change: String, _ words: [String]) throws {
        for set in sets(of: uids) where !words.isEmpty {
            try session.run("UID STORE \(set) \(change) (\(words.joined(separator: " ")))")
        }
    }

    func setLabel(_ label: Bytes, on uid: Int, _ isSet: Bool) throws {
        let quoted = label.flatMap { "\"\\".utf8.contains($0) ? [UInt8(ascii: "\\"), $0] : [$0] }.text.safeLine
        try store(
            [uid], "\(isSet ? "+" : "-")X-GM-LABELS", [label.first == UInt8(ascii: "\\") ? label.text : "\"\(quoted)\""]
        )
    }

    /// One at a time, since Yahoo pairs the UIDs of several wrongly. Returns the new UID, if the server tells it.
    func transfer(_ uid: Int, to name: Bytes, isCopy: Bool) throws -> Int? {
        var hint: Int?
        let note = { (response: Response) in
            if response.code.first == "COPYUID", response.code.count == 4 { hint = Int(response.code[3]) }
        }
        note(
            try session.run(
                [.words("UID \(isCopy || !has("MOVE") ? "COPY" : "MOVE") \(uid)"), .string(name)], each: note))
        return hint
    }

    /// Without UIDPLUS they stay, marked: a bare EXPUNGE would take whatever else is marked too.
    func delete(_ uids: [Int]) throws {
        try store(uids, "+FLAGS.SILENT", MailFlags.deleted.words)
        for set in sets(of: uids) where has("UIDPLUS") { try session.run("UID EXPUNGE \(set)") }
    }

    /// - Parameter mail: with CRLF.
    func append(_ mail: Blob, to name: Bytes, flags: MailFlags, date: Seconds) throws {
        let details =
            "(\(flags.words.joined(separator: " "))) \"\(Clock.format(date, "%d-%b-%Y %H:%M:%S +0000", utc: true))\""
        try session.run([.words("APPEND"), .string(name), .words(details), .literal(mail)])
    }

    private func sets(of uids: [Int]) -> [String] {
        uids.sorted().batches(of: mostPerCommand).map { $0.map(String.init).joined(separator: ",") }
    }

    private func fetch(_ command: String, each: (Item) throws -> Void) throws {
        try session.run(command) { if let item = Item($0.items) { try each(item) } }
    }
}

extension Provider.Item {
    private static let months = "jan feb mar apr may jun jul aug sep oct nov dec".words

    fileprivate init?(_ items: [String: Response.Value]) {
        guard let uid = items["UID"]?.number, (1...Int(UInt32.max)).contains(uid) else { return nil }
        self.uid = uid
        flags = items["FLAGS"]?.list.map { MailFlags(words: $0.map(\.keyword)) }
        labels = items["X-GM-LABELS"]?.list?.compactMap(\.bytes) ?? []
        date = items["INTERNALDATE"]?.bytes.flatMap { Self.time(of: $0.text) }
        messageIDFields = items.first { $0.key.hasPrefix("BODY[HEADER") }.map {
            $0.value.blob == nil ? [] : $0.value.bytes ?? []
        }
        serverID = items["X-GM-MSGID"]?.bytes ?? items["EMAILID"]?.list?.first?.bytes
        content = items["BODY[]"]?.blob
    }

    /// Reads a time such as "17-Jul-1996 02:44:25 -0700".
    private static func time(of text: String) -> Seconds? {
        let words = text.lowercased().split(separator: " ")
        guard words.count == 3, let zone = Int16(words[2]).map(Int.init) else { return nil }
        let (day, clock) = (
            words[0].split(separator: "-").map(String.init),
            words[1].split(separator: ":").compactMap { UInt8($0).map(Int.init) }
        )
        guard day.count == 3, clock.count == 3, let month = months.firstIndex(of: day[1]), let year = Int16(day[2]),
            let number = UInt8(day[0])
        else { return nil }
        let start = Clock.start(year: Int(year), month: month + 1, day: Int(number), utc: true)
        return start + (clock[0] - zone / 100) * 3600 + (clock[1] - zone % 100) * 60 + clock[2]
    }
}
