"""A full-screen program on a terminal of its own, timed from a key to what it draws."""

import os
import select
import time

PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, command: list[str]) -> None:
        self.start = time.perf_counter()
        self.child, self.descriptor = os.forkpty()
        if self.child == 0:
            os.execve(command[0], command, {**os.environ, "TERM": "vt100", "LC_ALL": "C.UTF-8"})

    def seconds_until(self, sign: str) -> float:
        """Since the start, or the last keys."""
        shown = b""
        while sign.encode() not in shown:
            if not select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0]:
                raise SystemExit(f"'{sign}' was not drawn, but: {shown[-500:]!r}")
            shown += os.read(self.descriptor, 65536)
        return time.perf_counter() - self.start

    def press(self, keys: str, until: str) -> float:
        self.start = time.perf_counter()
        os.write(self.descriptor, keys.encode())
        return self.seconds_until(until)

    def quit(self) -> None:
        os.write(self.descriptor, b"q")
        os.waitpid(self.child, 0)
        os.close(self.descriptor)
