import Keys
import Mail
import Maildir
import Mailstore
import Model
import Network
import Octets
import Platform
import Sync

/// Sends an account's mail by SMTP, and keeps sealed what cannot go yet.
public struct Outbox {
    /// It ends the name of the file.
    public enum State: String, CaseIterable, Sendable {
        case waiting
        /// The server had all of it and never answered. Like the next, it goes again only when the user says so.
        case doubtful
        case refused
    }

    public struct Item {
        public let path: String
        public let state: State

        var base: String { String(path.dropLast(state.rawValue.count)) }
        /// The name for people to type.
        public var id: String { MessageIdentity(fileName: Files.name(of: base), inode: 0).shortName }
    }

    private struct Queued {
        let sender: String
        let copy: Transport.Copy
    }

    private let profile: UserProfile
    private let provider: ProviderAccount
    private let state: SyncState

    public init(_ profile: UserProfile, _ provider: ProviderAccount) throws {
        (self.profile, self.provider) = (profile, provider)
        state = try SyncState(of: Maildir(provider.maildir))
    }

    /// The oldest first.
    public static func items(of provider: ProviderAccount) -> [Item] {
        let folder = SyncState.outbox(in: Maildir(provider.maildir))
        return ((try? Files.list(folder)) ?? []).sorted().compactMap { name in
            State.allCases.first { name.hasSuffix("." + $0.rawValue) }.map {
                Item(path: "\(folder)/\(name)", state: $0)
            }
        }
    }

    /// It throws only for a refusal, and then has queued nothing.
    public func send(
        _ copies: [Transport.Copy], from sender: String?, name: String?, afterEach: ([String], Bool) -> Void
    )
        throws
    {
        let (sender, name) = (sender ?? provider.address, try name ?? Delivery.Placement().name)
        var served: [String] = []
        var session: SMTPSession?
        var outage: Failure?
        func online(_ work: () throws -> Void) throws {
            guard let failure = Result(catching: work).failure else { return }
            guard failure.kind == .offline else {
                throw failure.saying(
                    "\(failure.what); \(served.isEmpty ? "nothing was sent" : "only \(served.joined(separator: ", ")) got it")"
                )
            }
            (session, outage) = (nil, failure)
        }
        try online {
            session = try connect()
            if copies.count > 1 { try session?.check(sender: sender, recipients: copies.flatMap(\.addresses)) }
        }
        for (index, copy) in copies.enumerated() {
            let (queued, base) = (Queued(sender: sender, copy: copy), "\(state.outbox)/\(name).\(index).")
            var journal: File?
            // Unless the answer was lost, there is no doubt left.
            defer { if journal != nil, session != nil { try? forget(base + State.doubtful.rawValue) } }
            try online {
                try session?.send(copy.mail, from: sender, to: copy.addresses) {
                    journal = try store(queued, at: base, as: .doubtful)
                }
            }
            if let outage, session == nil {
                if journal == nil { _ = try store(queued, at: base, as: .waiting) }
                profile.ui.tell(
                    "\(outage.what); "
                        + (journal == nil
                            ? "the mail waits in the outbox for the next sync"
                            : "the mail may have gone: see 'mayfly outbox'"))
            }
            served += copy.addresses
            afterEach(served, index == copies.count - 1)
        }
    }

    /// Sends these, and returns why any was refused.
    public func send(_ items: [Item], _ vault: Vault) throws -> [Failure] {
        guard !items.isEmpty else { return [] }
        let session = try connect()
        var refusals: [Failure] = []
        for var item in items {
            // Another mayfly is sending it, or has.
            guard let file = try? File(reading: item.path), file.tryLock(), Files.exists(item.path) else { continue }
            defer { withExtendedLifetime(file) {} }
            do {
                let queued = try open(item, vault)
                try session.send(queued.copy.mail, from: queued.sender, to: queued.copy.addresses) {
                    item = try mark(item, .doubtful)
                }
                try forget(item.path)
            } catch let failure as Failure where failure.kind != .offline {
                let isPassing = failure.kind == .tryAgain
                _ = try mark(item, isPassing ? .waiting : .refused)
                refusals.append(
                    Failure(
                        failure.kind, failure.what,
                        hint: isPassing ? "the next sync tries again" : "see 'mayfly outbox'"))
            }
        }
        return refusals
    }

    /// Returns the mail's recipients and its Subject.
    public func describe(_ item: Item, _ vault: Vault) throws -> String {
        let queued = try open(item, vault)
        return
            "\(queued.copy.addresses.joined(separator: ", "))  \(try HeaderBlock(queued.copy.mail).shown("subject") ?? "")"
    }

    /// The sent copy stays here, and the provider gets none of a mail that has not gone.
    public func drop(_ item: Item) throws {
        try state.cancelUpload(stem: Files.name(of: item.base).split(separator: ".").dropLast().joined(separator: "."))
        try forget(item.path)
    }

    public func mark(_ item: Item, _ new: State) throws -> Item {
        let marked = Item(path: item.base + new.rawValue, state: new)
        try Files.replace(marked.path, with: item.path)
        try Files.syncFolder(state.outbox)
        return marked
    }

    private func connect() throws -> SMTPSession { try SMTPSession(provider) { try Login(provider) } }

    private func forget(_ path: String) throws {
        try Files.remove(path)
        try Files.syncFolder(state.outbox)
    }

    /// Returns the file, locked.
    private func store(_ queued: Queued, at base: String, as new: State) throws -> File {
        var envelope = Bytes()
        envelope.append(list: [queued.sender] + queued.copy.addresses) { $0.append(string: $1) }
        let whole = try Spool.holding { output in
            try output.write(UInt32(envelope.count).bigEndianBytes + envelope)
            try queued.copy.mail.copy(to: output)
        }
        try Files.makeFolder(state.outbox)
        let file = try File(creating: "\(state.outbox)/.\(try Bytes.random(8).hex)")
        defer { try? Files.remove(file.name) }
        try file.lock()
        try profile.lockedVault().archiveKey().seal(whole, marks: [], to: file)
        try file.sync()
        try Files.move(file.name, to: base + new.rawValue)
        try Files.syncFolder(state.outbox)
        return file
    }

    private func open(_ item: Item, _ vault: Vault) throws -> Queued {
        let damaged = Failure(
            .badInput, "the mail \(item.id) in the outbox does not open",
            hint: "'mayfly outbox drop \(item.id)' removes it")
        guard let whole = try? vault.envelopes.openIntoSpool(try File(reading: item.path)).mail else { throw damaged }
        var reader = ByteReader(try whole.prefix(4), shortfall: damaged)
        let end = 4 + Int(try reader.number(UInt32.self))
        reader = ByteReader(try whole.slice(from: 4, to: end).read(), shortfall: damaged)
        let addresses = try reader.list { try $0.string() }
        return Queued(
            sender: addresses.first ?? "",
            copy: Transport.Copy(addresses: Array(addresses.dropFirst()), mail: whole.slice(from: end)))
    }
}
