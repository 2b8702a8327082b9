# SPDX-License-Identifier: LGPL-2.1-or-later
"""Where roots and builds are kept between runs. tools/common.sh names the same places."""

import contextlib
import fcntl
import hashlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("SANDBOX_SHELL_CACHE", "/var/cache/sandbox-shell"))


class SetupError(Exception):
    """A root, a build or a container could not be made."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


BUILDS = CACHE / "builds" / digest(str(PROJECT))


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other test runs from making the same cached object at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run_step(*command: str | Path) -> None:
    """Runs a step of the set-up, whose output matters only if it fails."""
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode != 0:
        output = done.stdout.decode(errors="replace")[-8000:]
        raise SetupError(f"{' '.join(map(str, command))} failed:\n{output}")
