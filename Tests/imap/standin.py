"""An IMAP server in memory that keeps mail as Gmail does, or shows it as Yahoo does. It knows only what mayfly says."""
import re
import ssl
from dataclasses import dataclass, field
from typing import BinaryIO

from rig import Hub, serve

ALL, TRASH, SPAM = "[Gmail]/All Mail", "[Gmail]/Trash", "[Gmail]/Spam"
SYSTEM_LABELS = {"INBOX": "\\Inbox", "[Gmail]/Sent Mail": "\\Sent"}


@dataclass
class Message:
    number: int
    content: bytes
    labels: set[str] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)


class StandIn:
    def __init__(self, hub: Hub, is_gmail: bool) -> None:
        self.is_gmail, self.count, self.next_uid = is_gmail, 0, 1
        self.capabilities = "IMAP4rev1 MOVE UIDPLUS " + ("X-GM-EXT-1" if is_gmail else "OBJECTID MESSAGELIMIT=300")
        roles = {ALL: "\\All", TRASH: "\\Trash", SPAM: "\\Junk", "[Gmail]/Sent Mail": "\\Sent", "[Gmail]/Starred": "\\Flagged"}
        self.folders = {"INBOX": ""} | (roles | {"[Gmail]": "\\Noselect"} if is_gmail else {"Archive": ""})
        self.boxes: dict[str, dict[int, Message]] = {name: {} for name in self.folders}
        self.downloads = 0
        self.unfetchable: set[int] = set()
        self.port = serve(hub.tls, self.talk)

    def add(self, content: bytes, *labels: str) -> Message:
        self.count += 1
        message = Message(self.count, content, set(labels))
        self.place(message, ALL if self.is_gmail else "INBOX")
        return message

    def place(self, message: Message, folder: str) -> int:
        if self.is_gmail and folder not in (ALL, TRASH, SPAM):
            message.labels.add(SYSTEM_LABELS.get(folder, folder))
            folder = ALL
        elif folder in (TRASH, SPAM):
            message.labels.clear()
        self.boxes[folder][self.next_uid] = message
        self.next_uid += 1
        return self.next_uid - 1

    def shown(self, folder: str) -> list[tuple[int, Message]]:
        return sorted(self.boxes[folder].items())[None if self.is_gmail else -1000 :]

    def talk(self, client: ssl.SSLSocket) -> None:
        stream: BinaryIO = client.makefile("rwb")
        stream.write(f"* OK [CAPABILITY {self.capabilities}] ready\r\n".encode())
        stream.flush()
        selected = [""]
        for line in stream:
            tag, command = line.decode().strip().split(" ", 1)
            untagged, ending = self.answer(command, selected)
            stream.write(b"".join(b"* " + one + b"\r\n" for one in untagged) + f"{tag} {ending}\r\n".encode())
            stream.flush()

    def answer(self, command: str, selected: list[str]) -> tuple[list[bytes], str]:
        words, names = command.split(), re.findall(r'"([^"]*)"', command)
        if words[0] in ("LOGIN", "SUBSCRIBE"):
            return [], f"OK [CAPABILITY {self.capabilities}]"
        if words[0] == "LIST":
            return [f'LIST ({role}) "/" "{name.replace("INBOX", "Inbox")}"'.encode() for name, role in self.folders.items()], "OK"
        if words[0] == "CREATE":
            self.folders[names[0]] = ""
            return [], "OK"
        if words[0] in ("SELECT", "EXAMINE"):
            assert not self.is_gmail or names[0] in (ALL, TRASH, SPAM), command
            selected[0] = names[0]
            lines = [f"{len(self.shown(names[0]))} EXISTS", "OK [UIDVALIDITY 1]", f"OK [UIDNEXT {self.next_uid}]"]
            return [line.encode() for line in lines], "OK"
        by_uid = words[0] == "UID"
        verb, numbers = words[by_uid], words[by_uid + 1]
        ranges = [[int(end) for end in part.split(":")] for part in numbers.split(",")]
        wanted = {number for ends in ranges for number in range(ends[0], ends[-1] + 1)}
        chosen = [(at, *pair) for at, pair in enumerate(self.shown(selected[0]), 1) if (pair[0] if by_uid else at) in wanted]
        if len(wanted) > 300 and not self.is_gmail:
            return [], "NO [LIMIT] too many"
        if verb == "FETCH":
            broken = [one for one in chosen if "BODY.PEEK[]" in command and one[2].number in self.unfetchable]
            return [self.described(command, *one) for one in chosen if one not in broken], "NO [SERVERBUG] no" if broken else "OK"
        hint = ""
        for _, uid, message in chosen:
            if verb == "STORE":
                changed = message.labels if "LABELS" in words[3] else message.flags
                values = set(names or command.split("(")[1][:-1].split())
                changed.update(values) if words[3][0] == "+" else changed.difference_update(values)
            elif verb == "MOVE":
                del self.boxes[selected[0]][uid]
                hint = f" [COPYUID 1 {uid} {self.place(message, names[0])}]"
            # Gmail only archives what is expunged from All Mail.
            elif verb == "EXPUNGE" and "\\DELETED" in message.flags and selected[0] != ALL:
                del self.boxes[selected[0]][uid]
        return [], "OK" + hint

    def described(self, command: str, at: int, uid: int, message: Message) -> bytes:
        labels = " ".join(label if label == "\\Inbox" else '"' + label.replace("\\", "\\\\") + '"' for label in message.labels)
        field = re.findall(r"Message-ID: .*\n", message.content.decode())[0]
        items = {
            "FLAGS": f"FLAGS ({' '.join(message.flags)})",
            "X-GM-LABELS": f"X-GM-LABELS ({labels})",
            "X-GM-MSGID": f"X-GM-MSGID {(1 << 63) + message.number}",
            "EMAILID": f"EMAILID (M{message.number})",
            "INTERNALDATE": 'INTERNALDATE " 3-Mar-2026 10:00:00 +0100"',
            "(MESSAGE-ID)": f"BODY[HEADER.FIELDS (MESSAGE-ID)] {{{len(field)}}}\r\n{field}",
            "BODY.PEEK[]": f"BODY[] {{{len(message.content)}}}\r\n{message.content.decode()}",
        }
        self.downloads += "BODY.PEEK[]" in command
        return f"{at} FETCH ({' '.join(text for name, text in items.items() if name in command)} UID {uid})".encode()
