import Keys
import Maildir
import Mailstore
import Model
import Octets
import Policy

/// Tags to add and to take off, as in "+todo -later".
public struct TagChange {
    /// The tags that are flags of a maildir, with whether the tag means that the flag is set.
    private static let flags: [String: (flag: Character, isSet: Bool)] = [
        "unread": (Entry.seenFlag, false), "read": (Entry.seenFlag, true), "flagged": (Entry.flaggedFlag, true),
        "replied": (Entry.repliedFlag, true),
    ]

    /// For each tag, whether it is added.
    private var wanted: [String: Bool] = [:]

    public init(_ words: [String]) throws {
        for word in words {
            let name = String(word.dropFirst())
            guard word.hasPrefix("+") || word.hasPrefix("-"), Tags.isName(name) || Self.flags[name.lowercased()] != nil
            else {
                throw Failure(
                    .usage, "'\(word)' is no change of a tag",
                    hint: "write +NAME or -NAME; draft and attachment are not yours to set")
            }
            wanted[name] = word.hasPrefix("+")
        }
    }

    public func apply(to summaries: [Summary], in vault: Vault) throws {
        let messages = summaries.map(\.tagKey)
        var (added, removed) = (Tags(), Tags())
        var flags: [Character: Bool] = [:]
        for (name, isAdded) in wanted {
            if let meaning = Self.flags[name.lowercased()] {
                flags[meaning.flag] = meaning.isSet == isAdded
            } else if isAdded {
                added.messages[name] = messages
            } else {
                removed.messages[name] = messages
            }
        }
        if !flags.isEmpty { _ = try Filing.mark(summaries.map(\.entry), flags) }
        try vault.tags.change(adding: added, removing: removed)
    }
}

extension Metadata {
    /// A message with no Message-ID goes by the name of its file.
    func tagKey(at entry: Entry) -> Int { links.name ?? (try? MessageIDs.number(entry.stem)) ?? links.origin }
}

extension Summary {
    /// What `Tags` knows the message by.
    public var tagKey: Int { metadata.tagKey(at: entry) }
}
