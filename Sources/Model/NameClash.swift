/// A way in which one contact could be taken for someone else.
public enum NameClash: Equatable, Sendable {
    case sameName(as: Contact)
    case sameNameAsGroup(String)
    case nameHolds(address: String, of: Contact)
    case addressInName(address: String, of: Contact)
    case similarAddress(to: String, of: Contact)

    public var description: String {
        switch self {
        case .sameName(let other): "its name is like that of \(other.labelWithKey)"
        case .sameNameAsGroup(let group): "its name is like that of the group '\(group)'"
        case .nameHolds(let address, let other): "its name holds \(address), the address of \(other.labelWithKey)"
        case .addressInName(let address, let other): "its address \(address) is in the name of \(other.labelWithKey)"
        case .similarAddress(let address, let other): "an address of it is like \(address) of \(other.labelWithKey)"
        }
    }
}
