/// Places by numbers that are hashes already. For 100,000 of them a Dictionary takes several times as long.
public struct NumberMap: Sendable {
    private static let vacant = -1

    private var slots: [(number: Int, place: Int)]
    /// Odd and secret, so that nobody can choose numbers which collide.
    private let multiplier = UInt.random(in: .min ... .max) | 1
    private let shift: Int

    /// - Parameter capacity: the most that it will ever hold.
    public init(capacity: Int) {
        shift = (2 * capacity + 1).leadingZeroBitCount
        slots = Array(repeating: (0, Self.vacant), count: 1 << (Int.bitWidth - shift))
    }

    public subscript(number: Int) -> Int? {
        let place = slots[slot(for: number)].place
        return place == Self.vacant ? nil : place
    }

    /// - Parameter place: not negative.
    public mutating func set(_ place: Int, for number: Int) { slots[slot(for: number)] = (number, place) }

    private func slot(for number: Int) -> Int {
        var slot = Int((UInt(bitPattern: number) &* multiplier) >> UInt(shift))
        while slots[slot].place != Self.vacant, slots[slot].number != number { slot = (slot + 1) & (slots.count - 1) }
        return slot
    }
}
