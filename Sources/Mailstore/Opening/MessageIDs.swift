import Keys
import Octets

/// Message IDs as the numbers that threading goes by.
public enum MessageIDs {
    /// More of a message's ancestors than this hardly ever decide where it hangs.
    static let mostAncestors = 20

    /// Blanks make no difference, since folding adds them and some mailers drop them.
    public static func number(_ id: String) throws -> Int {
        try Digest.of(id.utf8.filter { !$0.isSpace }).prefix(8).reduce(0) { $0 << 8 | Int($1) }
    }
}
