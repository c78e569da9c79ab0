import Glibc

extension File {
    /// Waits until the other end of a pipe or socket has taken all that was written here. False if it went away
    /// first, or the time ran out. Anything else has taken its bytes already.
    public func waitUntilDrained(seconds: Int) -> Bool {
        var status = stat()
        guard fstat(descriptor, &status) == 0 else { return false }
        let kind = status.st_mode & S_IFMT
        guard kind == S_IFIFO || kind == S_IFSOCK else { return true }
        let pause: Int32 = 5
        var hasGone = false
        for _ in 0...seconds * 1000 / Int(pause) + 1 {
            var waiting: Int32 = 0
            guard ioctl(descriptor, UInt(kind == S_IFIFO ? FIONREAD : TIOCOUTQ), &waiting) == 0 else { return false }
            // A socket's queue is also emptied when its peer closes without reading, which is then an error.
            if waiting == 0 { return kind == S_IFIFO || events(within: 0) & POLLERR == 0 }
            if hasGone { break }
            hasGone = events(within: pause) != 0
        }
        return false
    }

    /// Whether it is /dev/null.
    public var discardsOutput: Bool {
        var (ours, null) = (stat(), stat())
        guard fstat(descriptor, &ours) == 0, stat("/dev/null", &null) == 0 else { return false }
        return ours.st_mode & S_IFMT == S_IFCHR && ours.st_rdev == null.st_rdev
    }

    /// Only errors and hang-ups are reported when nothing is asked for.
    private func events(within milliseconds: Int32) -> Int32 {
        var request = pollfd(fd: descriptor, events: 0, revents: 0)
        return poll(&request, 1, milliseconds) > 0 ? Int32(request.revents) : 0
    }
}
