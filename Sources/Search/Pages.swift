import Index
import Maildir
import Model
import Octets

/// The rows that may match a query, a few at a time and newest first, so that a short listing looks at few.
struct Pages {
    /// Up to so many rows are fetched at once and sorted here.
    private static let fewRows = 4096

    private let order: Order
    /// The rows already fetched. Those with no date yet come first, by date.
    private var fetched: ArraySlice<IndexRow>
    /// `index` is set while more rows are to come from it.
    private var index: MailIndex?
    /// `candidates` is nil if any row may match.
    private let candidates: Set<Int>?
    private var ceiling = Int.max
    private var given: Set<Int> = []

    init(of inventory: Inventory, among candidates: Set<Int>?, by order: Order) throws {
        self.order = order
        self.candidates = candidates
        var rows: [IndexRow] = []
        if let index = inventory.index {
            if let candidates, candidates.count <= Self.fewRows {
                rows = try index.rows(candidates.sorted())
            } else {
                self.index = index
            }
        }
        if inventory.index == nil || (index != nil && order == .date) { rows = try inventory.unindexedRows() }
        given = Set(rows.compactMap(\.id))
        let keys = rows.map { Self.key(of: $0, by: order) }
        fetched = rows.indices.sorted { keys[$0] > keys[$1] }.map { rows[$0] }[...]
    }

    /// About `count` rows, and the key that all later ones are below. Nil at the end.
    mutating func next(count: Int) throws -> (rows: [IndexRow], floor: Int)? {
        if let last = fetched.prefix(count).last {
            let floor = Self.key(of: last, by: order)
            let rows = fetched.prefix { Self.key(of: $0, by: order) >= floor }
            fetched = fetched[rows.endIndex...]
            return (Array(rows), floor)
        }
        guard let index else { return nil }
        let page = try index.page(by: order, below: ceiling, count: count)
        ceiling = page.floor
        if page.floor == .min { self.index = nil }
        let ids = page.ids.filter { candidates?.contains($0) != false && !given.contains($0) }
        return (try index.rows(ids), page.floor)
    }

    private static func key(of row: IndexRow, by order: Order) -> Int {
        order == .arrival ? row.entry.arrival : row.metadata?.date ?? .max
    }
}
