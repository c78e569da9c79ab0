import Octets
internal import OpenPGP
import Platform
import View

/// A throw-away GnuPG home that is made when first needed, and used by one thread at a time.
final class GnuPGHome: @unchecked Sendable {
    private let secretBlock: @Sendable () throws -> Secret
    /// Guards all that follows.
    private let lock = Lock()
    private var gnupg: GnuPG?
    private var added: Set<Bytes> = []
    private var hasSecrets = false

    init(secrets: @escaping @Sendable () throws -> Secret) { secretBlock = secrets }

    /// - Parameters:
    ///   - blocks: public keys that it must hold.
    ///   - secrets: whether it must hold the user's own.
    func use<Result>(with blocks: [Bytes] = [], secrets: Bool = false, _ body: (GnuPG) throws -> Result) throws
        -> Result
    {
        try lock.holding {
            let gnupg = try self.gnupg ?? GnuPG()
            self.gnupg = gnupg
            guard gnupg.isOpen else { throw Failure.viewWiped }
            if secrets, !hasSecrets {
                try gnupg.add(secret: try secretBlock())
                hasSecrets = true
            }
            for block in blocks where !added.contains(block) {
                try gnupg.add(block)
                added.insert(block)
            }
            return try body(gnupg)
        }
    }
}
