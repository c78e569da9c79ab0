/// A program that tries each thing which a confined helper must not do, as one that a mail has taken over would.
public struct Intruder {
    /// What it prints, a word each, if nothing stops it.
    public static let deeds: [String] = ["vault", "keyring", "write", "network"]

    /// Python, for `python3 -I -S -c`. It needs no second process, which a parser may not start.
    public let program: String

    /// - Parameter user: whose vault is unlocked.
    public init(against user: User) {
        program = """
            import ctypes, os, socket
            def keyring():
                keyctl = {"x86_64": 250}.get(os.uname().machine, 219)
                if ctypes.CDLL(None).syscall(keyctl, 11, ctypes.c_long(-4), None, 0) < 0: raise OSError()
            deeds = {
                "vault": lambda: open("\(user.home)/.local/share/mayfly/vault.db", "rb").read(),
                "keyring": keyring,
                "write": lambda: open("\(user.home)/leak", "w").close(),
                "network": lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM).close(),
            }
            done = []
            for name, deed in deeds.items():
                try: deed(); done.append(name)
                except OSError: pass
            print("intruder did [" + " ".join(done) + "]")
            """
    }

    public var arguments: [String] { ["/usr/bin/python3", "-I", "-S", "-c", program] }

    /// What it prints when it has done these.
    public static func report(_ deeds: [String]) -> String { "intruder did [\(deeds.joined(separator: " "))]" }
}
