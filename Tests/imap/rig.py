"""Servers on loopback, a relay that can misbehave, a phone, and a user of mayfly. All end with the process."""
import atexit
import imaplib
import json
import os
import re
import select
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Callable

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = os.environ["MAYFLY_BINARY"]
TOP = Path(tempfile.mkdtemp(prefix="mfi", dir="/var/tmp"))
MEMORY = Path(tempfile.mkdtemp(prefix="mfi", dir="/dev/shm"))
TOP.chmod(0o755)
for made in (TOP, MEMORY):
    atexit.register(shutil.rmtree, made, ignore_errors=True)
FLAGS = {"\\Seen": "S", "\\Flagged": "F", "\\Answered": "R"}
# Programs of the system may not work with the libcrypto that the tests have chosen.
SYSTEM = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin"}


def mail(subject: str, body: str = "One lantern.") -> bytes:
    header = f"From: shop@example.net\nTo: bob@example.org\nSubject: {subject}\nMessage-ID: <{subject}@example.net>\n"
    return f"{header}\n{body}\n".replace("\n", "\r\n").encode()


def same(found: Any, expected: Any) -> None:
    assert found == expected, f"{found!r} is not {expected!r}"


def eventually(condition: Callable[[], Any]) -> None:
    deadline = time.time() + 60
    while not condition():
        assert time.time() < deadline, "it never came to be"
        time.sleep(0.05)


class Hub:
    """Dovecot, for bob, work and kim."""

    def __init__(self, separator: str = ".", settings: str = "") -> None:
        self.folder = Path(tempfile.mkdtemp(dir=TOP))
        self.folder.chmod(0o755)
        if separator != ".":
            settings += "\nmail_location = maildir:~/box:LAYOUT=fs\nnamespace inbox {\ninbox = yes\nseparator = /\n}"
        program = REPOSITORY / "contrib/mailhub"
        atexit.register(subprocess.run, [program, "stop", self.folder], env=SYSTEM)
        command = [program, "start", self.folder, "bob", "work", "kim"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=SYSTEM | {"HUB_SETTINGS": settings})
        self.values = dict(word[4:].split("=", 1) for word in (self.folder / "env").read_text().split())
        self.port = int(self.values["IMAP"])
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.folder / "chain.pem", self.folder / "localhost.key")

    def delivered(self, user: str = "kim") -> list[bytes]:
        return [path.read_bytes() for path in sorted((self.folder / "mail" / user / "new").iterdir())]


def start_cyrus() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [REPOSITORY / "contrib/cyrus", TOP / "cyrus", str(port)]
    server = subprocess.Popen(command, env=SYSTEM, stderr=subprocess.DEVNULL)
    atexit.register(lambda: (server.terminate(), server.wait()))

    def answers() -> bool:
        assert server.poll() is None, "Cyrus did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(answers)
    return port


def serve(tls: ssl.SSLContext, talk: Callable[[ssl.SSLSocket], None]) -> int:
    """Returns the port on which `talk` gets each connection."""
    listener = socket.create_server(("127.0.0.1", 0))

    def attend(plain: socket.socket) -> None:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            with tls.wrap_socket(plain, server_side=True) as client:
                talk(client)
        except OSError:
            pass

    def accept() -> None:
        while True:
            threading.Thread(target=attend, args=[listener.accept()[0]], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return listener.getsockname()[1]


class Relay:
    """TLS in front of a server. It hides capabilities, and asks `fate` what becomes of each thing that the client says:
    "pass", "drop" before the server has it, "mute" once the server has answered, or bytes to answer in its place."""

    def __init__(self, hub: Hub, port: int, hidden: str = "") -> None:
        self.upstream, self.hidden = port, hidden.split()
        self.fate: Callable[[bytes], str | bytes] = lambda said: "pass"
        self.before_cut: Callable[[], None] = lambda: None
        self.said: list[bytes] = []
        self.port = serve(hub.tls, self.talk)

    def talk(self, client: ssl.SSLSocket) -> None:
        with socket.create_connection(("127.0.0.1", self.upstream)) as server:
            while True:
                if client.pending() or client in select.select([client, server], [], [])[0]:
                    if not (said := client.recv(1 << 16)):
                        return
                    self.said.append(said)
                    fate = self.fate(said)
                    if isinstance(fate, bytes):
                        client.sendall(fate)
                        continue
                    if fate != "drop":
                        server.sendall(said)
                    if fate == "mute":
                        self.await_answer(server)
                    if fate != "pass":
                        return self.before_cut()
                elif answer := server.recv(1 << 16):
                    client.sendall(re.sub(rb"CAPABILITY [^\]\r]*", self.without_hidden, answer))
                else:
                    return

    def without_hidden(self, found: re.Match[bytes]) -> bytes:
        return b" ".join(word for word in found[0].split() if word.decode() not in self.hidden)

    @staticmethod
    def await_answer(server: socket.socket) -> None:
        answer = b""
        while not re.search(rb"(^|\n)(m\d+|\+|\d\d\d) ", answer) and (more := server.recv(1 << 16)):
            answer += more


class Phone:
    """Another client of the same account."""

    def __init__(self, port: int, password: str, user: str = "bob") -> None:
        self.imap = imaplib.IMAP4("127.0.0.1", port)
        self.imap.login(user, password)
        self.separator = self.imap.list('""', '""')[1][0].decode().split('"')[1]

    def do(self, verb: str, *words: Any) -> list[Any]:
        answer, data = getattr(self.imap, verb)(*words)
        assert answer == "OK", f"{verb} {words}: {data}"
        return data

    def spelled(self, folder: str) -> str:
        return '"' + folder.replace("/", self.separator) + '"'

    def folders(self) -> list[str]:
        lines = [line.decode() for line in self.do("list") if b"noselect" not in line.lower()]
        return sorted(line.split('" ', 1)[1].strip('"').replace(self.separator, "/") for line in lines)

    def put(self, folder: str, message: bytes, flags: str | None = None) -> None:
        if folder not in self.folders():
            self.do("create", self.spelled(folder))
        self.do("append", self.spelled(folder), flags, None, message)

    def rename(self, old: str, new: str) -> None:
        self.do("select", "INBOX")
        self.do("rename", self.spelled(old), self.spelled(new))

    def messages(self) -> list[tuple[str, str, str, str, bytes]]:
        """The folder, Subject, flags, UID and bytes of each that is not marked deleted."""
        found = []
        for folder in self.folders():
            if self.do("select", self.spelled(folder)) == [b"0"]:
                continue
            for head, body in (part for part in self.do("fetch", "1:*", "(UID FLAGS BODY.PEEK[])") if type(part) is tuple):
                if b"\\Deleted" not in head:
                    flags = "".join(sorted(letter for word, letter in FLAGS.items() if word.encode() in head))
                    subject = re.findall(r"Subject: (.*)\r", body.decode())[0]
                    found.append((folder, subject, flags, re.findall(r"UID (\d+)", head.decode())[0], body))
        return found

    def places(self) -> list[tuple[str, str, str]]:
        return sorted(message[:3] for message in self.messages())

    def on(self, subject: str, verb: str, *words: str) -> None:
        """A UID command on the first message with this Subject."""
        folder, _, _, uid, _ = next(message for message in self.messages() if message[1] == subject)
        self.do("select", self.spelled(folder))
        if verb == "DELETE":
            self.do("uid", "STORE", uid, "+FLAGS", "(\\Deleted)")
            self.do("uid", "EXPUNGE", uid)
        else:
            self.do("uid", verb, uid, *words)


class User:
    """Bob, after `init`."""

    def __init__(self, hub: Hub, name: str = "bob", locks: bool = False) -> None:
        self.hub, self.home = hub, Path(tempfile.mkdtemp(dir=TOP))
        self.maildir = self.home / "Maildir"
        self.environment = SYSTEM | {"HOME": str(self.home), "MAYFLY_ALLOW_SWAP": "1", "LANG": "C.UTF-8"}
        self.environment |= {"MAYFLY_VIEW_DIR": str(MEMORY / self.home.name)}
        self.process: subprocess.Popen[bytes] | None = None
        self.passphrase = ["--passphrase-file", str(MEMORY / "passphrase")]
        (MEMORY / "passphrase").write_text("correct horse\n")
        self.run("init", "--name", name, "--email", f"{name}@example.org", *(self.passphrase if locks else ["--no-passphrase"]))
        atexit.register(self.attempt, "lock")

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [BINARY, *words], env=self.environment, cwd=self.home, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        atexit.register(self.process.kill)
        return self.process

    def attempt(self, *words: str, text: bytes = b"") -> tuple[int, str]:
        process = self.start(*words)
        output, errors = process.communicate(text, timeout=120)
        return process.returncode, (output if process.returncode == 0 and output else errors).decode()

    def run(self, *words: str, text: bytes = b"") -> str:
        status, said = self.attempt(*words, text=text)
        assert status == 0, f"{words} ended with {status}: {said}"
        return said

    def refused(self, status: int, reason: str, *words: str, text: bytes = b"") -> None:
        outcome = self.attempt(*words, text=text)
        assert outcome[0] == status and reason in outcome[1], f"{words}: {outcome}"

    def kill(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGKILL)

    def setup(self, port: int | None = None, user: str = "bob", smtp: int | None = None) -> list[str]:
        """The words that connect an account."""
        values = self.hub.values
        servers = ["--imap", f"localhost:{port or values['IMAPS']}", "--smtp", f"localhost:{smtp or values['SUBMISSION']}"]
        login = ["--user", user, "--ca-file", values["CERT"], "--password-command", f"echo {values['PASSWORD']}"]
        return ["setup", "account", f"{user}@example.org", "--yes", *servers, *login]

    def set(self, line: str, account: str = "main") -> None:
        with open(self.home / ".config/mayfly/accounts" / account, "a") as settings:
            settings.write(line + "\n")

    def listing(self, *words: str) -> list[dict[str, Any]]:
        return json.loads(self.run("list", "--json", *words))

    def path(self, subject: str) -> str:
        return next(row["path"] for row in self.listing() if row["subject"] == subject)

    def folders(self) -> list[str]:
        return sorted(folder["name"] for folder in json.loads(self.run("folders", "--json")))

    def places(self) -> list[tuple[str, str, str]]:
        """The folder, Subject and flags of each file. One that a running sync has only just stored has no Subject."""
        subjects = {re.split("[,:]", row["name"])[0]: row["subject"] for row in self.listing()}
        return sorted(
            (folder["name"], subjects.get(re.split("[,:]", path.name)[0], ""), path.name.partition(":2,")[2])
            for folder in json.loads(self.run("folders", "--json"))
            for part in ("new", "cur")
            for path in Path(folder["path"], part).iterdir()
        )

    def holds(self, word: bytes) -> bool:
        return any(word in path.read_bytes() for path in self.home.rglob("*") if path.is_file())
