internal import CPlatform
import Glibc
import Octets
import Synchronization

/// A lock that its holder may take again.
public final class Lock: @unchecked Sendable {
    private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)

    public init() {
        var attributes = pthread_mutexattr_t()
        let failed =
            pthread_mutexattr_init(&attributes) | pthread_mutexattr_settype(&attributes, Int32(PTHREAD_MUTEX_RECURSIVE))
        precondition(failed | pthread_mutex_init(mutex, &attributes) == 0)
    }

    deinit { mutex.deallocate() }

    public func holding<Result>(_ body: () throws -> Result) rethrows -> Result {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body()
    }
}

public enum Threads {
    private final class Job {
        let work: () -> Void
        init(_ work: @escaping () -> Void) { self.work = work }
    }

    /// Tells this thread from all others that are running.
    public static var current: UInt { UInt(pthread_self()) }

    /// Runs `background` on `count` more threads while `foreground` runs on this one, and waits for all.
    /// A thread that cannot be started is done without.
    public static func run<Result>(
        _ background: @escaping () -> Void, count: Int = 1, during foreground: () throws -> Result
    ) rethrows -> Result {
        let job = Job(background)
        // New threads inherit the mask. With signals blocked there, the handler always stops this thread.
        var (all, before) = (sigset_t(), sigset_t())
        sigfillset(&all)
        // A crash whose signal is blocked would end the process without the handler.
        for crash in [SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGSYS] { sigdelset(&all, crash) }
        pthread_sigmask(SIG_SETMASK, &all, &before)
        let threads = (0..<count).compactMap { _ -> pthread_t? in
            var thread = pthread_t()
            let entry: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? = {
                if let job = $0 { Unmanaged<Job>.fromOpaque(job).takeUnretainedValue().work() }
                return nil
            }
            return pthread_create(&thread, nil, entry, Unmanaged.passUnretained(job).toOpaque()) == 0 ? thread : nil
        }
        pthread_sigmask(SIG_SETMASK, &before, nil)
        defer { withExtendedLifetime(job) { for thread in threads { pthread_join(thread, nil) } } }
        return try foreground()
    }
}

extension Array where Element: Sendable {
    /// `map` on all cores, in order. The outputs need not be `Sendable`: each is made by one thread from shared things
    /// that are, and is handed over once that thread has ended.
    /// - Parameter waits: whether a thread often waits for another process, when one more can use its core.
    public func parallelMap<Output>(waits: Bool = false, _ transform: @escaping @Sendable (Element) throws -> Output)
        -> [Result<
            Output, Failure
        >]
    {
        let next = Counter()
        let lock = Lock()
        var results = [Result<Output, Failure>?](repeating: nil, count: count)
        let work = {
            while case let index = next.take(), index < count {
                let result = Result { try transform(self[index]) }.mapError(Failure.init)
                lock.holding { results[index] = result }
            }
        }
        let threads = Swift.min(Int(mf_core_count()) + (waits ? 1 : 0), count)
        Threads.run(work, count: Swift.max(threads - 1, 0), during: work)
        return results.compactMap { $0 }
    }
}

private final class Counter {
    private let value = Atomic(0)

    func take() -> Int { value.add(1, ordering: .relaxed).oldValue }
}
