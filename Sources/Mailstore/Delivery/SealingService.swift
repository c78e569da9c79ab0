import Keys
import Octets
import Platform
import Settings

/// Seals mail after mail for the Dovecot plugin, which is contrib/setup/dovecot-plugin.c.
public enum SealingService {
    /// Installed plugins depend on this word, and on the exchange below.
    public static let command: String = "__seal"

    /// Takes a key file, a mail and an output file from standard input, a socket, and answers "+". Any failure ends it.
    public static func run() throws {
        let socket = File.standardInput
        while let keyFile = try? socket.receiveDescriptor(name: "the user's key file") {
            let mail = try socket.receiveDescriptor(name: "the mail")
            let output = try socket.receiveDescriptor(name: "the sealed mail")
            let receiver = Receiver(Settings(), archiveKey: try ArchiveKey(reading: keyFile), vault: nil)
            try receiver.filter(mail, to: output)
            try socket.write("+")
        }
    }
}
