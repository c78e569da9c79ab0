import Octets
import Platform

/// Ends gpg when hostile input keeps it busy. GPGME can neither interrupt it nor name its process, so it is known
/// by a mark that it inherits from our environment.
public enum Deadline {
    private static let variable = "MAYFLY_PROCESS"

    /// Call this before any thread starts.
    public static func markProcess() { Environment[variable] = String(ThisProcess.id) }

    static func enforce<Result>(seconds: Int, _ operation: () throws -> Result) throws -> Result {
        let done = try File.pipe()
        var isOverdue = false
        let watchdog = {
            guard !done.reading.isReadable(withinMilliseconds: seconds * 1000) else { return }
            isOverdue = true
            ProcessTable.killAll(named: "gpg", marked: "\(variable)=\(ThisProcess.id)")
        }
        let result = Threads.run(watchdog) {
            defer { try? done.writing.write("\n") }
            return Swift.Result(catching: operation)
        }
        guard !isOverdue else {
            throw Failure(
                .badInput, "GnuPG was stopped at the time limit of \(seconds) seconds",
                hint: "the OpenPGP data may be made to waste time; ask the sender for it again")
        }
        return try result.get()
    }
}
