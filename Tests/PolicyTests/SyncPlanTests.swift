import Model
import Policy
import Testing

@Suite struct SyncPlanTests {
    typealias Place = SyncPlan.Place

    /// Its id is its folder.
    static func settled(_ folder: Int, transfer: SyncPlan.Transfer? = nil) -> Place {
        Place(id: folder, folder: folder, flags: [], agreed: [], transfer: transfer)
    }
    static func new(_ folder: Int) -> Place { Place(id: folder, folder: folder, flags: [], agreed: nil) }
    static func gone(_ folder: Int) -> Place { Place(id: folder, folder: folder, flags: nil, agreed: []) }
    static let trash = 9
    static let unanswered = SyncPlan.Transfer(target: 2, isCopy: false, isAnswered: false)
    static let answered = SyncPlan.Transfer(target: 2, isCopy: false, isAnswered: true)

    func steps(_ places: [Place], files: [Int], isOrdered: Bool = false, isExamined: Bool = true) -> [SyncPlan.Step] {
        var situation = SyncPlan.Situation()
        situation.places = places
        situation.files = Dictionary(uniqueKeysWithValues: files.map { ($0, []) })
        situation.isDeletionOrdered = isOrdered
        situation.examined = isExamined ? [1, 2, 3] : []
        situation.isAllExamined = isExamined
        situation.discards = [Self.trash]
        return SyncPlan(situation).steps
    }

    static let table: [([Place], [Int], [SyncPlan.Step])] = [
        ([settled(1)], [1], []), ([], [1], []), ([settled(1)], [], [.fetchAgain]),
        ([settled(1), settled(2)], [1], [.link(from: 1, to: 2, [])]),
        ([settled(1)], [2], [.transfer(place: 1, to: 2, isCopy: false)]),
        ([settled(1)], [1, 2], [.transfer(place: 1, to: 2, isCopy: true)]),
        ([gone(1)], [1], [.retire(folder: 1), .forget(place: 1)]),
        ([gone(1), new(2)], [1], [.moveFile(from: 1, to: 2), .agree(place: 2, []), .forget(place: 1)]),
        ([gone(1), new(2)], [3], [.moveFile(from: 3, to: 2), .agree(place: 2, []), .forget(place: 1)]),
        (
            [gone(1), new(trash)], [3],
            [.agree(place: trash, []), .forget(place: 1), .transfer(place: trash, to: 3, isCopy: false)]
        ),
        ([settled(1, transfer: unanswered), new(2)], [2], [.agree(place: 2, []), .remove(place: 1)]),
        ([settled(1, transfer: unanswered)], [2], [.endTransfer(place: 1), .transfer(place: 1, to: 2, isCopy: false)]),
        (
            [settled(1, transfer: answered)], [2],
            [.reportRefusal(place: 1), .moveFile(from: 2, to: 1), .endTransfer(place: 1)]
        ),
    ]

    @Test(arguments: table) func eachSituationHasItsSteps(places: [Place], files: [Int], expected: [SyncPlan.Step]) {
        #expect(steps(places, files: files) == expected)
    }

    @Test func nothingIsRetiredOrAskedAgainBeforeEveryFolderIsExamined() {
        #expect(steps([Self.gone(1)], files: [1], isExamined: false) == [])
        #expect(steps([Self.settled(1, transfer: Self.unanswered)], files: [2], isExamined: false) == [])
    }

    @Test func anOrderDeletesOnlyWhatHasNoFileAndWasNotFiledMeanwhile() {
        #expect(steps([Self.settled(1)], files: [], isOrdered: true) == [.destroy(place: 1)])
        #expect(steps([Self.settled(1), Self.settled(2)], files: [2], isOrdered: true) == [.remove(place: 1)])
        #expect(steps([Self.settled(1)], files: [2], isOrdered: true) == [.transfer(place: 1, to: 2, isCopy: false)])
        #expect(steps([Self.gone(1), Self.new(2)], files: [], isOrdered: true) == [.fetchAgain])
    }

    @Test(arguments: [
        ["Dr. Weiss"], ["a/b", "c"], ["INBOX", "x"], ["uidvalidity"], ["R&D", "Größe"], ["&AC4-"], ["&#"], ["cur"],
    ])
    func aFoldersNameComesBackFromItsPath(steps: [String]) {
        let path = FolderPath.path(for: steps)
        #expect(FolderPath.steps(of: path) == steps)
        #expect(!path.dropFirst().contains("/"))
        #expect(!SyncNames.isOurs(String(path.dropFirst())))
    }
}
