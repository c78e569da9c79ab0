import Maildir
import Model
import Octets
import Platform
import Settings

extension Folders {

    /// Those that hold what the person has sent.
    func sent(by settings: Settings) -> [Maildir] {
        (folders(for: .sent) + (settings.sent.flatMap(find).map { [$0] } ?? [])).distinct
    }
}
