internal import CPlatform
import Glibc
import Octets
import Synchronization

/// The pages behind every `Secret`: locked, left out of core dumps and blank in a forked child.
final class SecretMemory: Sendable {
    static let shared = SecretMemory()

    /// Small secrets share slabs, so that making one costs no system call.
    private static let slotSizes = [64, 256, 2048]
    private static let slabSize = 16 << 10

    private let freeSlots = Mutex<[[UInt]]>(slotSizes.map { _ in [] })

    func allocate(_ count: Int) throws -> UnsafeMutableRawPointer {
        guard let kind = Self.slotSizes.firstIndex(where: { count <= $0 }) else { return try map(count) }
        let address = try freeSlots.withLock { free in
            if free[kind].isEmpty {
                let slab = UInt(bitPattern: try map(Self.slabSize))
                free[kind] = stride(from: slab, to: slab + UInt(Self.slabSize), by: Self.slotSizes[kind]).reversed()
            }
            return free[kind].removeLast()
        }
        return UnsafeMutableRawPointer(bitPattern: address).unsafelyUnwrapped
    }

    func release(_ storage: UnsafeMutableRawPointer, _ count: Int) {
        explicit_bzero(storage, count)
        guard let kind = Self.slotSizes.firstIndex(where: { count <= $0 }) else {
            munmap(storage, count)
            return
        }
        let address = UInt(bitPattern: storage)
        freeSlots.withLock { $0[kind].append(address) }
    }

    private func map(_ size: Int) throws -> UnsafeMutableRawPointer {
        guard let pages = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
            pages != MAP_FAILED
        else { throw Failure(errno: errno, "allocate memory") }
        // A system may refuse any of these, as when RLIMIT_MEMLOCK is used up; mail must still flow.
        _ = mf_lock_on_fault(pages, size)
        madvise(pages, size, MADV_DONTDUMP)
        madvise(pages, size, MADV_WIPEONFORK)
        return pages
    }
}
