import Mail
import Maildir
import Model
import Octets
import Platform

/// What a look into every message found, as of one moment.
public struct FullScan<Output> {
    public var found: [(entry: Entry, output: Output)] = []
    /// Why a message may have been missed. Empty if none can have been.
    public var doubts: [Failure] = []
}

/// Opens many messages of one maildir.
public struct MailScanner {
    /// Each round opens only what is new, so few are needed unless another program never rests.
    private static let fullScanRounds = 8

    private let maildir: Maildir
    private let opener: Opener

    public init(_ maildir: Maildir, _ opener: Opener) {
        self.maildir = maildir
        self.opener = opener
    }

    /// Opens each entry, on all cores, and keeps what `transform` makes of it. A message that has been renamed
    /// meanwhile is followed, and one that has gone is passed over.
    public func scan<Output>(
        _ entries: [Entry], _ transform: @escaping @Sendable (Entry, OpenedMail) throws -> Output?
    ) -> (found: [Output], failures: [Failure]) {
        var found: [Output] = []
        var failures: [Failure] = []
        for (entry, result) in zip(entries, open(entries, transform)) {
            switch result {
            case .success(let output?): found.append(output)
            case .success(nil): break
            case .failure(let failure) where !entry.hasGone(failure):
                let isNamed = failure.what.contains(entry.path)
                failures.append(isNamed ? failure : failure.saying("\(entry.path): \(failure.what)"))
            case .failure: break
            }
        }
        return (found, failures)
    }

    /// `scan` over the whole maildir, for callers that are about to destroy something. It throws rather than miss one.
    public func scanAll<Output>(_ transform: @escaping @Sendable (Entry, OpenedMail) throws -> Output?)
        throws -> [Output]
    {
        let fullScan = try fullScan(transform)
        if let failure = Failure(skipped: fullScan.doubts) { throw failure }
        return fullScan.found.map(\.output)
    }

    /// Lists and opens until two listings agree and all that they hold has been opened.
    public func fullScan<Output>(_ transform: @escaping @Sendable (Entry, OpenedMail) throws -> Output?)
        throws -> FullScan<Output>
    {
        var results: [MessagePlace: Result<Output?, Failure>] = [:]
        var listing = try MaildirListing(maildir)
        var isSettled = false
        for _ in 0..<Self.fullScanRounds where !isSettled {
            let pending = listing.entries.filter {
                results[$0.place]?.failure?.isMissingFile ?? (results[$0.place] == nil)
            }
            for (entry, result) in zip(pending, open(pending, mustParse: true, transform)) {
                results[entry.place] = result
            }
            let next = try MaildirListing(maildir)
            isSettled = next.agrees(with: listing)
            listing = next
        }
        var fullScan = FullScan<Output>(doubts: listing.skipped)
        if !isSettled {
            let what = "\(maildir.path) kept changing while it was read"
            fullScan.doubts.append(Failure(.tryAgain, what, hint: "try again once the program that changes it is done"))
        }
        for entry in listing.entries {
            switch results[entry.place] {
            case .success(let output?): fullScan.found.append((entry, output))
            case .success(nil), nil: break
            case .failure(let failure) where failure.kind == .locked: throw failure
            case .failure(let failure):
                // A folder or a FIFO is certain to be no message.
                if FileInfo(entry.path)?.kind ?? .regular == .regular { fullScan.doubts.append(failure) }
            }
        }
        return fullScan
    }

    /// - Parameter mustParse: whether it is a failure if the parser fails, when a mail may hold more than is found.
    private func open<Output>(
        _ entries: [Entry], mustParse: Bool = false,
        _ transform: @escaping @Sendable (Entry, OpenedMail) throws -> Output?
    ) -> [Result<Output?, Failure>] {
        entries.parallelMap { [opener] listed in
            let file = try MailFile(listed)
            let mail = try opener.open(file.bytes)
            guard !mustParse || mail.parserFault != .failed else {
                throw Failure(
                    .tryAgain, "\(listed.path) could not be parsed", hint: "try again, or move it out of the maildir")
            }
            return try transform(file.entry ?? listed, mail)
        }
    }
}
