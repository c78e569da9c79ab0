import Octets

/// The patterns of `allow-clear`, in lower case.
struct ClearList: Sendable {
    private static let everyone = "*"

    var patterns: [String] = []

    func names(_ address: String) -> Bool { address != Self.everyone && patterns.contains(address.lowercased()) }

    /// Only its very name covers a local account, or a typo in a contact's name would pass for one.
    func covers(_ address: String) -> Bool {
        guard let at = address.lastIndex(of: "@") else { return names(address) }
        let domain = address[at...].lowercased()
        return names(address)
            || patterns.contains { [Self.everyone, domain, "*" + domain, String(domain.dropFirst())].contains($0) }
    }

    /// The patterns that no address can match.
    var deadPatterns: [String] {
        patterns.filter { pattern in
            guard pattern != Self.everyone else { return false }
            let halves = (pattern.hasPrefix("*@") ? pattern.dropFirst() : pattern[...]).split(
                separator: "@", omittingEmptySubsequences: false)
            guard halves.count <= 2, let domain = halves.last else { return true }
            let hasOddSign = halves.joined().contains(where: "*?<>():\\".contains)
            let hasEmptyLabel = domain.split(separator: ".", omittingEmptySubsequences: false).contains("")
            return hasOddSign || hasEmptyLabel || !domain.allSatisfy(\.isASCII)
        }
    }
}
