# SPDX-License-Identifier: LGPL-2.1-or-later
"""A sandbox that stays open while a test acts around it, and a check for what runs leave behind."""

import contextlib
from collections.abc import Iterator

from .container import Container
from .session import Session


class Shell:
    """sh in a sandbox, on pipes."""

    def __init__(self, session: Session, *arguments: str) -> None:
        self.tool = session.spawn("sandbox-shell", session.scope, *arguments, "sh")
        self.twin = self.ask("grep -m 1 -o 'sandbox_[0-9a-f]*.service' /proc/self/cgroup")

    def ask(self, command: str) -> str:
        """Returns its output and errors, without the last line break."""
        self.tool.send(f'echo "<<$({{ {command}; }} 2>&1)>>"\n')
        return self.tool.expect(r"(?s)<<(.*?)>>\n")[1]

    def exit(self, status: int = 0) -> int:
        self.tool.send(f"exit {status}\n")
        return self.tool.wait()


def remains(box: Container) -> set[str]:
    """Whatever bears our name, wherever it is, and the traces that would not."""
    traces = box.traces()
    named = box.ok(
        "{ find /run /tmp /var/tmp /var/lib/private /sys/fs/cgroup -name '*sandbox[-_]*' 2>/dev/null;"
        "cat /proc/1/mountinfo /proc/[0-9]*/cgroup 2>/dev/null; systemctl list-units --all --plain --type=service; } |"
        "grep -E 'sandbox_|sandbox-shell$' || true"
    )
    # The manager makes these once, for all services.
    shared = {"/run/credentials", "/run/private", "/run/mount"}
    return (traces - shared) | set(named.splitlines())


@contextlib.contextmanager
def leaves_nothing(box: Container) -> Iterator[None]:
    before = remains(box)
    yield
    left = remains(box) - before
    assert not left, f"left behind: {sorted(left)}"
