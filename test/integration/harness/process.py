# SPDX-License-Identifier: LGPL-2.1-or-later
"""A command that runs in a container while the test goes on."""

import contextlib
import errno
import logging
import os
import re
import select
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from signal import SIGCONT, SIGKILL

# Only a failing test waits this long.
TIMEOUT = 30.0

# pytest shows it when a test fails.
TRANSCRIPT = logging.getLogger(__name__)


class Process:
    def __init__(self, nsenter: "subprocess.Popen[bytes]", input_fd: int, output_fd: int) -> None:
        self.nsenter = nsenter
        self.input_fd = input_fd
        self.output_fd = output_fd
        self.output = ""
        self.matched_until = 0

    @staticmethod
    @contextlib.contextmanager
    def on_pipes(argv: list[str]) -> Iterator["Process"]:
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            assert child.stdin
            assert child.stdout
            process = Process(child, child.stdin.fileno(), child.stdout.fileno())
            try:
                yield process
            finally:
                process.end()

    def send(self, text: str) -> None:
        os.write(self.input_fd, os.fsencode(text))

    def close_input(self) -> None:
        assert self.nsenter.stdin, "a terminal's input ends with ^D"
        self.nsenter.stdin.close()

    def expect(self, pattern: str, timeout: float = TIMEOUT) -> "re.Match[str]":
        """Waits for a regular expression in the output, standard error included, that follows the last match."""
        deadline = time.monotonic() + timeout
        while not (match := re.compile(pattern).search(self.output, self.matched_until)):
            assert self.read(deadline - time.monotonic()), f"no {pattern!r} in {self.output[self.matched_until :]!r}"
        self.matched_until = match.end()
        return match

    def read(self, timeout: float) -> bool:
        """Adds to the output. Returns false at its end, or if nothing came in time."""
        if timeout < 0 or not select.select([self.output_fd], [], [], timeout)[0]:
            return False
        try:
            chunk = os.read(self.output_fd, 65536)
        except OSError as error:
            if error.errno != errno.EIO:  # That is how a terminal ends.
                raise
            return False
        self.output += chunk.decode(errors="replace")
        return bool(chunk)

    def signal(self, number: int) -> None:
        """Signals the command itself, which is nsenter's only child."""
        pid = self.nsenter.pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), number)

    def wait(self, timeout: float = TIMEOUT) -> int:
        """Returns the status, or minus the signal that killed the command. Reads on, lest it block in writing."""
        deadline = time.monotonic() + timeout
        if self.nsenter.poll() is None:
            with open(os.pidfd_open(self.nsenter.pid), "rb") as ended:
                while time.monotonic() < deadline:
                    ready = select.select([ended.fileno(), self.output_fd], [], [], timeout)[0]
                    if ended.fileno() in ready or not self.read(0):
                        break
        status = self.nsenter.wait(max(0, deadline - time.monotonic()))
        while self.read(0) and time.monotonic() < deadline:
            pass
        return status

    def end(self) -> None:
        if self.nsenter.poll() is None:
            # A stopped command has stopped nsenter too.
            with contextlib.suppress(ProcessLookupError):
                self.signal(SIGKILL)
            self.nsenter.send_signal(SIGCONT)
            self.nsenter.wait()
        TRANSCRIPT.info("Output of a background command: %a", self.output[-3000:])
