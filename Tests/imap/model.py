"""Both sides change the mail at random, and each sync is then cut off at one command after another until one ends.
Nothing may be lost, doubled or altered, and both sides must end alike.

    model.py dovecot.|dovecot/|cyrus HIDDEN-CAPABILITIES SEED ROUNDS
"""
import itertools
import random
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field

from rig import BINARY, Hub, Phone, Relay, User, mail, same, start_cyrus


@dataclass
class Fate:
    """What may have become of a message. It has several folders if the two sides have asked for different things."""

    folders: set[str | None]
    flagged: set[bool] = field(default_factory=lambda: {False})
    changed_by: set[str] = field(default_factory=set)


class Model:
    def __init__(self, server: str, hidden: str, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        hub = Hub("/" if server.endswith("/") else ".")
        port = start_cyrus() if server == "cyrus" else hub.port
        self.phone, self.relay, self.user = Phone(port, hub.values["PASSWORD"]), Relay(hub, port, hidden), User(hub)
        self.fates: dict[str, Fate] = {}
        self.numbers = itertools.count()
        self.log: list[str] = []
        for folder in ("INBOX", "INBOX", "INBOX", "Work", "Work", "Old/2025"):
            self.add(folder)
        self.user.run(*self.user.setup(self.relay.port))

    def add(self, folder: str) -> None:
        subject = f"s{next(self.numbers)}"
        self.phone.put(folder, mail(subject, f"About {subject}."))
        self.fates[subject] = Fate({folder})

    def note(self, side: str, subject: str, folder: str | None = "", flagged: bool | None = None) -> None:
        self.log.append(f"{side}: {subject} to {folder!r}, flagged {flagged}")
        fate = self.fates[subject]
        is_contested = bool(fate.changed_by - {side})
        fate.changed_by.add(side)
        if folder != "":
            fate.folders = (fate.folders if is_contested else set()) | {folder}
        if flagged is not None:
            fate.flagged = (fate.flagged if is_contested else set()) | {flagged}

    def renamed(self, old: str, new: str) -> None:
        self.log.append(f"renamed {old} to {new}")
        for fate in self.fates.values():
            # What was filed there before the news came has the folder made anew.
            if old in fate.folders:
                fate.folders = (fate.folders if "here" in fate.changed_by else fate.folders - {old}) | {new}
        for folder, subject, _ in self.phone.places():
            if folder == new:
                # A message that was shredded here meanwhile comes back.
                self.fates[subject].folders.add(new)
                self.fates[subject].changed_by.add("phone")

    def change_on_phone(self) -> None:
        folders, places = self.phone.folders(), self.phone.places()
        deed = self.random.choice(["add", "add", "flag", "move", "move", "delete", "rename"]) if places else "add"
        folder = self.random.choice(folders)
        if deed == "add":
            return self.add(folder)
        if deed == "rename":
            if folder != "INBOX" and not any(other.startswith(folder + "/") for other in folders):
                self.phone.rename(folder, new := f"F{next(self.numbers)}")
                self.renamed(folder, new)
            return None
        source, subject, flags = self.random.choice(places)
        if deed == "flag":
            self.phone.on(subject, "STORE", "-FLAGS" if "F" in flags else "+FLAGS", "(\\Flagged)")
            self.note("phone", subject, flagged="F" not in flags)
        elif deed == "delete":
            self.phone.on(subject, "DELETE")
            self.note("phone", subject, None)
        elif folder != source:
            self.phone.on(subject, "MOVE", self.phone.spelled(folder))
            self.note("phone", subject, folder)

    def change_here(self) -> None:
        if not (rows := self.user.listing()):
            return
        row = self.random.choice(sorted(rows, key=lambda row: row["subject"]))
        deed = self.random.choice(["flag", "move", "move", "move", "shred", "lose"])
        if deed == "flag":
            self.user.run("mark", row["id"], "--unflag" if row["flagged"] else "--flag")
            self.note("here", row["subject"], flagged=not row["flagged"])
        elif deed == "move":
            folder = self.random.choice(self.user.folders() + [f"N{next(self.numbers)}"])
            self.user.run("move", row["id"], folder, "--create")
            self.note("here", row["subject"], folder)
        elif deed == "shred":
            self.user.run("shred", "--yes", row["id"])
            self.note("here", row["subject"], None)
            # A flag that was not yet sent goes with the file, so a message that comes back has the provider's.
            there = {"F" in flags for _, subject, flags in self.phone.places() if subject == row["subject"]}
            self.fates[row["subject"]].flagged |= there
        elif "here" not in self.fates[row["subject"]].changed_by:
            self.log.append(f"lost the file of {row['subject']}")
            self.user.home.joinpath(row["path"]).unlink()

    def sync_with_faults(self) -> None:
        """A kill or a full disk at a call that changes the maildir or its record."""
        for _ in range(6):
            call = self.random.choice(["renameat2", "syncfs", "fsync", "fdatasync", "pwrite64", "unlink"])
            fault = f"inject={call}:{self.random.choice(['signal=KILL', 'error=ENOSPC'])}:when={self.random.randint(1, 6)}"
            self.log.append(fault)
            command = ["strace", "-o", "/dev/null", "-e", f"trace={call}", "-e", fault, BINARY, "sync"]
            subprocess.run(command, env=self.user.environment, capture_output=True, start_new_session=True)

    def sync_with_cuts(self) -> None:
        for limit in itertools.count(1):
            left, way = [limit], self.random.choice(["drop", "mute", "kill", "kill later"])

            def fate(said: bytes) -> str:
                left[0] -= bool(re.match(rb"m\d+ ", said))
                if left[0] != 0:
                    return "pass"
                left[0] = -1
                self.log.append(f"{way} at {said[:50]!r}")
                if way == "kill later":
                    threading.Timer(self.random.random() / 50, self.user.process.kill).start()
                return {"drop": "drop", "kill later": "pass"}.get(way, "mute")

            self.relay.fate = fate
            self.relay.before_cut = self.user.kill if way == "kill" else lambda: None
            status, said = self.user.attempt("sync")
            if left[0] > 0:
                assert status == 0, said
                break
        self.relay.fate = lambda said: "pass"

    def check(self) -> None:
        there, here = self.phone.places(), self.user.places()
        subjects = [subject for _, subject, _ in there]
        same(sorted(set(subjects)), sorted(subjects))
        # What was filed here while the phone deleted it stays, on this machine alone.
        own = [place for place in here if place[1] not in subjects and self.fates[place[1]].changed_by == {"here", "phone"}]
        same([place for place in here if place not in own], there)
        for subject, fate in list(self.fates.items()):
            folder, _, flags = next((place for place in there if place[1] == subject), (None, "", ""))
            assert folder in fate.folders, f"{subject} is in {folder}, and not in one of {fate.folders}"
            assert folder is None or ("F" in flags) in fate.flagged, f"{subject} has the flags {flags!r}"
            self.fates[subject] = Fate({folder}, {"F" in flags})
        for _, subject, _ in own:
            self.user.run("shred", "--yes", self.user.path(subject))
        for _, subject, _, _, body in self.phone.messages():
            same(body, mail(subject, f"About {subject}."))
            same(self.user.run("open", "--stdout", self.user.path(subject)).encode(), body.replace(b"\r", b""))

    def rename_here(self) -> None:
        folders = self.phone.folders()
        old = self.random.choice(folders)
        if old != "INBOX" and not any(other.startswith(old + "/") for other in folders):
            self.phone.do("select", "INBOX")
            self.user.run("folder", "rename", old, new := f"R{next(self.numbers)}")
            self.renamed(old, new)

    def play(self, rounds: int) -> None:
        self.sync_with_cuts()
        self.check()
        for number in range(rounds):
            self.rename_here()
            for _ in range(10):
                self.random.choice([self.change_here, self.change_on_phone])()
            if (number + self.seed) % 2:
                self.sync_with_faults()
            self.sync_with_cuts()
            self.check()
        said = b"".join(self.relay.said)
        assert not re.search(rb"m\d+ (EXPUNGE|CLOSE)", said)
        assert not self.user.holds(b"About s")


if __name__ == "__main__":
    model = Model(sys.argv[1], sys.argv[2], int(sys.argv[3]))
    try:
        model.play(int(sys.argv[4]))
    except AssertionError:
        print("\n".join(model.log[-90:]), file=sys.stderr)
        raise
