# SPDX-License-Identifier: LGPL-2.1-or-later
"""A booted container. It has no network, and forgets what it wrote."""

import contextlib
import os
import re
import select
import socket
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import SetupError
from .process import TIMEOUT
from .roots import root_for
from .session import Session

KEEPER = Path(__file__).with_name("keep-container.sh")

# configure-root.sh makes these.
USER, UID = "tester", 1500
SANITIZER_LOGS = "/var/log/sanitizer"

PATH = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Container(Session):
    """Root's session in a container."""

    def as_user(self, *, manager: bool = True) -> Session:
        """The session of the unprivileged user "tester", whose manager is started unless that is declined."""
        if manager:
            self.start(f"user@{UID}.service")
        enter = (
            *self.enter,
            *("setpriv", f"--reuid={UID}", f"--regid={UID}", "--init-groups"),
            *("env", f"--chdir=/home/{USER}", f"HOME=/home/{USER}", f"USER={USER}"),
            f"XDG_RUNTIME_DIR=/run/user/{UID}",
        )
        return Session(
            self.version, enter, self.leader, "--user", f"/home/{USER}/.config/systemd/user", self.background
        )

    def wait_for_tool_to_end(self) -> None:
        """The tool's watcher process may outlive it for a moment. systemd's own fork helper renames it."""
        self.wait_until("! pgrep --runstates D,R,S,T,t --full '^(sandbox-shell|systemd-analyze|.sandbox-watch.)( |$)'")

    def traces(self) -> set[str]:
        """The units, unit files and runtime files that exist. Compare two of these to find what was left behind."""
        self.wait_for_tool_to_end()
        return set(
            self.ok(
                "find /run -maxdepth 1; find /run/systemd/{system,transient} /run/credentials -mindepth 1 || true;"
                "systemctl list-units --all --plain --no-legend --type=service --state=active,activating,failed |"
                "cut -d ' ' -f 1"
            ).splitlines()
        )

    def sanitizer_reports(self) -> str:
        self.wait_for_tool_to_end()
        return self.run("find", SANITIZER_LOGS, "-type", "f", "-exec", "cat", "{}", "+").ok()


def wait_for_boot(notifications: socket.socket, console: int) -> int:
    """Returns the PID of the container's systemd, once that has finished booting."""
    heard, printed = "", b""
    while "READY=1" not in heard or not (leader := re.search(r"X_NSPAWN_LEADER_PID=(\d+)", heard)):
        ready = select.select([notifications.fileno(), console], [], [], TIMEOUT)[0]
        if notifications.fileno() in ready:
            heard += notifications.recv(4096).decode() + "\n"
        elif ready and (chunk := os.read(console, 65536)):
            printed += chunk
        else:
            raise SetupError(f"The container did not boot:\n{printed.decode(errors='replace')}")
    return int(leader[1])


@contextlib.contextmanager
def boot(
    version: int, tree: Path | None = None, *, environment: Sequence[str] = (), nspawn_options: Sequence[str] = ()
) -> Iterator[Container]:
    """Boots that version of systemd, with an installed tree laid over its root."""
    layers = ":".join(str(layer) for layer in (tree, root_for(version)) if layer)

    with contextlib.ExitStack() as cleanup:
        notifications = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        notifications.bind("")

        # Leaving this context closes the keeper's input and waits for it. Its own session spares it our Ctrl-C.
        keeper = cleanup.enter_context(
            subprocess.Popen(
                ["unshare", "--mount", KEEPER, layers, *nspawn_options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={"PATH": PATH.partition("=")[2], "NOTIFY_SOCKET": "@" + notifications.getsockname()[1:].decode()},
                start_new_session=True,
                umask=0o022,
            )
        )
        assert keeper.stdout
        leader = wait_for_boot(notifications, keeper.stdout.fileno())
        notifications.close()

        variables = ("HOME=/root", "LANG=C.UTF-8", PATH, *environment)
        enter = ("nsenter", "--all", f"--target={leader}", "env", "--default-signal", "-i", *variables)
        background = cleanup.enter_context(contextlib.ExitStack())
        yield Container(version, enter, leader, "--system", "/etc/systemd/system", background)
