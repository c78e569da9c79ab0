import Keys
import Mailstore
import Octets
import Platform
import Settings

extension Invocation {
    /// Returns only where the command's plaintext cannot reach unencrypted swap, or has to be allowed to.
    func keepFromSwap() throws {
        let command = arguments.command
        guard mailCommands.contains(where: { $0.name == command.name }), let area = try SwapLimit.exposedAreas().first
        else { return }
        if try Environment["MAYFLY_ALLOW_SWAP"] != nil || profile().settings.allowsSwap { return }
        if SwapLimit.enter() { try ThisProcess.restart() }
        // These take mail from programs that have had it in their own memory, or it is on a disk anyway.
        guard command.manner == .ordinary, !["bridge", "export"].contains(command.name) else { return }
        throw Failure(
            .plaintextOnDisk, "the swap on \(area) is not encrypted, and systemd could not keep mail out of it",
            hint:
                "encrypt it, or run mayfly in a login session with dbus-user-session installed; to take the risk, put 'allow-swap = yes' in \(locations.settingsFile)"
        )
    }
}
