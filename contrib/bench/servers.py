"""Deliveries to many users, through a real mail server."""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))
import mailserver

USERS = [f"user{number}" for number in range(100)]
SENDERS = 4


class Server:
    def __init__(self, program: str, binary: str, key: bytes | None, share_uid: bool) -> None:
        """With no key, it delivers in plaintext. Its mail is on a disk, as a real server's is."""
        self.folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
        self.folder.chmod(0o755)
        (self.folder / "bin").mkdir()
        for helper in ("", "-confine", "-parser", "-formats", "-gnupg", "-mount", "-network"):
            shutil.copy(binary + helper, self.folder / "bin")
        self.binary = str(self.folder / "bin/mayfly")
        recipe = subprocess.check_output([self.binary, "setup", program])
        if program == "postfix":
            (self.folder / "recipe.cf").write_bytes(recipe if key else b"home_mailbox = Maildir/\n")
        elif key:
            subprocess.run(["sh"], input=recipe, env=os.environ | {"DOVECOT_CONF": str(self.folder)}, check=True)
        else:
            (self.folder / "conf.d").mkdir()
            (self.folder / "conf.d/sieve.conf").write_text("protocol lmtp {\n mail_plugins = sieve\n}\n")
        for user in USERS if key else []:
            path = self.folder / (f"home/{user}/.mayfly-archive-key" if program == "postfix" else f"mayfly/keys/{user}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(key)
        if program == "postfix":
            self.process = mailserver.start_postfix(self.folder, USERS)
        else:
            self.process = mailserver.start_dovecot(self.folder, USERS, share_uid)
        self.kills = 0

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder)

    def seconds_to_deliver(self, mails: list[bytes]) -> float:
        """Until the last is in its maildir. A mail that is put off is offered again, as an MTA would."""

        def send(first: int) -> None:
            client = mailserver.Client(self.folder)
            for number in range(first, len(mails), SENDERS):
                while (code := client.hand_over(mails[number], [USERS[number % len(USERS)]])[0]) != 250:
                    if code >= 500:
                        raise SystemExit(f"a mail was refused with {code}")

        start = time.perf_counter()
        with ThreadPoolExecutor(SENDERS) as pool:
            list(pool.map(send, range(SENDERS)))
        while any(path.is_file() for name in ("incoming", "active", "deferred") for path in self.folder.glob(f"queue/{name}/**/*")):
            time.sleep(0.2)
        return time.perf_counter() - start

    def kill_filters(self, until: threading.Event) -> None:
        """Only this server's own copy of mayfly."""
        while not until.wait(random.uniform(0, 0.1)):
            for process in Path("/proc").glob("[0-9]*"):
                try:
                    if os.readlink(process / "exe") == self.binary:
                        os.kill(int(process.name), signal.SIGKILL)
                        self.kills += 1
                except OSError:
                    continue

    def stored(self) -> list[Path]:
        return list(self.folder.glob("home/*/Maildir/new/*"))
