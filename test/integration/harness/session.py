# SPDX-License-Identifier: LGPL-2.1-or-later
"""What one user can do in a container: run commands, write units, use a terminal."""

import contextlib
import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from typing import Any

from .process import TIMEOUT, TRANSCRIPT, Process
from .terminal import Terminal


@dataclass(frozen=True)
class Result:
    """A status below zero is the signal that killed the process. Undecodable bytes are surrogates."""

    status: int
    out: str
    err: str

    def ok(self) -> str:
        """Returns the output of a command that must have succeeded."""
        assert self.status == 0, f"status {self.status}\nstdout: {self.out[-2000:]}\nstderr: {self.err[-2000:]}"
        return self.out

    def json(self) -> Any:
        return json.loads(self.out)


@dataclass(frozen=True)
class Session:
    version: int
    enter: tuple[str, ...]  # The words that go before a command to run it in the container.
    leader: int  # The host's PID of the container's systemd.
    scope: str  # "--system" or "--user"
    unit_directory: str
    background: contextlib.ExitStack  # Closing it ends the commands that still run.

    def run(self, *command: str, stdin: str = "", timeout: float = TIMEOUT) -> Result:
        done = subprocess.run(
            [*self.enter, *command], input=os.fsencode(stdin), capture_output=True, timeout=timeout, check=False
        )
        result = Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))
        TRANSCRIPT.info(
            "%.300a -> %d\n%s", shlex.join(command), result.status, done.stderr[-3000:].decode(errors="replace")
        )
        return result

    def sh(self, script: str, timeout: float = TIMEOUT) -> Result:
        """Runs a bash script, which ends at the first command that fails."""
        return self.run("bash", "-e", "-o", "pipefail", "-c", script, timeout=timeout)

    def ok(self, script: str) -> str:
        return self.sh(script).ok()

    def sandbox(self, *arguments: str, stdin: str = "") -> Result:
        """Runs sandbox-shell, with --user in a user's session."""
        scope = ["--user"] if self.scope == "--user" else []
        return self.run("sandbox-shell", *scope, *arguments, stdin=stdin)

    def spawn(self, *command: str) -> Process:
        """Starts a command in the background, on pipes."""
        return self.background.enter_context(Process.on_pipes([*self.enter, *command]))

    def terminal(self, *command: str, rows: int = 24, columns: int = 80) -> Terminal:
        """Starts a command in the background, on a new controlling terminal."""
        argv = [*self.enter, "setsid", "--ctty", "env", "TERM=xterm", *command]
        return self.background.enter_context(Terminal.start(argv, self.leader, rows, columns))

    def write(self, path: str, content: str, mode: int = 0o644) -> str:
        # Not through /proc/PID/root, where an absolute symlink would lead to the host's files.
        script = 'mkdir -p "${1%/*}/" && cat >"$1" && chmod "$2" "$1"'
        self.run("sh", "-c", script, "sh", path, f"{mode:o}", stdin=content).ok()
        return path

    def read(self, path: str) -> str:
        return self.run("cat", path).ok()

    def exists(self, path: str) -> bool:
        return self.run("test", "-e", path).status == 0

    def unit(self, name: str, *lines: str) -> str:
        """Writes a unit or drop-in and returns its path. Line 1 is [Service], so lines[0] is line 2."""
        return self.write(f"{self.unit_directory}/{name}", "\n".join(["[Service]", *lines, ""]))

    def systemctl(self, *arguments: str) -> Result:
        return self.run("systemctl", self.scope, *arguments)

    def start(self, unit: str) -> None:
        self.systemctl("start", unit).ok()

    def show(self, unit: str, name: str) -> str:
        return self.systemctl("show", "--value", f"--property={name}", unit).ok().strip()

    def wait_until(self, script: str, timeout: float = TIMEOUT) -> None:
        """Polls, for the states that announce themselves with no event."""
        deadline = time.monotonic() + timeout
        while subprocess.run([*self.enter, "bash", "-c", script], capture_output=True, check=False).returncode:
            assert time.monotonic() < deadline, f"still false after {timeout} s: {script}"
            time.sleep(0.02)
