"""What a person meets with a provider, a scenario to a function: scenarios.py NAME"""
import email
import re
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import threading
from pathlib import Path

from rig import BINARY, MEMORY, REPOSITORY, Hub, Phone, Relay, User, eventually, mail, same, serve
from standin import ALL, TRASH, StandIn

TO_KIM = ["write", "kim@example.org", "--clear", "--subject"]


def connected(hub: Hub | None = None, hidden: str = "", locks: bool = False) -> tuple[User, Phone, Relay]:
    hub = hub or Hub("/")
    user, relay = User(hub, locks=locks), Relay(hub, hub.port, hidden)
    user.run(*user.setup(relay.port))
    return user, Phone(hub.port, hub.values["PASSWORD"]), relay


def subjects(mails: list[bytes]) -> list[str]:
    return [email.message_from_bytes(one)["Subject"] for one in mails]


def test_everything_works_while_the_vault_is_locked() -> None:
    user, phone, relay = connected(locks=True)
    phone.put("INBOX", mail("Bill"), "(Paid)")
    user.run("unlock", *user.passphrase)
    user.run("sync")
    path = user.path("Bill")
    user.run("lock")
    user.run("move", path, "Archive")
    phone.put("INBOX", mail("News"))
    relay.said.clear()
    user.run("sync")
    same(phone.places(), [("Archive", "Bill", ""), ("INBOX", "News", "")])
    phone.do("select", "Archive")
    same(phone.do("search", None, "KEYWORD", "Paid"), [b"1"])
    same(b"".join(relay.said).count(b"BODY.PEEK[]"), 1)
    assert not any(user.holds(word) for word in (b"lantern", b"example.net", b"News"))


def test_it_needs_neither_fuse_nor_a_namespace() -> None:
    user, phone, _ = connected()
    phone.put("INBOX", mail("News"))
    log = MEMORY / "calls"
    trace = ["strace", "-f", "-o", log, "-e", "trace=unshare,mount,execve,prctl", "-e", "inject=prctl:retval=0:when=1"]
    subprocess.run([*trace, BINARY, "sync"], env=user.environment, check=True)
    same(user.places(), [("INBOX", "News", "")])
    assert "mayfly-network" in log.read_text() and not re.search(r"unshare\(|mount|mbsync|msmtp", log.read_text())


def test_any_folder_name_works_and_changes_from_either_side() -> None:
    user, phone, _ = connected()
    names = ["Dr. Weiss", "INBOX/Receipts", "Receipts", "uidvalidity", "mayfly-account", "R&-D", "Entw&APw-rfe"]
    for number, name in enumerate(names + ["/".join(["long" * 20] * 4)]):
        phone.put(name, mail(f"s{number}"))
    user.run("sync")
    same([name for name in user.folders() if "long" not in name], sorted(names[:5] + ["INBOX", "R&D", "Entwürfe"]))
    same(len(user.listing()), 8)
    user.run("folder", "create", "Tax/2026")
    user.run("folder", "rename", "Dr. Weiss", "Dr. Black")
    user.refused(64, "not empty", "folder", "remove", "Receipts")
    user.run("move", user.path("s2"), "Tax/2026")
    user.run("folder", "remove", "Receipts")
    phone.rename("uidvalidity", "Plain")
    user.run("sync")
    wanted = [("Dr. Black", "s0", ""), ("INBOX/Receipts", "s1", ""), ("Plain", "s3", ""), ("Tax/2026", "s2", "")]
    for side in (user, phone):
        same([place for place in side.places() if place[1] < "s4"], wanted)
        assert not {"Receipts", "uidvalidity", "Dr. Weiss"} & set(side.folders())


def test_a_message_in_two_folders_is_one() -> None:
    user, phone, _ = connected()
    kim = User(user.hub, "kim")
    user.run("contact", "import", text=kim.run("key", "export").encode())
    kim.run("contact", "import", text=user.run("key", "export").encode())
    letter = kim.run("seal", text=b"From: kim@example.org\nTo: bob@example.org\nSubject: Plans\n\nNoon.\n").encode()
    for folder in ("INBOX", "Work"):
        phone.put(folder, letter)
    user.run("sync")
    same((len(user.places()), len(user.listing()), len(user.listing("--query", "noon"))), (2, 1, 1))
    user.run("view", "--yes", user.listing()[0]["id"])
    user.run("sync")
    same((user.places(), phone.places()), ([], []))


def test_only_an_order_deletes_and_what_has_gone_comes_back() -> None:
    user, phone, _ = connected()
    for subject in ("Missing", "Damaged", "Shredded", "Gone"):
        phone.put("INBOX", mail(subject))
    user.run("sync")
    paths = {row["subject"]: Path(row["path"]) for row in user.listing()}
    paths["Missing"].unlink()
    paths["Damaged"].write_bytes(paths["Damaged"].read_bytes()[:-300])
    user.listing()
    user.run("shred", "--yes", str(paths["Shredded"]))
    phone.on("Gone", "DELETE")
    assert "1 message gone" in user.run("sync")
    for side in (user, phone):
        same([place[1] for place in side.places()], ["Damaged", "Missing"])
    same(user.run("gone", "restore"), "1 message brought back\n")
    user.run("sync")
    same((len(user.places()), len(phone.places())), (3, 2))


def test_gone_mail_expires_unless_it_went_in_a_mass() -> None:
    user, phone, _ = connected()
    for number in range(103):
        phone.put("Old", mail(f"s{number}")) if number < 2 else phone.do("append", "Old", None, None, mail(f"s{number}"))
    user.run("sync")
    phone.on("s0", "DELETE")
    user.run("sync")
    phone.do("select", "INBOX")
    phone.do("delete", "Old")
    user.run("sync")
    same((user.run("gone"), user.folders()), ("103 messages kept out of sight; 102 will not expire\n", ["INBOX"]))
    subprocess.run(["faketime", "+29 days", BINARY, "sync"], env=user.environment, check=True)
    assert user.run("gone").startswith("103")
    with sqlite3.connect(user.maildir / ".mayfly-account/state.db") as state:
        state.execute("UPDATE gone SET expires = expires - 30 * 86400 - 1")
    user.run("sync")
    assert user.run("gone").startswith("102")


def test_a_reader_files_by_copying_and_deleting() -> None:
    user, phone, _ = connected()
    phone.put("INBOX", mail("Filed"))
    phone.put("Work", mail("Deleted"))
    user.run("sync")
    user.run("mount", "--with", "rm {}/.Work/new/*; cp {}/new/* {}/.Work/cur/1700000000.a.host:2,S; rm {}/new/*")
    user.run("sync")
    for side in (user, phone):
        same(side.places(), [("Work", "Filed", "S")])


def test_a_reader_that_changes_a_message_or_crosses_accounts_takes_nothing_from_the_provider() -> None:
    user, phone, _ = connected()
    user.run(*user.setup(user="work"), "--name", "work")
    phone.put("INBOX", mail("Labelled"))
    user.run("sync")
    for verb in ("cp", "mv"):
        user.refused(1, "another account", "mount", "--with", verb + " {}/new/* {}/work/cur/1:2,")
    user.run("mount", "--with", "sed '1a X-Label: todo' {}/new/* >{}/cur/1700000000.a.host:2,S; rm {}/new/*")
    user.run("sync")
    for side in (user, phone):
        same(side.places(), [("INBOX", "Labelled", "S")])


def test_emptying_the_trash_spares_other_folders() -> None:
    user, phone, _ = connected()
    for folder in ("Keep", "Trash"):
        phone.put(folder, mail("Lease"))
    user.run("sync")
    user.run("shred", "--yes", user.listing("--folder", "Trash")[0]["path"])
    user.run("sync")
    for side in (user, phone):
        same(side.places(), [("Keep", "Lease", "")])


def test_a_restored_maildir_does_not_move_mail_a_second_time() -> None:
    user, phone, _ = connected()
    for folder in ("INBOX", "Keep"):
        phone.put(folder, mail(folder))
    user.run("sync")
    user.run("move", user.path("INBOX"), "Trash")
    shutil.copytree(user.maildir, user.home / "backup")
    user.run("sync")
    phone.on("INBOX", "MOVE", "Keep")
    shutil.rmtree(user.maildir)
    shutil.copytree(user.home / "backup", user.maildir)
    user.run("sync")
    for side in (user, phone):
        same(side.places(), [("Keep", "INBOX", ""), ("Keep", "Keep", "")])


def test_plaintext_that_another_program_leaves_is_sealed_and_stays() -> None:
    user, phone, _ = connected()
    (user.maildir / "cur/1700000000.a.host:2,S").write_bytes(mail("Mine"))
    user.run("deliver", text=mail("Delivered"))
    user.run(*TO_KIM, "Draft", "--postpone", text=b"Later.\n")
    user.run("sync")
    same((len(user.listing()), phone.places(), phone.folders()), (3, [], ["INBOX"]))
    assert not user.holds(b"lantern")


def test_folders_that_swap_names_and_share_a_uidvalidity_lose_nothing() -> None:
    user, phone, relay = connected(hidden="CONDSTORE")
    phone.put("A", mail("Doomed"))
    phone.put("B", mail("Dear"))
    box = user.hub.folder / "mail/bob/box"
    phone.imap.logout()
    for name in "AB":
        lines = (box / name / "dovecot-uidlist").read_text().split("\n")
        (box / name / "dovecot-uidlist").write_text("\n".join(["3 V77 N2"] + lines[1:]))
        for index in (box / name).glob("dovecot.index*"):
            index.unlink()
    for index in box.glob("dovecot.list*"):
        index.unlink()
    user.run("sync")
    user.run("shred", "--yes", user.path("Doomed"))
    phone = Phone(user.hub.port, user.hub.values["PASSWORD"])
    for old, new in ("AC", "BA", "CB"):
        phone.rename(old, new)
    user.run("sync")
    assert ("A", "Dear", "") in phone.places()
    same(user.places(), phone.places())


def test_a_new_uidvalidity_voids_the_old_numbers() -> None:
    user, phone, _ = connected(hidden="CONDSTORE")
    phone.put("A", mail("Dear"), "(\\Flagged)")
    # The latest keep their numbers, so that only the UIDVALIDITY tells.
    for subject in ("Other", "One", "Two", "Three"):
        phone.put("A", mail(subject))
    phone.imap.logout()
    user.run("sync")
    before = user.places()
    box = user.hub.folder / "mail/bob/box"
    _, dear, other, *latest = (box / "A/dovecot-uidlist").read_text().splitlines(keepends=True)
    (box / "A/dovecot-uidlist").write_text("".join(["3 V77 N6\n", "1" + other[1:], "2" + dear[1:], *latest]))
    for index in [*(box / "A").glob("dovecot.index*"), *box.glob("dovecot.list*")]:
        index.unlink()
    user.run("sync")
    same(user.places(), before)
    same(Phone(user.hub.port, user.hub.values["PASSWORD"]).places(), before)


def test_a_lost_file_comes_back_in_the_first_whole_sync() -> None:
    user, phone, relay = connected()
    phone.put("A", mail("Lost"))
    user.run("sync")
    Path(user.path("Lost")).unlink()
    phone.rename("A", "B")
    relay.fate = lambda said: "drop" if b"BODY.PEEK[]" in said else "pass"
    user.refused(68, "hung up", "sync")
    relay.fate = lambda said: "pass"
    user.run("sync")
    same(user.places(), [("B", "Lost", "")])


def test_two_accounts_keep_their_mail_apart() -> None:
    user, phone, _ = connected(Hub())
    (user.home / "signature").write_text("Bob at work\n")
    user.run(*user.setup(user="work"), "--name", "work", "--display-name", "Robert", "--signature", "signature")
    office = Phone(user.hub.port, user.hub.values["PASSWORD"], "work")
    phone.put("Clients", mail("Private"))
    for subject in ("Figures", "Stray"):
        office.put("INBOX", mail(subject).replace(b"shop@example.net", b"kim@example.org"))
    user.run("sync")
    same({row["account"] for row in user.listing("--query", "account:work")}, {"work"})
    user.run("reply", user.path("Figures"), "--clear", "--postpone", text=b"Noted.\n")
    assert ("work/Drafts", "Re: Figures", "DS") in user.places()
    user.run("write", "--resume")
    user.refused(66, "--create", "move", user.path("Figures"), "Clients")
    user.run("move", user.path("Figures"), "Trash")
    user.run("move", user.path("Stray"), "main/Clients")
    user.run("sync")
    same(office.places(), [("Sent", "Re: Figures", "S"), ("Trash", "Figures", "R")])
    same(phone.places(), [("Clients", "Private", ""), ("Clients", "Stray", "")])
    (sent,) = user.hub.delivered()
    assert all(part in sent for part in (b"<work@example.org>\n", b"From: Robert <work@", b"Bob at work"))
    user.refused(64, "none of your accounts", *TO_KIM, "x", "--from", "other@example.org", text=b"Hello.\n")
    user.run("account", "remove", "work", "--yes")
    same([line.split()[0] for line in user.run("account", "list").splitlines()], ["main"])
    user.run("sync")
    same(len(phone.places()), 2)


def test_with_no_network_mail_waits_sealed_and_goes_once() -> None:
    hub = Hub()
    user, smtp = User(hub), Relay(hub, int(hub.values["SMTP"]))
    user.run(*user.setup(smtp=smtp.port))
    user.refused(67, "nothing was sent", *TO_KIM, "Refused", "nobody@example.org", text=b"Oars.\n")
    smtp.fate = lambda said: "drop"
    assert "waits in the outbox" in user.run(*TO_KIM, "Waits", text=b"Oars.\n")
    assert not user.holds(b"Oars") and not user.holds(b"kim@")
    user.refused(68, "hung up", "sync")
    same(Phone(hub.port, hub.values["PASSWORD"]).places(), [])
    shutil.copytree(user.maildir, user.home / "backup")
    smtp.fate = lambda said: "pass"
    user.run("sync")
    same(subjects(hub.delivered()), ["Waits"])

    shutil.rmtree(user.maildir)
    shutil.copytree(user.home / "backup", user.maildir)
    user.refused(75, "restored or copied", "sync")
    same(subjects(hub.delivered()), ["Waits"])
    user.run("outbox", "drop", user.run("outbox").split()[0])

    smtp.fate = lambda said: "mute" if said == b".\r\n" else "pass"
    assert "may have gone" in user.run(*TO_KIM, "Doubt", text=b"Oars.\n")
    smtp.fate = lambda said: "pass"
    user.run("sync")
    same(len(hub.delivered()), 2)
    assert "may have gone" in (listed := user.run("outbox"))
    user.run("outbox", "send", listed.split()[0])
    same((len(hub.delivered()), user.run("outbox")), (3, ""))

    smtp.fate = lambda said: "drop"
    user.run(*TO_KIM, "Waits, and is then in doubt", text=b"Oars.\n")
    smtp.fate = lambda said: "mute" if said == b".\r\n" else "pass"
    user.attempt("sync")
    smtp.fate = lambda said: "pass"
    user.run("sync")
    same(len(hub.delivered()), 4)


def test_sent_mail_is_in_the_providers_own_folder_once() -> None:
    user, phone, _ = connected(Hub(settings="namespace inbox {\ninbox = yes\nmailbox Out {\nspecial_use = \\Sent\nauto = create\n}\n}"))
    kim = User(user.hub, "kim")
    user.run("contact", "import", text=kim.run("key", "export").encode())
    user.run(*TO_KIM, "Uploaded", text=b"Oars.\n")
    user.run(*TO_KIM, "Filed", text=b"Oars.\n")
    user.run("write", "kim", "--keep", "--subject", "Kept", text=b"Oars.\n")
    user.run("write", "kim", "--subject", "Burns", text=b"Oars.\n")
    for one in user.hub.delivered():
        if b"Uploaded" not in one:
            phone.put("Out", one)
    user.run("sync")
    same([place[:2] for place in user.places()], [("Out", "Filed"), ("Out", "Kept"), ("Out", "Uploaded")])
    same([place[1] for place in phone.places()], ["Filed", "Sealed message", "Sealed message", "Uploaded"])


def test_after_a_restore_the_first_sync_renews_the_tickets() -> None:
    user, _, _ = connected(Hub())
    user.run("contact", "import", text=User(user.hub, "kim").run("key", "export").encode())
    user.run("backup", str(MEMORY / "keys"), *user.passphrase)
    user.run("restore", str(MEMORY / "keys"), *user.passphrase, "--no-passphrase", "--yes")
    for _ in range(2):
        user.run("sync")
        same(len(user.hub.delivered()), 1)


def test_watching_follows_both_sides_and_reconnects() -> None:
    user, phone, relay = connected()
    watcher = user.start("sync", "--watch")
    eventually(lambda: b"IDLE" in relay.said[-1])
    phone.put("INBOX", mail("News"))
    eventually(lambda: user.places() == [("INBOX", "News", "")])
    cuts = iter(["drop"])
    relay.fate = lambda said: next(cuts, "pass")
    user.run("move", user.path("News"), "Archive")
    eventually(lambda: phone.places() == [("Archive", "News", "")])
    watcher.send_signal(signal.SIGTERM)
    same(watcher.wait(60), -signal.SIGTERM)


def test_each_fault_of_a_server_is_named_and_changes_nothing() -> None:
    hub = Hub()
    user = User(hub)
    words = user.setup()
    user.refused(78, "refused the login", *words[:-1], "echo wrong")
    user.refused(78, "is not trusted", *words[:-4], *words[-2:])
    user.refused(78, "login command failed", *words[:-1], "false")
    user.refused(64, "never give the password", *words[:-1], "hunter2")
    user.refused(68, "does not speak TLS", *user.setup(smtp=int(hub.values["SMTP"])))
    user.refused(75, "malformed", *user.setup(serve(hub.tls, lambda client: client.sendall(b"HTTP/1.1 400\r\n"))))
    user.refused(78, "is not trusted", *[word.replace("localhost", "127.0.0.2") for word in user.setup(forwarded(hub))])
    assert not (user.home / ".config").exists() and not user.maildir.exists()

    user.run(*user.setup(hub.port)[:-2], "--token-command", f"echo {hub.values['TOKEN']}")
    user.run(*TO_KIM, "Token", text=b"Oars.\n")
    relay, phone = Relay(hub, hub.port), Phone(hub.port, hub.values["PASSWORD"])
    user.run(*user.setup(relay.port))
    phone.put("INBOX", mail("Stays"))
    user.run("sync")
    before = user.places()
    user.set("timeout = 2s")
    for status, reason, verb, answer in [
        (68, "silent for 2 seconds", b"LIST", b""),
        (75, "list of folders is malformed", b"LIST", b"* LIST (\\Sent\r\nTAG OK\r\n"),
        (75, "does not add up", b"EXAMINE", b"* 5 EXISTS\r\n* OK [UIDVALIDITY 1]\r\nTAG OK\r\n"),
        (75, "could not be synced", b"EXAMINE", b"TAG NO busy\r\n"),
    ]:
        silenced = b"FETCH" if b"EXISTS" in answer else verb
        relay.fate = lambda said: (
            answer.replace(b"TAG", said.split()[0]) if verb in said else said.split()[0] + b" OK\r\n" if silenced in said else "pass"
        )
        user.refused(status, reason, "sync")
        same(user.places(), before)
    relay.fate = lambda said: said.split()[0] + b" NO [OVERQUOTA] full\r\n" if b"UID MOVE" in said else "pass"
    user.run("move", user.path("Stays"), "Archive")
    user.refused(75, "back where it was: [OVERQUOTA] full", "sync")
    same((user.places(), phone.places()), (before, before))

    user.set("timeout = 10m")
    relay.fate = lambda said: b""
    relay.said.clear()
    stuck = user.start("sync")
    eventually(lambda: relay.said)
    stuck.send_signal(signal.SIGINT)
    same(stuck.wait(60), -signal.SIGINT)


def forwarded(hub: Hub) -> int:
    """A port of 127.0.0.2, which the server's certificate does not name."""
    listener = socket.create_server(("127.0.0.2", 0))

    def greet() -> None:
        try:
            hub.tls.wrap_socket(listener.accept()[0], server_side=True).sendall(b"* OK\r\n")
        except ssl.SSLError:
            pass

    threading.Thread(target=greet, daemon=True).start()
    return listener.getsockname()[1]


def synced_by(release: str) -> tuple[User, Hub]:
    hub = Hub()
    user = User(hub)
    shutil.rmtree(user.home / ".local")
    subprocess.run(["tar", "-xzf", REPOSITORY / f"Tests/Data/releases/{release}-synced.tar.gz"], cwd=user.home, check=True)
    script = 'cp -a provider/. "$0"; chown -R --reference="$0/.." "$0"; rm -r provider'
    subprocess.run(["sh", "-c", script, hub.folder / "mail/bob"], cwd=user.home, check=True)
    return user, hub


def test_an_account_of_release_2_goes_on_with_all_that_waited() -> None:
    user, hub = synced_by("2.0.0")
    relay = Relay(hub, hub.port)
    user.run("machine", "moved")
    user.run("unlock", *user.passphrase)
    user.run(*user.setup(relay.port))
    user.run("sync")
    wanted = [("Archive", "Moved", ""), ("INBOX", "Flagged", "F"), ("INBOX", "Stays", ""), ("Sent", "Waiting", "S")]
    same(Phone(hub.port, hub.values["PASSWORD"]).places(), wanted)
    same(user.places(), wanted)
    same(subjects(hub.delivered()), ["Waiting"])
    user.run("gone", "restore")
    assert "lantern" in user.run("view", user.path("Gone"))


def test_a_maildir_that_mbsync_kept_for_release_1_is_adopted() -> None:
    user, hub = synced_by("1.1.0")
    (user.home / ".config/mayfly").mkdir(parents=True)
    (user.home / ".config/mayfly/config").write_text("transport = msmtp\nsent = ~/Maildir/.Sent\n")
    relay = Relay(hub, hub.port)
    user.refused(77, "locked", *user.setup(relay.port))
    user.run("machine", "moved")
    user.run("unlock", *user.passphrase)
    user.run(*user.setup(relay.port))
    assert user.run("sync").split()[-2:] == ["deleted:", user.listing("--query", "subject:missing")[0]["id"]]
    wanted = [("Archive", "Moved", ""), ("INBOX", "Flagged", "F"), ("INBOX", "Missing", ""), ("INBOX", "Stays", "")]
    wanted += [("INBOX", "Unread", ""), ("Work/2025", "Nested", "S")]
    same(Phone(hub.port, hub.values["PASSWORD"]).places(), wanted)
    same(user.places(), sorted(wanted + [("INBOX", "Local", "")]))
    same([said.split()[3] for said in relay.said if b"BODY.PEEK[]" in said], [b"5,7"])
    assert not user.holds(b"shop@example.net")
    user.run(*TO_KIM, "Direct", text=b"Oars.\n")
    same(subjects(hub.delivered()), ["Direct"])

    before = user.places()
    assert run_mbsync(user, user.maildir) != 0
    same((user.places(), len(Phone(hub.port, hub.values["PASSWORD"]).places())), (before, 6))


def run_mbsync(user: User, maildir: Path) -> int:
    values = user.hub.values
    (user.home / ".mbsyncrc").write_text(
        f"IMAPStore far\nHost localhost\nPort {values['IMAP']}\nUser bob\nPass {values['PASSWORD']}\nSSLType None\n"
        f"AuthMechs LOGIN\n\nMaildirStore near\nInbox {maildir}\nSubFolders Maildir++\n\n"
        "Channel mail\nFar :far:\nNear :near:\nPatterns *\nCreate Both\nExpunge Both\nSyncState *\n"
    )
    return subprocess.run(["mbsync", "-a", "-Tz"], env=user.environment, capture_output=True).returncode


def test_the_maildir_of_a_bare_mbsync_is_left_and_bridged() -> None:
    hub = Hub()
    user = User(hub)
    Phone(hub.port, hub.values["PASSWORD"]).put("INBOX", mail("Both"))
    same(run_mbsync(user, user.maildir), 0)
    (user.maildir / "cur/1700000000.a.host:2,S").write_bytes(mail("Only"))
    user.refused(64, "leaves as it is", *user.setup())
    user.run(*user.setup(), "--maildir", "Sealed")
    user.run("sync")
    user.run("bridge", "Maildir", "Sealed")
    same(user.places(), [("INBOX", "Both", ""), ("INBOX", "Only", "S")])


def test_gmails_labels_are_folders() -> None:
    hub = Hub()
    user, gmail = User(hub), StandIn(hub, is_gmail=True)
    gmail.folders["Work"] = ""
    both, plain, doomed = gmail.add(mail("Both"), "\\Inbox", "Work"), gmail.add(mail("Plain"), "\\Inbox"), gmail.add(mail("Old"))
    hidden = gmail.folders.pop(ALL)
    user.refused(78, "Show in IMAP", *user.setup(gmail.port))
    gmail.folders[ALL] = hidden
    user.run(*user.setup(gmail.port))
    user.run("sync")
    same(user.places(), [("Archive", "Old", ""), ("INBOX", "Both", ""), ("INBOX", "Plain", ""), ("Work", "Both", "")])
    for row in user.listing("--folder", "INBOX"):
        user.run("mark", row["id"], "--read")
        user.run("move", row["id"], "Archive")
    user.run("shred", "--yes", user.path("Old"))
    user.run("sync")
    same((both.labels, plain.labels), ({"Work"}, set()))
    same([message for box in gmail.boxes.values() for message in box.values()], [both, plain])
    same(user.places(), [("Archive", "Plain", "S"), ("Work", "Both", "S")])
    user.run("move", user.path("Plain"), "Clients", "--create")
    user.run("move", user.path("Both"), "Trash")
    user.run("sync")
    same((plain.labels, list(gmail.boxes[TRASH].values())), ({"Clients"}, [both]))
    user.run("move", user.path("Both"), "INBOX")
    plain.labels = {"Work"}
    user.run("sync")
    same((user.places(), both.labels), ([("INBOX", "Both", "S"), ("Work", "Plain", "S")], {"\\Inbox"}))
    same((gmail.downloads, doomed.labels), (3, set()))


def test_mail_that_leaves_yahoos_window_stays_and_a_broken_one_stops_nothing() -> None:
    hub = Hub()
    user, yahoo = User(hub), StandIn(hub, is_gmail=False)
    for number in range(1000):
        yahoo.add(mail(f"s{number}"))
    yahoo.unfetchable = {500}
    user.run(*user.setup(yahoo.port))
    user.refused(75, "1 message in INBOX could not be fetched", "sync")
    yahoo.unfetchable = set()
    yahoo.add(mail("New"))
    user.run("sync")
    same(len(list((user.maildir / "new").iterdir())), 1001)


def test_servers_are_found_by_the_table_and_then_by_dns() -> None:
    """In a network of its own, where only this resolver answers."""
    records = {
        ("_imaps._tcp.own.test", 33): (993, "mail.own.test"),
        ("_submission._tcp.own.test", 33): (587, "out.own.test"),
        ("_imaps._tcp.odd.test", 33): (993, "elsewhere.test"),
        ("hosted.test", 15): (0, "aspmx.l.google.com"),
    }
    resolver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    resolver.bind(("127.0.0.1", 53))

    def answer() -> None:
        while True:
            query, client = resolver.recvfrom(512)
            end = query.index(0, 12) + 5
            name, kind = re.sub(rb"[\0-\x1f]", b".", query[13 : end - 5]).decode(), query[end - 3]
            reply = query[:2] + b"\x81\x80\0\1\0" + bytes([(name, kind) in records]) + bytes(4) + query[12:end]
            if (name, kind) in records:
                port, host = records[name, kind]
                data = bytes(2) + (bytes(2) + port.to_bytes(2, "big") if port else b"")
                data += b"".join(bytes([len(label)]) + label.encode() for label in host.split(".")) + b"\0"
                reply += b"\xc0\x0c\0" + bytes([kind]) + b"\0\1" + bytes(4) + len(data).to_bytes(2, "big") + data
            resolver.sendto(reply, client)

    threading.Thread(target=answer, daemon=True).start()
    user = User(None)
    for domain, servers in {
        "own.test": "mail.own.test:993 smtp out.own.test:587",
        "hosted.test": "imap.gmail.com:993 smtp smtp.gmail.com:587",
        "none.test": "imap.none.test:993 smtp smtp.none.test:587",
        "hotmail.co.uk": "outlook.office365.com:993",
    }.items():
        process = user.start("setup", "account", f"bob@{domain}", "--yes", "--password-command", "echo x")
        shown = " ".join(process.communicate()[0].decode().split())
        assert servers in shown and process.returncode == 68, shown
    user.refused(64, "elsewhere.test:993", "setup", "account", "bob@odd.test", "--yes")
    user.refused(69, "only OAuth2", "setup", "account", "bob@outlook.de", "--yes")


if __name__ == "__main__":
    if "by_dns" in sys.argv[1] and len(sys.argv) == 2:
        (MEMORY / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        inside = 'ip link set lo up && mount --bind "$0" /etc/resolv.conf && exec "$@" inside'
        sys.exit(subprocess.run(["unshare", "-rmn", "sh", "-c", inside, MEMORY / "resolv.conf", sys.executable, *sys.argv]).returncode)
    globals()[sys.argv[1]]()
