/// How long the words of a mail are meant to last.
public struct Lifetime: Equatable, Sendable {
    public static let lasting: Lifetime = Lifetime()

    public var burns: Bool
    /// The expiry, in milliseconds since 1970.
    public var expires: Int?

    public init(burns: Bool = false, expires: Int? = nil) {
        self.burns = burns
        self.expires = expires
    }

    /// The lifetime of what holds the words of all of these.
    public init(shortestOf all: [Lifetime]) {
        self.init(burns: all.contains(where: \.burns), expires: all.compactMap(\.expires).min())
    }
}
