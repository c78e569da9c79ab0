import Keys
import Mailstore
import Mount
import Octets
import Platform
import Send
import Settings

/// The doctor's checks of what this system lacks. Each finding says what stops working.
extension Doctor {
    func programs() throws -> [Finding] {
        let transport = Transport.command(of: profile)?.words.first ?? "sh"
        let opener = profile.settings.opener.words.first ?? "sh"
        let needs: [(program: String, level: Finding.Level, use: String, remedy: String)] = [
            ("gpg", .problem, "keys and OpenPGP mail", "install the package gnupg"),
            (transport, .advice, "sending", "run 'mayfly setup account', or install a sendmail"),
            (
                "secret-tool", .advice, "keeping a password in the system's keyring",
                "install the package libsecret-tools"
            ),
            (profile.editor.words.first ?? "sh", .advice, "writing", "install an editor, or set 'editor'"),
            (opener, .advice, "opening attachments and links", "install the package xdg-utils, or set 'opener'"),
            ("w3m", .advice, "the layout of HTML mail", "install the package w3m"),
            ("chafa", .advice, "pictures", "install the package chafa"),
            ("zbarimg", .advice, "reading QR codes", "install the package zbar-tools"),
        ]
        var findings = needs.filter { Subprocess.locate(Environment.expand($0.program)) == nil }.map {
            Finding("programs", $0.level, "\($0.program) is missing, which is needed for \($0.use)", remedy: $0.remedy)
        }
        if Subprocess.locate("gpg") != nil, let failure = Result(catching: PGPKeys.requireAgent).failure {
            findings.append(Finding("programs", .problem, failure.what, remedy: failure.hint))
        }
        return findings
    }

    func system() throws -> [Finding] {
        let mounts = try MountSupport.probe()
        let lacks: [(isLacking: Bool, message: String, remedy: String)] = [
            (
                mounts == .unavailable, "there is no FUSE for you, so 'mayfly mount' does not work",
                "install the package fuse3, and check that you can open /dev/fuse"
            ),
            (
                mounts == .inView,
                "user namespaces are denied, so 'mayfly mount' cannot show the maildir at its own path",
                "give the reader {} in place of that path"
            ),
            (
                !KernelKeyring.isReachable,
                "there is no kernel keyring for you, so the key of an unlocked vault waits in a file on tmpfs",
                "have the container or sandbox allow keyctl and add_key"
            ),
            (
                !Confinement.hasAuthorities,
                "there are no certificate authorities, so an account works only with --ca-file",
                "install the package ca-certificates"
            ),
        ]
        return lacks.filter(\.isLacking).map { Finding("system", .advice, $0.message, remedy: $0.remedy) }
    }

    func scrypt() throws -> [Finding] {
        try SelfTest.scrypt()
        return []
    }
}
