"""Times mayfly and its peers in turn on the same input, whole process, and prints the ratios of the medians."""

import argparse
import base64
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import madeup
from provider import Provider
from servers import Server
from terminal import Terminal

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


def write(path: str, contents: bytes) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents)
    return path


def peak_megabytes() -> float:
    """As time(1) has left it in the file peak."""
    return int(Path("peak").read_text()) * 1024 / 1e6


class Bench:
    """Works in the current folder."""

    def __init__(self, mayfly: str, filler: str, earlier: str | None, portable: str | None) -> None:
        self.binary, self.filler, self.earlier, self.portable = mayfly, filler, earlier, portable
        self.homes: list[str] = []
        self.words: dict[int, list[str]] = {}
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

    def plain_maildir(self, path: str, count: int) -> None:
        bodies = [mail(4096, number) for number in range(1000)]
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
        write("age.key", run(["age-keygen"]))
        age = Job(["age", "-a", "-r", run(["age-keygen", "-y", "age.key"]).decode().strip()], "small")
        filters = {"4 KB `filter`": pairs[0][1]}
        if self.portable:
            filters["4 KB `filter`, portable"] = portable = Job([self.portable, "--home", "bob", "filter"], "small")
            ours, theirs = medians([portable, Job(["gpg", "-e", "-r", "bob"], "small")], 200)
            report("4 KB `filter`, portable", ours, "`gpg -e`", theirs, 0.4)
        for work, job in filters.items():
            ours, theirs = medians([job, age], 200)
            print(f"| {work} | {ours * 1000:.2f} | `age -a` | {theirs * 1000:.2f} | {ours / theirs:.3f} | |")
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

    def quantum(self) -> None:
        """Format 2 beside format 1, between the same two people and on the same libcrypto."""
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("MAYFLY_TEST_OPENSSL", "")
        self.make_pair("quantum")
        write("large", mail(25_000_000))
        seal = self.mayfly("alicequantum", "seal", "--require-ticket")
        commands = [[*seal, option] for option in ("--require-post-quantum", "--classical")]
        for size, source, rounds, goal in (("4 KB", "small", 300, 1.15), ("25 MB", "large", 30, 1)):
            ours, theirs = medians([Job(command, source) for command in commands], rounds)
            report(f"{size} `seal`, format 2", ours, "format 1", theirs, goal)
            letters = [write(f"letter{command[-1]}", run([*command, source])) for command in commands]
            ours, theirs = medians([Job(self.mayfly("bobquantum", "open", "--stdout"), letter) for letter in letters], rounds)
            report(f"{size} `open --stdout`, format 2", ours, "format 1", theirs, goal)
        del os.environ["LD_LIBRARY_PATH"]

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

    def made_up(self, count: int) -> list[str]:
        """Has made-up mail in plainCOUNT, and the same sealed in boxCOUNT. Returns its words."""
        if count not in self.words:
            self.words[count] = madeup.fill(f"plain{count}", count)
            run(self.mayfly("bob", "bridge", f"plain{count}", f"box{count}"))
        return self.words[count]

    def in_box(self, count: int, *arguments: str) -> Job:
        return Job(self.mayfly("bob", "--maildir", f"box{count}", *arguments))

    def index(self) -> None:
        words = self.made_up(100_000)
        self.made_up(10_000)
        folder = os.getcwd()
        settings = f"[database]\npath={folder}/notmuch\nmail_root={folder}/plain100000\n[new]\ntags=\n"
        os.environ["NOTMUCH_CONFIG"] = write("notmuch/config", settings.encode())
        building = Job(["/usr/bin/time", "-f", "%M", "-o", "peak", *self.in_box(100_000, "index", "--rebuild").command])
        report("the first build", building.seconds(), "`notmuch new`", Job(["notmuch", "new"]).seconds(), 0.25)
        ours, theirs = (sum(path.stat().st_size for path in Path(name).rglob("*")) for name in ("bob/cache", "notmuch"))
        print(f"the index: {ours / 1e6:.0f} MB, {ours / theirs:.2f} of notmuch's, built in {peak_megabytes():.0f} MB of memory")

        middling, rare = words[2000], words[30_000]
        for work, arguments, terms in [
            (f"a word in {self.count(middling)}", ["search", middling], [middling]),
            (f"a word in {self.count(rare)}", ["search", rare], [rare]),
            ("the newest 50", ["list", "--limit", "50"], ["--limit=50", "*"]),
        ]:
            peers = [Job(["notmuch", "search", *options, *terms]) for options in ([], ["--output=files"])]
            ours, summaries, names = medians([self.in_box(100_000, *arguments), *peers], 100)
            report(work, ours, "`notmuch search`", summaries, 1)
            report(work, ours, "with `--output=files`", names, 1)
        self.in_box(100_000, "tag", "+todo", "--", middling).seconds()
        Job(["notmuch", "tag", "+todo", "--", middling]).seconds()
        peers = [Job(["notmuch", "search", *options, "tag:todo"]) for options in ([], ["--output=files"])]
        ours, summaries, names = medians([self.in_box(100_000, "search", "tag:todo"), *peers], 100)
        report(f"a tag on {self.count('tag:todo')}", ours, "`notmuch search`", summaries, 1)
        report(f"a tag on {self.count('tag:todo')}", ours, "with `--output=files`", names, 1)
        self.in_box(10_000, "index").seconds()
        ours, theirs = medians([self.in_box(count, "search", rare) for count in (100_000, 10_000)], 100)
        report("the rare word among 100,000", ours, "among 10,000", theirs, 2)
        ours, theirs = medians([Job(self.mayfly("bob", "deliver", f"box{count}"), "small") for count in (100_000, 10_000)], 100)
        report("`deliver` among 100,000", ours, "among 10,000", theirs, 1.2)

    def count(self, word: str) -> int:
        return len(run(self.in_box(100_000, "search", word).command).splitlines())

    def inbox(self) -> None:
        self.made_up(100_000)
        self.in_box(100_000, "index").seconds()
        works = {"the threaded inbox": 0.15, "its first key, typed at once": 0.2, "changing folder": 0.2, "moving 1,000 tagged messages": 0.2}
        for (work, limit), times in zip(works.items(), zip(*(self.visit() for _ in range(15)))):
            report(work, statistics.median(times), "the limit", limit, 1)
        seconds = statistics.median(self.opening_after_delivery() for _ in range(15))
        report("the threaded inbox, after a delivery", seconds, "the limit", 0.15, 1)
        listing = self.in_box(100_000, "list", "--folder", "Lists", "--limit", "1000").command
        names = [line.split()[0] for line in run(listing).decode().splitlines()]
        there, back = (self.in_box(100_000, "move", *names, folder) for folder in ("Archive", "Lists"))
        report("`move`, 1,000 messages", medians([there, back], 9)[0], "the limit", 0.2, 1)

    def opening_after_delivery(self) -> float:
        Job(self.mayfly("bob", "deliver", "box100000"), "small").seconds()
        terminal = Terminal(self.in_box(100_000, "view").command)
        seconds = terminal.seconds_until("unread")
        terminal.quit()
        return seconds

    def visit(self) -> tuple[float, float, float, float]:
        """Opens the inbox, changes folder and moves its newest 1,000 messages, and then puts them back."""
        newest = json.loads(run(self.in_box(100_000, "list", "--folder", "Archive", "--limit", "1000", "--json").command))
        since = int(datetime.fromisoformat(newest[-1]["date"]).timestamp())
        terminal = Terminal(self.in_box(100_000, "view").command)
        opening = terminal.seconds_until("unread")
        answering = terminal.press("cArchive", until="Open folder")
        changing = terminal.press("\r", until="Archive  [")
        terminal.press(f"Tdate:@{since}..\r", until="1000 tagged")
        terminal.press(";sLists", until="Save to")
        moving = terminal.press("\r", until="moved")
        terminal.press("u", until="undone")
        terminal.quit()
        return opening, answering, changing, moving

    def sync(self) -> None:
        run(self.mayfly("syncer", "init", "--email", "bob@example.org", "--passphrase-file", "-"), b"bench\n")
        self.homes.append("syncer")
        sync = self.mayfly("syncer", "sync")
        self.made_up(10_000)
        with closing(Provider("plain10000")) as provider:
            jobs = [Job(sync, prepare=partial(self.connect, provider)), Job(provider.mbsync("bare"))]
            jobs[1].prepare = partial(shutil.rmtree, "bare", ignore_errors=True)
            ours, theirs = medians(jobs, 3)
            report("a first `sync` of 10,000 messages", ours, "mbsync", theirs, 1.2)
            self.sync_with_nothing_new(provider, "10,000", 1)
        self.made_up(100_000)
        with closing(Provider("plain100000")) as provider:
            shutil.rmtree("bare")
            Job(provider.mbsync("bare")).seconds()
            self.connect(provider)
            start = time.perf_counter()
            first = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", "peak", *sync])
            while len(run(self.mayfly("syncer", "list", "--folder", "INBOX", "--limit", "50")).splitlines()) < 50:
                time.sleep(0.05)
            report("the newest 50 of 100,000 are listed", time.perf_counter() - start, "the limit", 2, 1)
            first.wait()
            print(f"a first `sync` of 100,000: {time.perf_counter() - start:.0f} s, {peak_megabytes():.0f} MB resident")
            self.sync_with_nothing_new(provider, "100,000", 0.5)
            self.watch(provider)
        mount = self.mayfly("syncer", "mount", "--with")
        report("`mount` of 100,000, up and down", medians([Job([*mount, "ls {}"])], 30)[0], "the limit", 0.1, 1)
        seconds = Job(["/usr/bin/time", "-f", "%M", "-o", "peak", *mount, "grep -r absent {} || true"]).seconds()
        print(f"`mount`, reading all 100,000: {seconds:.0f} s, {peak_megabytes():.0f} MB resident")

    def connect(self, provider: Provider) -> None:
        """Starts again with an empty maildir."""
        for folder in ("synced", "syncer/accounts"):
            shutil.rmtree(folder, ignore_errors=True)
        run(self.mayfly("syncer", "--maildir", "synced", *provider.setup()))

    def sync_with_nothing_new(self, provider: Provider, count: str, goal: float) -> None:
        # mbsync waits for a folder that has just changed.
        time.sleep(3)
        ours, theirs = medians([Job(self.mayfly("syncer", "sync")), Job(provider.mbsync("bare"))], 9)
        report(f"`sync` of {count}, with nothing new", ours, "mbsync", theirs, goal)

    def watch(self, provider: Provider) -> None:
        """From the server's OK for a new mail to its file."""
        watcher = subprocess.Popen(self.mayfly("syncer", "sync", "--watch"))
        delays = []
        for number in range(7):
            time.sleep(2)
            provider.append(mail(4096, number))
            start = time.perf_counter()
            while len(os.listdir("synced/new")) <= number:
                time.sleep(0.005)
            delays.append(time.perf_counter() - start)
        peak = Path(f"/proc/{watcher.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        watcher.terminate()
        report("new mail under `sync --watch`, among 100,000", statistics.median(delays), "the limit", 1, 1)
        print(f"`sync --watch` of 100,000: {int(peak) // 1024} MB resident")

    def servers(self) -> None:
        key = run(self.mayfly("bob", "key", "export", "--archive"))
        mails = [mail(4096, number) for number in range(10_000)]
        for program, share_uid in (("dovecot", True), ("dovecot", False), ("postfix", False)):
            kind = f"{program}, {'virtual' if share_uid else 'system'} users"
            times = []
            for sealing_key in (key, None):
                with closing(Server(program, self.binary, sealing_key, share_uid)) as server:
                    times.append(server.seconds_to_deliver(mails))
            report(f"{len(mails):,} deliveries to 100 users, {kind}", times[0], "plain delivery", times[1], 2)
            with closing(Server(program, self.binary, key, share_uid)) as server:
                done = threading.Event()
                threading.Thread(target=server.kill_filters, args=[done], daemon=True).start()
                server.seconds_to_deliver(mails)
                done.set()
                stored = server.stored()
                opened = json.loads(run(self.mayfly("bob", "--maildir", self.gather(stored), "search", "number", "--json")))
                distinct = len({row["subject"] for row in opened})
                print(f"{kind}, {server.kills} filters killed: {len(mails) - distinct} lost, ", end="")
                print(f"{len(opened) - distinct} doubled, {len(stored) - len(opened)} that do not open")

    def gather(self, paths: list[Path]) -> str:
        folder = tempfile.mkdtemp(dir=".")
        for number, path in enumerate(paths):
            write(f"{folder}/cur/{number}:2,", path.read_bytes())
        return folder

    def release(self) -> None:
        """Beside an earlier release, on the same vaults and mail, and with no index."""
        if self.earlier is None:
            return
        self.made_up(1000)
        self.made_up(100_000)
        multipart = next(path for path in Path("plain1000/cur").iterdir() if b"alternative" in path.read_bytes())
        cases = [
            ("4 KB `filter`", ["bob", "filter"], "small", 500, 1),
            ("4 KB `seal`", ["alice", "seal"], "small", 500, 1),
            ("4 KB `open --stdout`", ["bob", "open", "--stdout"], self.letter("small"), 500, 1),
            ("multipart `deliver`", ["bob", "deliver", "delivered"], str(multipart), 200, 1.2),
            ("`bridge`, 1,000 messages", ["bob", "bridge", "plain1000", "sealed"], os.devnull, 9, 1.2),
            ("a scan of 100,000 messages", ["bob", "--maildir", "box100000", "search", "absent"], os.devnull, 5, 1.2),
        ]
        for work, arguments, source, rounds, goal in cases:
            if "search" in arguments:
                write("bob/config", b"index = off\n")
            commands = [[binary, "--home", *arguments] for binary in (self.binary, self.earlier)]
            jobs = [Job(command, source, lambda: shutil.rmtree("sealed", ignore_errors=True)) for command in commands]
            ours, theirs = medians(jobs, rounds)
            report(work, ours, "the earlier release", theirs, goal)
        os.remove("bob/config")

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
            print(f"`{command.split()[0]}`, 250 MB {kind} through a pipe: {peak_megabytes():.0f} MB resident")


def main() -> None:
    parts = ["small", "large", "quantum", "bridge", "index", "inbox", "sync", "servers", "release", "growth", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mayfly", required=True)
    parser.add_argument("--filler", required=True)
    parser.add_argument("--beside", type=os.path.abspath, metavar="BINARY", help="an earlier release, for the part 'release'")
    parser.add_argument("--portable", type=os.path.abspath, metavar="BINARY", help="that of the portable archive, for the part 'small'")
    parser.add_argument("--in", dest="folder", default="/dev/shm", help="where to work; name a folder on a disk to see its cost")
    parser.add_argument("parts", nargs="*", default=parts, metavar="PART", help=f"any of: {' '.join(parts)}")
    options = parser.parse_args()
    mayfly, filler = os.path.abspath(options.mayfly), os.path.abspath(options.filler)
    random.seed(1)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, tempfile.TemporaryDirectory(dir="/dev/shm") as views:
        os.chdir(folder)
        os.environ.update(HOME=folder, GNUPGHOME=f"{folder}/gnupg", MAYFLY_VIEW_DIR=views, MAYFLY_ALLOW_SWAP="1")
        bench = Bench(mayfly, filler, options.beside, options.portable)
        print("| work | ms | against | ms | ratio | goal |\n|---|---|---|---|---|---|")
        try:
            for part in options.parts:
                getattr(bench, part)()
        finally:
            bench.close()


if __name__ == "__main__":
    main()
