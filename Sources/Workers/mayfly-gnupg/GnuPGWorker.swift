import Octets
import Platform
import WorkerProtocol

/// Runs GnuPG for one throw-away home, within the sandbox that the launcher has put up:
///
///     mayfly-gnupg PATH-OF-GPG HOME
@main
enum GnuPGWorker {
    /// The status is as sysexits.h has it.
    private static let usageStatus: Int32 = 64

    static func main() {
        let arguments = ThisProcess.arguments
        guard arguments.count == 3, let group = ProcessGroup.ledByUs, let channel = try? Worker.begin() else {
            try? File.standardError.write("\(HelperProgram.gnupg.rawValue) is for mayfly's own use\n")
            ThisProcess.exit(usageStatus)
        }
        let home = arguments[2]
        // GPGME starts before the second thread, since this changes the environment.
        let startUp = Result { try Context.startGPGME(gpg: arguments[1], home: home) }
        Threads.run {
            group.endWithOwner(orWith: home)
        } during: {
            while (try? serveRequest(on: channel, after: startUp)) != nil {}
            group.end()
        }
    }

    /// Throws once the channel is of no more use.
    private static func serveRequest(on channel: Channel, after startUp: Result<Void, any Error>) throws {
        let request = try GnuPGRequest(wireBytes: try channel.receive(limit: .max)[...])
        let secret = try channel.receiveSecret(limit: GnuPGReply.maximumSecretSize)
        do {
            try startUp.get()
            try Job(on: channel).perform(request, with: secret)
        } catch let refusal as Refusal {
            try channel.send(GnuPGReply.refused(refusal).wireBytes)
        }
    }
}
