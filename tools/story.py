# SPDX-License-Identifier: LGPL-2.1-or-later
"""A service that does not start, and how sandbox-shell shows why. Started by tools/try."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.builds import install_native
from harness.cache import SetupError
from harness.container import Container, boot
from harness.roots import NEWEST

UPLOADS = "/srv/demo-app/uploads"


def narrate(text: str) -> None:
    print(f"\n# {text}", file=sys.stderr)


def play(box: Container, *command: str, last: bool = False) -> int:
    """Shows a command and runs it. Only the last one gets our standard input and output."""
    print(f"$ {shlex.join(command)}", file=sys.stderr, flush=True)
    status = subprocess.call(
        [*box.enter, f"TERM={os.environ.get('TERM', 'dumb')}", *command],
        stdin=None if last else subprocess.DEVNULL,
        stdout=None if last else sys.stderr,
    )
    return status if status >= 0 else 128 - status


def tell(box: Container, command: list[str]) -> int:
    box.unit(
        "demo-app.service",
        "DynamicUser=yes",
        "StateDirectory=%N",
        "WorkingDirectory=%S/%N",
        f"ReadWritePaths={UPLOADS}",
        "Type=exec",
        "ExecStart=/bin/sleep infinity",
    )
    box.unit("demo-app.service.d/environment.conf", "Environment=APP_ENV=production")

    narrate(f"This is a throwaway container with systemd {box.version}. Its demo-app.service does not start.")
    play(box, "systemctl", "--no-pager", "cat", "demo-app")
    play(box, "systemctl", "start", "demo-app")

    narrate("sandbox-shell says which line is to blame.")
    play(box, "sandbox-shell", "demo-app")

    narrate("With the directory in place, and the service still down, we can look around as the service.")
    play(box, "mkdir", "-p", UPLOADS)
    look_around = f"id; pwd; touch /etc/x {UPLOADS}/x; ls -ld {UPLOADS}"
    play(box, "sandbox-shell", "--quiet", "demo-app", "--", "sh", "-c", look_around)

    narrate("So /etc is read-only, and the uploads belong to root. Your turn; the container is discarded afterwards.")
    # Ctrl-C is for the command from here on.
    signal.signal(signal.SIGINT, lambda *_: None)
    return play(box, "sandbox-shell", "demo-app", *(["--", *command] if command else []), last=True)


def main() -> int:
    os.umask(0o022)
    command = sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:]
    try:
        with tempfile.TemporaryDirectory(prefix="sandbox-shell-") as tree:
            print("Building sandbox-shell.", file=sys.stderr)
            install_native(Path(tree))
            with boot(NEWEST, Path(tree)) as box:
                return tell(box, command)
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
