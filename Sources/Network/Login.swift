import Model
import Octets
import Platform

/// A password or an OAuth2 access token.
public struct Login: Sendable {
    /// Time enough to type a passphrase for a password store.
    private static let secondsToAnswer = 120

    let user: String
    let isToken: Bool
    private let secret: Secret

    public init(_ account: ProviderAccount, secret: Secret) {
        (user, isToken, self.secret) = (account.user, account.loginIsToken, secret)
    }

    /// Takes the secret from the first line that the account's login command prints.
    public init(_ account: ProviderAccount) throws {
        let printed = try Subprocess.output(
            of: Subprocess.shell(account.loginCommand), seconds: Self.secondsToAnswer, limit: 64 << 10)
        guard let line = printed?[...].line(at: 0).withoutLineEnd, !line.isEmpty else {
            // The command itself is not repeated, since it may hold the password.
            throw Failure(
                .notSetUp, "the login command failed, or printed nothing",
                hint: "try it in a shell, and unlock your keyring; 'mayfly setup account \(account.address)' changes it"
            )
        }
        self.init(account, secret: try Secret(Bytes(line)))
    }

    var password: Bytes { secret.reveal(0..<secret.count) }

    /// The credentials for AUTH PLAIN or XOAUTH2, in base64.
    var sasl: String {
        Base64.encode(
            isToken ? "user=\(user)\u{1}auth=Bearer ".bytes + password + [1, 1] : [0] + user.utf8 + [0] + password)
    }

    func refusal(by host: String, saying text: String) -> Failure {
        let hint =
            isToken
            ? "renew the token with your helper"
            : "check the user name and the password; most large providers want an app password"
        return Failure(.notSetUp, "\(host) refused the login: \(text.prefix(300))", hint: hint)
    }
}
