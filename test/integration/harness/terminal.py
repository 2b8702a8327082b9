# SPDX-License-Identifier: LGPL-2.1-or-later
"""A command on a pseudo terminal of the container, with the test at the keyboard."""

import contextlib
import fcntl
import os
import struct
import subprocess
import termios
from collections.abc import Iterator
from typing import Any

from .process import Process

# From asm-generic/ioctls.h; Python's termios lacks them.
TIOCSPTLCK = 0x40045431
TIOCGPTPEER = 0x5441


def set_size(master: int, rows: int, columns: int) -> None:
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


class Terminal(Process):
    initial_modes: list[Any]

    @staticmethod
    @contextlib.contextmanager
    def start(argv: list[str], leader: int, rows: int, columns: int) -> Iterator["Terminal"]:
        flags = os.O_RDWR | os.O_NOCTTY | os.O_CLOEXEC
        master = os.open(f"/proc/{leader}/root/dev/pts/ptmx", flags)
        fcntl.ioctl(master, TIOCSPTLCK, struct.pack("i", 0))
        set_size(master, rows, columns)
        modes = termios.tcgetattr(master)

        with open(fcntl.ioctl(master, TIOCGPTPEER, flags), "rb") as peer:
            terminal = Terminal(subprocess.Popen(argv, stdin=peer, stdout=peer, stderr=peer), master, master)
        terminal.initial_modes = modes
        try:
            yield terminal
        finally:
            terminal.end()
            os.close(master)

    def resize(self, rows: int, columns: int) -> None:
        set_size(self.input_fd, rows, columns)

    def modes_are_restored(self) -> bool:
        return termios.tcgetattr(self.input_fd) == self.initial_modes

    def expect_prompt(self) -> None:
        self.expect(r"[$#] (\x1b\[[0-9;?]*[a-zA-Z])*$")

    def ask(self, command: str) -> str:
        """Types a command at a prompt, and returns its output once the next prompt is there."""
        # The echo of what is typed must not look like the answer.
        self.send(f"echo '<''<'\"$({command})\"'>''>'\n")
        answer = self.expect(r"(?s)<<(.*?)>>")[1]
        self.expect_prompt()
        return answer.replace("\r\n", "\n")
