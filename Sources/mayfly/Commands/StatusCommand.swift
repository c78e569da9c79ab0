import Keys
import Maildir
import Mailstore
import Model
import Octets
import Platform
import Settings
import Setup
import View

func showStatus(_ call: Invocation) throws {
    let profile = try call.profile()
    let locked = try profile.lockedVault()
    let vault = try profile.unlockedVault()
    let cached = try locked.cache().load()
    let hasPassphrase = try locked.hasPassphrase()
    let own = try vault?.addressBook.ownContact()
    let contacts = try vault?.addressBook.otherContacts().count
    let isPostQuantum = try own.flatMap { try vault?.cards.isPostQuantum($0) }
    let sandbox = Result(catching: SandboxSupport.probe)
    let backup: (word: String, time: Seconds?)? =
        switch try vault?.backupState() {
        case nil: nil
        case .some(.none): ("none", nil)
        case .current(let time): ("current", time)
        case .stale(let time): ("stale", time)
        }
    if call.wantsJSON {
        return try Output.print(
            json: JSON([
                "name": own?.name, "addresses": own?.addresses, "fingerprint": own?.fingerprint,
                "locked": vault == nil,
                "passphrase": hasPassphrase, "unlocked_until": cached.map { Clock.iso8601($0.expires) },
                "key_store": cached?.place.rawValue, "contacts": contacts, "backup": backup?.word,
                "tickets": locked.keepsTickets, "post_quantum": isPostQuantum, "vault": call.locations.data,
                "state": call.locations.state,
                "settings": call.locations.settingsFile, "maildir": profile.maildir.path,
                "view_dir": ViewRoot.configured.path, "confine": profile.settings.confinesReaders,
                "missing_walls": try? sandbox.get().missing.map(\.rawValue),
            ]))
    }
    let place = cached?.place == .tmpfs ? "a file on tmpfs, since there is no kernel keyring" : "the kernel keyring"
    let state =
        !hasPassphrase
        ? "always open: it has no passphrase"
        : cached.map { "unlocked until \(Clock.minute($0.expires)), in \(place)" } ?? "locked"
    let advice = backup?.word == "current" ? "" : "; run 'mayfly backup FILE'"
    try Output.print(fields: [
        "identity": own?.label, "key": own?.fingerprint, "vault": state, "contacts": contacts.map { String($0) },
        "backup": backup.map { $0.word + ($0.time.map { ", from \(Clock.day($0))" } ?? "") + advice },
        "tickets": locked.keepsTickets
            ? "on"
            : locked.isFromElsewhere ? "off, since they come from another machine; \(UserProfile.machineHint)" : "off",
        "letters": isPostQuantum.map(describeLetters),
        "maildir": profile.maildir.path,
        "views": ViewRoot.configured.path, "settings": call.locations.settingsFile,
        "sandbox": describe(sandbox), "readers": describeReaders(profile.settings, try? sandbox.get()),
    ])
}

private func describe(_ probed: Result<SandboxSupport, any Error>) -> String {
    guard let sandbox = try? probed.get() else { return "none: \(probed.failure?.what ?? "")" }
    guard sandbox.missing.isEmpty else { return sandbox.missing.map(\.consequence).joined(separator: "; ") }
    return "Landlock \(sandbox.landlockVersion) and seccomp"
}

private func describeLetters(isPostQuantum: Bool) -> String {
    if isPostQuantum { return "post-quantum, with contacts who have a card" }
    return "not post-quantum; "
        + (CardKeeping.isPostQuantumAvailable ? "run 'mayfly key rotate'" : "that needs OpenSSL 3.5")
}

private func describeReaders(_ settings: Settings, _ sandbox: SandboxSupport?) -> String {
    guard settings.confinesReaders else { return "not confined" }
    return sandbox?.canConfineReaders == true ? "confined" : "refused, since they cannot be confined"
}
