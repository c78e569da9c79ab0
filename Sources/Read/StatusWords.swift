import Mailstore
import Model
import Octets

/// What each status means to a reader.
extension Rendering {
    public static func describe(_ status: Status, _ section: Section?) -> String {
        if let problem = section?.problem { return problem.what }
        let author = section?.author?.label ?? "an unknown key"
        let meaning =
            switch status {
            case .verified where section?.unsignedFields.contains("Subject") == true:
                "the text, not the subject, is signed by \(author)"
            case .verified: "signed by \(author)"
            case .partial: "only a part is signed by \(author)"
            case .mismatch: "signed by \(author), but its From is NOT theirs"
            case .blocked: "signed by \(author), whom you have blocked"
            case .revoked: "signed with a revoked or expired key of \(author)"
            case .stranger: "signed by a key that is no contact's; anyone may have written it"
            case .unsigned: "encrypted but not signed; anyone may have written it"
            case .archived: "ordinary mail, sealed here; nothing proves its sender"
            case .plain: "ordinary mail, not sealed; nothing proves its sender"
            case .locked, .spent, .expired, .damaged, .unsupported, .noKey: "it cannot be read"
            }
        return "\(status.rawValue): \(meaning)"
    }

    public static func describeFormat(of letter: Letter) -> String {
        letter.isPostQuantum ? "post-quantum" : "classical: a quantum computer could open a recorded copy"
    }

    public static func style(_ status: Status) -> Line.Style {
        switch status {
        case .verified: .good
        case .archived, .plain, .locked, .spent, .expired: .remark
        case .partial, .stranger, .unsigned: .doubtful
        case .mismatch, .blocked, .revoked, .damaged, .unsupported, .noKey: .bad
        }
    }
}
