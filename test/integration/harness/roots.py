# SPDX-License-Identifier: LGPL-2.1-or-later
"""Debian root file systems, one for each version of systemd."""

import shutil
import sys
from pathlib import Path

from .cache import CACHE, digest, locked, run_step

SUITES = {247: "bullseye", 252: "bookworm", 257: "trixie", 262: "forky"}
OLDEST, NEWEST = min(SUITES), max(SUITES)

SYSTEM = "systemd systemd-sysv dbus dbus-user-session libpam-systemd libnss-systemd libseccomp2"
TOOLS = "acl busybox-static gdb passwd procps python3 strace util-linux"
DAEMONS = "nginx-light redis-server uuid-runtime"
COMPILER = "gcc libc6-dev meson ninja-build pkg-config libsystemd-dev libmount-dev libseccomp-dev"

CONFIGURE = Path(__file__).with_name("configure-root.sh")


def root_for(version: int) -> Path:
    """Returns the cached root, which is built on first use and again when its recipe changes."""
    packages = " ".join([SYSTEM, TOOLS, DAEMONS, *([COMPILER] if version == OLDEST else [])])
    root = CACHE / "roots" / f"{version}-{digest(packages + CONFIGURE.read_text())}"

    with locked(root):
        if not root.exists():
            print(f"Building a Debian root with systemd {version} in {root}", file=sys.stderr)
            unfinished = root.with_suffix(".new")
            shutil.rmtree(unfinished, ignore_errors=True)
            bootstrap(SUITES[version], packages, unfinished)
            shutil.copy(CONFIGURE, unfinished / "root")
            run_step("chroot", unfinished, "sh", f"/root/{CONFIGURE.name}", str(version))
            unfinished.rename(root)
    return root


def bootstrap(suite: str, packages: str, directory: Path) -> None:
    run_step(
        # In a mount namespace, an interrupted run leaves no /dev or /proc mounted for us to delete later.
        *("unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=essential"),
        f"--include={packages.replace(' ', ',')}",
        # A package cache may serve an index after its expiry date.
        '--aptopt=Acquire::Check-Valid-Until "false"',
        "--dpkgopt=force-unsafe-io",
        *(f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "info", "locale")),
        suite,
        directory,
    )
