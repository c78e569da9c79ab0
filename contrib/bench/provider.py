"""A Dovecot on loopback, and the ways for mayfly and mbsync to reach it."""

import imaplib
import shutil
import subprocess
import tempfile
from pathlib import Path

MAILHUB = str(Path(__file__).resolve().parent.parent / "mailhub")


class Provider:
    def __init__(self, mail: str) -> None:
        """It starts with a copy of this maildir."""
        self.folder = tempfile.mkdtemp(dir="/dev/shm")
        shutil.copytree(mail, f"{self.folder}/mail/bob")
        subprocess.run([MAILHUB, "start", self.folder, "bob"], check=True)
        self.values = dict(pair.split("=") for pair in Path(self.folder, "env").read_text().split())

    def close(self) -> None:
        subprocess.run([MAILHUB, "stop", self.folder], check=True)
        shutil.rmtree(self.folder)

    def setup(self) -> list[str]:
        """The words that make it an account."""
        servers = ["--imap", f"localhost:{self.values['HUB_IMAPS']}", "--smtp", f"localhost:{self.values['HUB_SUBMISSION']}"]
        login = ["--ca-file", self.values["HUB_CERT"], "--password-command", f"echo {self.values['HUB_PASSWORD']}"]
        return ["setup", "account", "bob@example.org", "--yes", *servers, *login]

    def append(self, mail: bytes) -> None:
        with imaplib.IMAP4("127.0.0.1", int(self.values["HUB_IMAP"])) as imap:
            imap.login("bob", self.values["HUB_PASSWORD"])
            imap.append("INBOX", None, None, mail)

    def mbsync(self, maildir: str) -> list[str]:
        """The command that syncs this maildir."""
        settings = f"""IMAPStore far
Host localhost
Port {self.values["HUB_IMAPS"]}
User bob
Pass {self.values["HUB_PASSWORD"]}
AuthMechs LOGIN
SSLType IMAPS
CertificateFile {self.values["HUB_CERT"]}

MaildirStore near
Inbox {Path(maildir).resolve()}
SubFolders Maildir++

Channel mail
Far :far:
Near :near:
Patterns *
Create Both
Expunge Both
SyncState *
"""
        Path(f"{maildir}.mbsyncrc").write_text(settings)
        return ["mbsync", "-a", "-c", f"{maildir}.mbsyncrc"]
