import Glibc

extension Array {
    /// Reserves room that will be filled. Huge pages save thousands of page faults, where the kernel takes the advice.
    @inlinable public mutating func reserveForFilling(_ capacity: Int) {
        reserveCapacity(capacity)
        withUnsafeBytes { adviseHugePages(from: $0.baseAddress, size: capacity * MemoryLayout<Element>.stride) }
    }
}

@usableFromInline func adviseHugePages(from start: UnsafeRawPointer?, size: Int) {
    let hugePage = 2 << 20
    guard let start, size >= 2 * hugePage else { return }
    madvise(UnsafeMutableRawPointer(mutating: start.alignedUp(toMultipleOf: hugePage)), size - hugePage, MADV_HUGEPAGE)
}
