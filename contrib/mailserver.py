"""A private Dovecot LMTP or Postfix that delivers for made-up users. It listens on a socket in its folder, and needs root.

    mailserver.py dovecot|postfix FOLDER [USER...]   run it until a signal comes
    mailserver.py send FOLDER USER...                hand it the mail on standard input, and print each answer's code

Dovecot also reads FOLDER/conf.d/*.conf, and Postfix FOLDER/recipe.cf. Homes are FOLDER/home/USER.
"""

import os
import signal
import smtplib
import subprocess
import sys
import time
from pathlib import Path

# Unpacked there by contrib/dependencies, since installing it would replace the machine's own mail server.
POSTFIX = Path(__file__).resolve().parent.parent / ".build/postfix"
FIRST_UID = 61300
SERVICES = """smtp unix n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
local unix - n n - - local
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""


def make_homes(folder: Path, users: list[str], share_uid: bool = False) -> str:
    """Returns their lines for a passwd file."""
    lines = ""
    for number, user in enumerate(users):
        uid = FIRST_UID if share_uid else FIRST_UID + number
        home = folder / "home" / user
        home.mkdir(parents=True, exist_ok=True)
        for path in (home, *home.rglob("*")):
            os.chown(path, uid, uid)
        lines += f"{user}:x:{uid}:{uid}::{home}:/bin/sh\n"
    return lines


def start_dovecot(folder: Path, users: list[str], share_uid: bool = False) -> subprocess.Popen[bytes]:
    (folder / "passwd").write_text(make_homes(folder, users, share_uid))
    if subprocess.check_output(["dovecot", "--version"]).startswith(b"2.3"):
        versioned = f"mail_location = maildir:~/Maildir\nuserdb {{\n driver = passwd-file\n args = {folder}/passwd\n}}\n"
        versioned += "passdb {\n driver = static\n args = nologin\n}\n"
    else:
        versioned = "dovecot_config_version = 2.4.0\ndovecot_storage_version = 2.4.0\nmail_driver = maildir\n"
        versioned += f"mail_path = ~/Maildir\nuserdb passwd-file {{\n passwd_file_path = {folder}/passwd\n}}\n"
        versioned += "passdb static {\n password = none\n}\n"
    (folder / "dovecot.conf").write_text(f"""{versioned}base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = lmtp
ssl = no
hostname = server.invalid
postmaster_address = postmaster@server.invalid
sendmail_path = /bin/false
!include_try conf.d/*.conf
""")
    return subprocess.Popen(["dovecot", "-F", "-c", folder / "dovecot.conf"])


def start_postfix(folder: Path, users: list[str]) -> subprocess.Popen[bytes]:
    owner = FIRST_UID - 1
    system = f"root:x:0:0::/:/bin/sh\npostfix:x:{owner}:{owner}::/:/bin/false\nnobody:x:65534:65534::/:/bin/false\n"
    (folder / "passwd").write_text(system + make_homes(folder, users))
    (folder / "group").write_text(f"root:x:0:\npostfix:x:{owner}:\npostdrop:x:{owner - 1}:\n")
    for name in "pid active bounce corrupt defer deferred flush hold incoming private public trace data".split():
        (folder / "queue" / name).mkdir(parents=True)
        os.chown(folder / "queue" / name, 0 if name == "pid" else owner, 0)
    environment = {
        "MAIL_CONFIG": str(folder),
        "LD_LIBRARY_PATH": f"{folder}/postfix/usr/lib/postfix",
        "LD_PRELOAD": "libnss_wrapper.so",
        "NSS_WRAPPER_PASSWD": f"{folder}/passwd",
        "NSS_WRAPPER_GROUP": f"{folder}/group",
    }
    # The checkout may be closed to Postfix's own user.
    subprocess.run(["cp", "-a", POSTFIX, folder / "postfix"], check=True)
    (folder / "master.cf").write_text(SERVICES)
    (folder / "main.cf").write_text(f"""compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/queue/data
daemon_directory = {folder}/postfix/usr/lib/postfix/sbin
meta_directory = {folder}
shlib_directory = no
import_environment = {" ".join(environment)} MAIL_LOGTAG POSTLOG_SERVICE POSTLOG_HOSTNAME
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = server.invalid
mydestination = server.invalid
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
default_transport = error
relay_transport = error
smtpd_peername_lookup = no
alias_maps =
biff = no
in_flow_delay = 0
queue_run_delay = 1s
minimal_backoff_time = 1s
maximal_backoff_time = 1s
{(folder / "recipe.cf").read_text()}""")
    # Postfix waits for settings to cool down.
    os.utime(folder / "main.cf", (0, 0))
    master = folder / "postfix/usr/lib/postfix/sbin/master"
    return subprocess.Popen([master, "-c", folder], env=environment)


class Client(smtplib.LMTP):
    def __init__(self, folder: Path) -> None:
        self.is_postfix = (folder / "recipe.cf").exists()
        self.ehlo_msg = "ehlo" if self.is_postfix else "lhlo"
        socket = folder / ("queue/public/smtp" if self.is_postfix else "run/lmtp")
        for _ in range(3000):
            if socket.exists():
                break
            time.sleep(0.01)
        super().__init__(str(socket), local_hostname="client.invalid")
        self.ehlo()

    def hand_over(self, mail: bytes, users: list[str]) -> list[int]:
        self.mail("shop@example.net")
        for user in users:
            code, words = self.rcpt(f"{user}@server.invalid" if self.is_postfix else user)
            if code != 250:
                raise SystemExit(f"{user}: {code} {words!r}")
        codes = [self.data(mail.replace(b"\n", b"\r\n"))[0]]
        return codes if self.is_postfix else codes + [self.getreply()[0] for _ in users[1:]]


def main(action: str, folder: Path, users: list[str]) -> None:
    if action == "send":
        print(*Client(folder).hand_over(sys.stdin.buffer.read(), users))
        return
    os.umask(0o022)
    server = {"dovecot": start_dovecot, "postfix": start_postfix}[action](folder, users)
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    server.wait()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
