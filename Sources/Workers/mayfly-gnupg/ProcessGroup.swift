import Glibc
import Platform

/// This worker, each gpg that it runs, and their agent. The launcher lets none of them leave.
struct ProcessGroup {
    /// How long a wiped home may go unnoticed.
    private static let millisecondsBetweenLooks: Int32 = 500

    private init() {}

    /// `ledByUs` is nil if the group is that of whoever started us.
    static var ledByUs: ProcessGroup? { getpgrp() == getpid() ? ProcessGroup() : nil }

    func end() -> Never {
        kill(0, SIGKILL)
        _exit(EXIT_FAILURE)
    }

    /// Waits until mayfly has ended, however it did, or `mayfly lock` has wiped the home. This needs a thread of its
    /// own, as nothing interrupts GPGME while gpg is busy.
    func endWithOwner(orWith home: String) -> Never {
        // Only a hang-up is reported when nothing is asked for.
        var channel = pollfd(fd: STDIN_FILENO, events: 0, revents: 0)
        while Files.isFolder(home) {
            let ready = poll(&channel, 1, Self.millisecondsBetweenLooks)
            guard ready == 0 || (ready < 0 && errno == EINTR) else { break }
        }
        end()
    }
}
