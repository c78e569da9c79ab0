import Octets

/// Where a provider's folder is below its account's INBOX, in Maildir++. Any name has a place.
public enum FolderPath {
    /// Filesystems allow 255 bytes, and Maildir++ puts a whole name into one.
    public static let longest: Int = 200
    /// The escapes are in modified UTF-7, as Courier has them.
    private static let escapes = [(".", "&AC4-"), ("/", "&AC8-")]
    /// Ends a name that would be taken for one of our own files, or mbsync's. No other name has it.
    private static let mark = "&#"

    /// Returns an empty result for INBOX, and else with a slash first.
    public static func path(for steps: [String]) -> String {
        guard steps.count > 1 || (steps.first ?? "INBOX").uppercased() != "INBOX" else { return "" }
        let name = spelled(steps)
        guard name.utf8.count <= longest else { return "/" + shortened(steps) }
        return "/" + name + (SyncNames.isOurs(name) || SyncNames.isStateOfMbsync(name) ? mark : "")
    }

    public static func fits(_ steps: [String]) -> Bool { spelled(steps).utf8.count <= longest }

    /// Reads the steps of a Maildir++ name, and also from the path of a nested folder. mbsync starts one below INBOX
    /// with two dots.
    public static func steps(of path: String) -> [String] {
        let pieces = path.replacing(mark, with: "").utf8.split { $0 == UInt8(ascii: ".") || $0 == UInt8(ascii: "/") }
            .map(\.text)
        let steps = pieces.map { piece in ModifiedUTF7.decode(escapes.reduce(piece) { $0.replacing($1.1, with: $1.0) })
        }
        return steps.isEmpty || path.hasPrefix("/..") ? ["INBOX"] + steps : steps
    }

    private static func spelled(_ steps: [String]) -> String {
        steps.map { step in "." + escapes.reduce(ModifiedUTF7.encode(step)) { $0.replacing($1.0, with: $1.1) } }
            .joined()
    }

    /// Returns the name's start, and a number that tells it from others with that start.
    private static func shortened(_ steps: [String]) -> String {
        let number = MessageIdentity(fileName: steps.joined(separator: "/").bytes.hex, inode: 0).shortName
        var kept = steps.prefix(longest).map { String($0.prefix(longest)) }
        while !fits(kept + ["… \(number)"]), let last = kept.popLast() {
            if last.count > 1 { kept.append(String(last.dropLast())) }
        }
        return spelled(kept.dropLast() + ["\(kept.last ?? "")… \(number)"])
    }
}
