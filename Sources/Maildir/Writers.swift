import Platform

extension Entry {
    /// Where the kernel cannot tell, a file that has rested this long counts as whole.
    private static let restMilliseconds = 1000

    /// Whether some process has its file, opened here as `file`, open for writing.
    public func isBeingWritten(_ file: File) -> Bool {
        guard file.refusesLease else { return false }
        let modified = (try? file.info().modifiedNanoseconds) ?? 0
        let isRecent = abs(Clock.milliseconds - modified / 1_000_000) < Self.restMilliseconds
        return isRecent || folder.grantsLeases
    }
}

extension Maildir {
    /// NFS refuses every lease, and so one is asked for on a file that surely has no writer.
    fileprivate var grantsLeases: Bool {
        guard let name = try? Delivery.Placement().name else { return true }
        let probe = "\(path)/tmp/\(name)"
        defer { try? Files.remove(probe) }
        guard (try? File(creating: probe)) != nil else { return true }
        return (try? File(reading: probe))?.refusesLease != true
    }
}
