/// Homes that one test has set up and later ones copy, since GnuPG's part in that is slow.
/// Users who are alive together, or are in one test, never share a key.
final class Stock: @unchecked Sendable {
    /// While a user holds it, nobody else gets the same homes.
    final class Lease {}

    /// One case of one test.
    private struct Borrower: Hashable {
        let test: Test.ID?
        let task: Int?
    }

    private struct Item {
        /// For each user, the contents by the path below the home.
        let homes: [[String: Bytes]]
        var borrowers: Set<Borrower>
        weak var lease: Lease?
    }

    static let shared = Stock()

    private let lock = Lock()
    /// By the users' names.
    private var items: [[String]: [Item]] = [:]

    /// - Parameter setUp: must do the same whenever the users have these names.
    func furnish(_ users: [User], by setUp: () throws -> Void) throws {
        let names = users.map(\.name)
        let borrower = Borrower(test: Test.current?.id, task: withUnsafeCurrentTask { $0?.hashValue })
        let lease = Lease()
        for user in users { user.lease = lease }
        if let homes = take(names, for: borrower, under: lease) {
            for (user, home) in zip(users, homes) { try unpack(home, for: user) }
            return
        }
        try setUp()
        let item = Item(homes: try users.map(pack), borrowers: [borrower], lease: lease)
        lock.holding { items[names, default: []].append(item) }
    }

    private func take(_ names: [String], for borrower: Borrower, under lease: Lease) -> [[String: Bytes]]? {
        // On a thread of a test's own, there is no telling which test that is.
        guard borrower.test != nil else { return nil }
        return lock.holding {
            let free = items[names]?.firstIndex { $0.lease == nil && !$0.borrowers.contains(borrower) }
            guard let free else { return nil }
            items[names]?[free].lease = lease
            items[names]?[free].borrowers.insert(borrower)
            return items[names]?[free].homes
        }
    }

    private func pack(_ user: User) throws -> [String: Bytes] {
        let paths = files(under: "\(user.home)/.local")
        return try Dictionary(
            uniqueKeysWithValues: paths.map { (String($0.dropFirst(user.home.count)), try contents($0)) })
    }

    private func unpack(_ home: [String: Bytes], for user: User) throws {
        for (path, bytes) in home {
            try Files.makeFolder(Files.parent(of: user.home + path))
            try put(bytes, at: user.home + path)
        }
        _ = try user.attempt("machine", "moved")
    }
}
