/// What an attendee tells the organizer. Scripts rely on these words.
public enum InvitationAnswer: String, CaseIterable, Sendable {
    case accept, tentative, decline

    /// In capitals, this is the PARTSTAT of RFC 5545.
    public var status: String {
        switch self {
        case .accept: "Accepted"
        case .tentative: "Tentative"
        case .decline: "Declined"
        }
    }
}
