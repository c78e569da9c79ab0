"""Times mayfly and its peers in turn on the same input, whole process, and prints the ratios of the medians."""

import argparse
import base64
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WORDS = "the of letter bridge noon and key mail read gone to a lantern river send soon".split()


@dataclass
class Job:
    """One command to time. `prepare` runs before each timing, and is not counted."""

    command: list[str]
    stdin: str = os.devnull
    prepare: Callable[[], None] = lambda: None

    def seconds(self) -> float:
        self.prepare()
        actions = [(os.POSIX_SPAWN_OPEN, 0, self.stdin, os.O_RDONLY, 0)]
        actions += [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawnp(self.command[0], self.command, os.environ, file_actions=actions), 0)
        elapsed = time.perf_counter() - start
        if status != 0:
            raise SystemExit(f"failed: {' '.join(self.command)}")
        return elapsed


def medians(jobs: list[Job], rounds: int) -> list[float]:
    """In turn, so that drift in the machine's speed falls on all alike. The first round only warms up."""
    times = [[job.seconds() for job in jobs] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times)]


def report(work: str, ours: float, peer: str, theirs: float, goal: float) -> None:
    verdict = "met" if ours / theirs <= goal else "MISSED"
    print(f"| {work} | {ours * 1000:.2f} | {peer} | {theirs * 1000:.2f} | {ours / theirs:.3f} | {goal} {verdict} |", flush=True)


def run(command: list[str], stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout


def mail(size: int, number: int = 0) -> bytes:
    """Prose if it is small, and a base64 attachment if it is large."""
    header = f"From: alice@example.org\nTo: bob@example.org\nSubject: Number {number}\nMIME-Version: 1.0\n"
    header += f"Date: Tue, 03 Mar 2026 10:15:00 +0000\nMessage-ID: <{number}@example.org>\n"
    if size < 100_000:
        lines = (" ".join(random.choices(WORDS, k=14)) for _ in range(size // 50))
        return (header + "Content-Type: text/plain; charset=utf-8\n\n" + "\n".join(lines)).encode()[: size - 1] + b"\n"
    header += "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: application/octet-stream\n"
    body = base64.encodebytes(random.randbytes(size * 57 // 77))
    return (header + "Content-Transfer-Encoding: base64\n\n").encode() + body + b"--b--\n"


def multipart(number: int) -> bytes:
    """4 KB of text and HTML, as most mail is."""
    header, text = mail(2048, number).split(b"Content-Type: text/plain; charset=utf-8\n\n")
    parts = [b"Content-Type: text/plain; charset=utf-8\n\n" + text, b"Content-Type: text/html; charset=utf-8\n\n<p>" + text]
    body = b"".join(b"--b\n" + part for part in parts) + b"--b--\n"
    return header + b"Content-Type: multipart/alternative; boundary=b\n\n" + body


def write(path: str, contents: bytes) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents)
    return path


class Bench:
    """Works in the current folder."""

    def __init__(self, mayfly: str, filler: str, earlier: str | None) -> None:
        self.binary, self.filler, self.earlier = mayfly, filler, earlier
        self.homes: list[str] = []
        self.make_pair("")
        write("small", mail(4096))
        os.mkdir(os.environ["GNUPGHOME"], 0o700)
        write(os.environ["GNUPGHOME"] + "/gpg.conf", b"disable-dirmngr\nbatch\nyes\narmor\ntrust-model always\n")
        run(["gpg", "--passphrase", "", "--quick-gen-key", "bob", "nistp256", "sign,cert", "never"])
        fingerprint = run(["gpg", "--with-colons", "-K"]).decode().split("fpr:::::::::")[1][:40]
        run(["gpg", "--passphrase", "", "--quick-add-key", fingerprint, "nistp256", "encr", "never"])

    def mayfly(self, home: str, *arguments: str) -> list[str]:
        return [self.binary, "--home", home, *arguments]

    def make_pair(self, suffix: str) -> None:
        """Two unlocked vaults with passphrases, each holding a ticket from the other."""
        alice, bob = f"alice{suffix}", f"bob{suffix}"
        for home, name in ((alice, "alice"), (bob, "bob")):
            run(self.mayfly(home, "init", "--email", f"{name}@example.org", "--passphrase-file", "-"), b"bench\n")
            self.homes.append(home)
        for one, other in ((alice, bob), (bob, alice)):
            run(self.mayfly(one, "contact", "import"), run(self.mayfly(other, "key", "export")))
        for one, other, name in ((alice, bob, "bob"), (bob, alice, "alice")):
            run(self.mayfly(other, "filter"), run(self.mayfly(one, "seal", "--to", f"{name}@example.org"), b"hello"))

    def close(self) -> None:
        for home in self.homes:
            run(self.mayfly(home, "lock"))
        run(["gpgconf", "--kill", "all"])

    def letter(self, source: str, suffix: str = "") -> str:
        return write(f"{source}{suffix}.letter", run(self.mayfly(f"alice{suffix}", "seal", source)))

    def plain_maildir(self, path: str, count: int, is_mixed: bool = False) -> None:
        bodies = [multipart(number) if is_mixed and number % 2 else mail(4096, number) for number in range(1000)]
        for number in range(count):
            write(f"{path}/cur/{1_700_000_000 + number}.{number}.bench:2,S", bodies[number % 1000])

    def small(self) -> None:
        write("small.gpg", run(["gpg", "-se", "-r", "bob", "-o", "-", "small"]))
        pairs = [
            ("4 KB `filter`", Job(self.mayfly("bob", "filter"), "small"), "-e", "small", 0.7),
            ("4 KB `seal`", Job(self.mayfly("alice", "seal", "--require-ticket"), "small"), "-se", "small", 0.9),
            ("4 KB `open --stdout`", Job(self.mayfly("bob", "open", "--stdout"), self.letter("small")), "-d", "small.gpg", 0.8),
        ]
        for work, job, option, source, goal in pairs:
            ours, theirs = medians([job, Job(["gpg", option, "-r", "bob"], source)], 200)
            report(work, ours, f"`gpg {option}`", theirs, goal)
        ours, theirs = medians([Job(self.mayfly("bob", "deliver", "delivered"), "small"), pairs[0][1]], 200)
        print(f"| 4 KB `deliver` | {ours * 1000:.2f} | `filter` | {theirs * 1000:.2f} | {ours / theirs:.3f} | |")

    def large(self) -> None:
        write("large", mail(25_000_000))
        write("age.key", run(["age-keygen"]))
        seal = ["age", "-a", "-r", run(["age-keygen", "-y", "age.key"]).decode().strip()]
        write("large.age", run(seal + ["large"]))
        ours, theirs = medians([Job(self.mayfly("alice", "seal"), "large"), Job(seal, "large")], 15)
        report("25 MB `seal`", ours, "`age -a`", theirs, 0.6)
        opening = Job(self.mayfly("bob", "open", "--stdout"), self.letter("large"))
        ours, theirs = medians([opening, Job(["age", "-d", "-i", "age.key"], "large.age")], 15)
        report("25 MB `open --stdout`", ours, "`age -d`", theirs, 0.7)

    def bridge(self) -> None:
        self.plain_maildir("plain", 1000)
        names = [str(path) for path in Path("plain/cur").iterdir()]
        os.mkdir("rnp")
        run(["gpg", "--passphrase", "", "--quick-gen-key", "curve25519", "future-default", "default", "never"])
        run(["rnpkeys", "--homedir", "rnp", "--import", write("rnp.key", run(["gpg", "--export", "curve25519"]))])

        def clean() -> None:
            shutil.rmtree("sealed", ignore_errors=True)
            for path in Path("plain/cur").glob("*.asc"):
                path.unlink()
            os.sync()

        commands = [
            self.mayfly("bob", "bridge", "plain", "sealed"),
            ["gpg", "-r", "bob", "--multifile", "-e", *names],
            ["rnp", "--homedir", "rnp", "-e", "--armor", "-r", "curve25519", *names],
        ]
        ours, gpg, rnp = medians([Job(command, prepare=clean) for command in commands], 3)
        report("`bridge`, 1,000 messages", ours, "`gpg --multifile -e`", gpg, 0.05)
        report("`bridge`, 1,000 messages", ours, "`rnp`, 25519", rnp, 1)

    def mailbox(self) -> None:
        for count in (10_000, 100_000):
            self.plain_maildir(f"box{count}", count)
            run(self.mayfly("bob", "bridge", f"box{count}"))
        searches = [Job(self.mayfly("bob", "--maildir", f"box{count}", "search", "absent")) for count in (10_000, 100_000)]
        samples = []
        for _ in range(3):
            speed = run(["openssl", "speed", "-multi", str(CORES), "-seconds", "2", "ecdhp256"]).decode()
            samples.append([job.seconds() for job in searches] + [100_000 / float(speed.split()[-1])])
        fewer, more, ecdh = (statistics.median(column) for column in zip(*samples))
        report("`search`, 100,000 messages", more, f"their ECDH on {CORES} cores", ecdh, 2)
        report("`search`, 1,000 of 100,000", more / 100, "1,000 of 10,000", fewer / 10, 1.2)
        deliveries = [Job(self.mayfly("bob", "deliver", f"box{count}"), "small") for count in (100_000, 10_000)]
        ours, theirs = medians(deliveries, 100)
        report("`deliver` among 100,000", ours, "among 10,000", theirs, 1.2)
        listing = Job(self.mayfly("bob", "--maildir", "box100000", "list", "--limit", "50"))
        report("`list --limit 50` of 100,000", medians([listing], 9)[0], "the limit", 0.3, 1)
        report("the inbox's first screen, likewise", statistics.median(self.first_screen() for _ in range(9)), "the limit", 0.3, 1)

    def first_screen(self) -> float:
        """From starting the command until the terminal has been sent the status bar."""
        start = time.perf_counter()
        child, terminal = os.forkpty()
        if child == 0:
            os.execve(self.binary, self.mayfly("bob", "--maildir", "box100000", "view"), {**os.environ, "TERM": "xterm"})
        shown = b""
        while b"unread" not in shown:
            shown += os.read(terminal, 65536)
        elapsed = time.perf_counter() - start
        os.write(terminal, b"q")
        os.waitpid(child, 0)
        os.close(terminal)
        return elapsed

    def release(self) -> None:
        """Beside an earlier release, on the same vaults and mail."""
        if self.earlier is None:
            return
        write("multipart", multipart(0))
        self.plain_maildir("mixed1000", 1000, is_mixed=True)
        self.plain_maildir("mixed", 100_000, is_mixed=True)
        run(self.mayfly("bob", "bridge", "mixed"))
        cases = [
            ("4 KB `filter`", ["bob", "filter"], "small", 200, 1),
            ("4 KB `seal`", ["alice", "seal"], "small", 200, 1),
            ("4 KB `open --stdout`", ["bob", "open", "--stdout"], self.letter("small"), 200, 1),
            ("multipart `deliver`", ["bob", "deliver", "delivered"], "multipart", 200, 1.2),
            ("`bridge`, 1,000 messages", ["bob", "bridge", "mixed1000", "sealed"], os.devnull, 9, 1.2),
            ("a scan of 100,000 messages", ["bob", "--maildir", "mixed", "search", "absent"], os.devnull, 3, 1.2),
        ]
        for work, arguments, source, rounds, goal in cases:
            commands = [[binary, "--home", *arguments] for binary in (self.binary, self.earlier)]
            jobs = [Job(command, source, lambda: shutil.rmtree("sealed", ignore_errors=True)) for command in commands]
            ours, theirs = medians(jobs, rounds)
            report(work, ours, "the earlier release", theirs, goal)

    def growth(self) -> None:
        for suffix, contacts, letters in (("young", 10, 10), ("known", 10_000, 10), ("old", 10, 100_000)):
            self.make_pair(suffix)
            run([self.filler, f"alice{suffix}", f"bob{suffix}", str(contacts), str(letters)])

        def burning(suffix: str) -> Job:
            command = self.mayfly(f"bob{suffix}", "view", "--yes", f"small{suffix}.letter")
            return Job(command, prepare=lambda: self.letter("small", suffix) and None)

        suffixes = ("young", "known", "old")
        works = {"`seal`": [Job(self.mayfly(f"alice{suffix}", "seal"), "small") for suffix in suffixes]}
        works["read and burn"] = [burning(suffix) for suffix in suffixes]
        for work, jobs in works.items():
            young, known, old = medians(jobs, 100)
            report(f"{work}, 10,000 contacts", known, "10 contacts", young, 1.2)
            report(f"{work}, state of 100,000 letters", old, "10 letters", young, 1.2)

    def memory(self) -> None:
        write("huge", mail(250_000_000))
        self.letter("huge")
        cases = [("alice", "seal", "huge"), ("bob", "filter", "huge"), ("bob", "deliver delivered", "huge")]
        cases += [("bob", "deliver delivered", "huge.letter"), ("bob", "open --stdout", "huge.letter")]
        for home, command, source in cases:
            script = f'cat {source} | /usr/bin/time -f %M -o peak "$@" >/dev/null'
            run(["sh", "-c", script, "sh", *self.mayfly(home, *command.split())])
            kind = "letter" if source.endswith("letter") else "mail"
            print(f"`{command.split()[0]}`, 250 MB {kind} through a pipe: {int(Path('peak').read_text()) * 1024 / 1e6:.0f} MB resident")


def main() -> None:
    parts = ["small", "large", "bridge", "mailbox", "release", "growth", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mayfly", required=True)
    parser.add_argument("--filler", required=True)
    parser.add_argument("--beside", type=os.path.abspath, metavar="BINARY", help="an earlier release, for the part 'release'")
    parser.add_argument("--in", dest="folder", default="/dev/shm", help="where to work; name a folder on a disk to see its cost")
    parser.add_argument("parts", nargs="*", default=parts, metavar="PART", help=f"any of: {' '.join(parts)}")
    options = parser.parse_args()
    mayfly, filler = os.path.abspath(options.mayfly), os.path.abspath(options.filler)
    random.seed(1)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, tempfile.TemporaryDirectory(dir="/dev/shm") as views:
        os.chdir(folder)
        os.environ.update(HOME=folder, GNUPGHOME=f"{folder}/gnupg", MAYFLY_VIEW_DIR=views)
        bench = Bench(mayfly, filler, options.beside)
        print("| work | ms | against | ms | ratio | goal |\n|---|---|---|---|---|---|")
        try:
            for part in options.parts:
                getattr(bench, part)()
        finally:
            bench.close()


if __name__ == "__main__":
    main()
