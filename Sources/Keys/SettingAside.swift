import Glibc
import Octets
import Platform
import View

/// A damaged vault may still hold what its backup lacks, so a restore keeps it. Each file stays in its folder, under a
/// name that mayfly never opens: ticket state must remain where backup tools pass it over.
extension Locations {
    private static let asideMark = ".aside-"
    private static let journalSuffixes = ["-journal", "-wal", "-shm"]

    public var setAsideFiles: [String] {
        let vaults = files(in: data, startingWith: Files.name(of: vaultFile) + Self.asideMark)
        return vaults + stateFiles.filter(Self.isSetAside)
    }

    public func destroySetAsideFiles() throws {
        for path in setAsideFiles {
            if Files.isFolder(path) { try Shredder.wipe(path) } else { try Shredder.shred(path) }
        }
    }

    /// Puts a new vault in the place of a damaged one. Wherever this is cut short, one of the two is there.
    /// - Parameter write: makes the new vault at a path.
    func replaceDamagedVault(write: (String) throws -> Void) throws {
        let mark = Self.asideMark + Clock.format(Clock.now, "%Y%m%d-") + (try Bytes.random(3).hex)
        let oldState = stateOfDamagedVault()
        // Named like the rest, so that it is found and destroyed with them if it is left behind.
        let staged = vaultFile + mark + "-new"
        try write(staged)
        try Files.remove(staged + "-journal")
        // Where there are no hard links, there is no vault for a moment, and mail waits.
        if link(vaultFile, vaultFile + mark) != 0, Files.exists(vaultFile) {
            try Files.move(vaultFile, to: vaultFile + mark)
        }
        try moveJournals(of: vaultFile, to: vaultFile + mark)
        try Files.syncFolder(data)
        try Files.replace(vaultFile, with: staged)
        try Files.syncFolder(data)
        for path in oldState {
            try Files.move(path, to: path + mark)
            try moveJournals(of: path, to: path + mark)
        }
        try Files.syncFolder(state)
    }

    /// All of it, if the vault no longer tells which is its own.
    private func stateOfDamagedVault() -> [String] {
        let all = stateFiles.filter { $0.hasSuffix(".db") }
        guard let locked = try? LockedVault(at: self) else { return all }
        let own = stateFile(vault: locked.id)
        return all.contains(own) ? [own] : all
    }

    /// SQLite would play a journal back into whatever file next has the name.
    private func moveJournals(of path: String, to destination: String) throws {
        for suffix in Self.journalSuffixes where Files.exists(path + suffix) {
            try Files.move(path + suffix, to: destination + suffix)
        }
    }

    private static func isSetAside(_ path: String) -> Bool { Files.name(of: path).chunk.find(asideMark.bytes) != nil }
}
