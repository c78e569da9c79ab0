import Octets

/// A folder of a maildir as people name it. Maildir++ and nested folders are spelled alike.
public struct FolderName: Hashable, Sendable {
    private static let top = "INBOX"
    public static let inbox: FolderName = FolderName(below: top)

    public let text: String

    /// Makes a name from what was typed, or from the folder's path below the maildir.
    public init(below path: String) {
        let steps = path.utf8.split(separator: UInt8(ascii: "/")).map { $0.drop { $0 == UInt8(ascii: ".") }.text }
        let name = steps.filter { !$0.isEmpty }.joined(separator: "/")
        text = name.isEmpty || name.uppercased() == Self.top ? Self.top : ModifiedUTF7.decode(name)
    }

    /// Makes a name as a provider has it, with "/" between its steps.
    public init(steps: [String]) {
        let name = steps.joined(separator: "/")
        text = name.uppercased() == Self.top ? Self.top : name
    }

    public static func == (left: FolderName, right: FolderName) -> Bool { left.steps == right.steps }
    public func hash(into hasher: inout Hasher) { hasher.combine(steps) }

    public var steps: [Substring] { text.split { $0 == "." || $0 == "/" } }
}
