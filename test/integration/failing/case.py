# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a failing service is made of."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from harness.session import Session

PROGRAM = "/usr/local/bin/app"

# What every case has besides its own lines, so that there are many innocent ones to blame.
FILTERS = (
    "NoNewPrivileges=yes",
    "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6",
    "RestrictNamespaces=yes",
    "RestrictRealtime=yes",
    "RestrictSUIDSGID=yes",
    "LockPersonality=yes",
    "MemoryDenyWriteExecute=yes",
    "SystemCallArchitectures=native",
    "SystemCallFilter=@system-service",
    "UMask=0027",
)
HARDENING = (
    "User=www-data",
    "ProtectSystem=strict",
    "ProtectHome=yes",
    "PrivateTmp=yes",
    "PrivateDevices=yes",
    "ProtectHostname=yes",
    "ProtectKernelTunables=yes",
    "ProtectKernelModules=yes",
    "ProtectKernelLogs=yes",
    "ProtectControlGroups=yes",
    "ProtectProc=invisible",
    "CapabilityBoundingSet=",
    *FILTERS,
)


def key(line: str) -> str:
    return line.partition("=")[0]


def sh(script: str) -> str:
    return "#!/bin/sh\nset -e\n" + textwrap.dedent(script) + "\n"


def python(script: str) -> str:
    return "#!/usr/bin/python3\nimport os, sys\n" + textwrap.dedent(script) + "\n"


# An older manager loads no credential for ExecStartPre= or a second ExecStart=, so the tool cannot attach to those.
WATCHES_PREPARATION = 252


@dataclass(frozen=True)
class Case:
    name: str
    program: str = sh("true")
    lines: tuple[str, ...] = ()  # Each replaces the hardening of its key. A bare key only removes that.
    setup: str = ""
    culprits: tuple[str, ...] = ()  # Keys, or whole lines where a key has several. Empty if the unit is innocent.
    names: str = ""  # What the evidence must name.
    fix: str | None = None  # A pattern for a narrow fix, or None if no drop-in can help.
    stage: str = "run"
    unclear: str = ""  # Why a single run may not be able to tell.
    daemon: str = ""  # A packaged service, for which the lines are a drop-in.
    once: bool = False  # After one good run, it no longer needs what it was refused.
    user: bool = False
    since: int = 0

    @property
    def unit(self) -> str:
        return f"{self.daemon or 'app'}.service"

    def install(self, box: Session, session: Session) -> None:
        if self.daemon:
            session.unit(f"{self.unit}.d/local.conf", "Restart=no", *self.lines)
        else:
            defaults = ("Type=oneshot", f"ExecStart={PROGRAM}", *(FILTERS if self.user else HARDENING))
            own = {key(line) for line in self.lines}
            box.write(PROGRAM, self.program, 0o755)
            session.unit(
                self.unit,
                *(line for line in defaults if key(line) not in own),
                *(line for line in self.lines if "=" in line),
            )
        if self.setup:
            box.ok(self.setup)


DATA = "install -d -o www-data -g www-data /srv/data /srv/spool"
REDIS = "systemctl start redis-server"
DYNAMIC = (
    "User",
    "ProtectSystem",
    "ProtectHome",
    "PrivateTmp",
    "NoNewPrivileges",
    "RestrictSUIDSGID",
    "DynamicUser=yes",
)

# Refusals that a program does without.
SHRUGS = """
cat /home/tester/.apprc 2>/dev/null || true
touch /var/lib/app.stamp 2>/dev/null || true
unshare --user true 2>/dev/null || true
"""
