# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compares a service's main process with a command in its sandbox. What differs by nature is all in here."""

import hashlib
import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from .container import Container
from .session import Session

# A static program, which also runs in a bare root.
BUSYBOX = "/bin/busybox"
IDLE = ("Type=exec", f"ExecStart={BUSYBOX} sleep 1000")

TWIN = re.compile(r"sandbox_[0-9a-f]{16}")

# These name the invocation, the process or its streams.
VARIABLES_OF_ITS_OWN = ("INVOCATION_ID", "SYSTEMD_EXEC_PID", "JOURNAL_STREAM")

# Settings that leave no mark on the process, or none without cgroup controllers, are read from the manager.
PROPERTIES = re.compile(
    "(Startup|Default)?(Allowed|BPF|BindNet|BlockIO|Coredump|CPU|Delegate|Device|Disable|IO|IP|Keyring|Log[ENR]|Managed"
    "|Memory|NUMA|OOMRules|Private|Protect|Restrict|SecureBits|SocketBind|Syslog|Tasks|.*Policy|.*Label|.*Context|AppArmor).*"
)
NOT_SETTINGS = re.compile(".*(Current|Peak|Available|UsageNSec|(Read|Write|gress)(Bytes|Operations|Packets))|OOMPolicy")

Facts = dict[str, Any]


def visible_mount(mounts: list[Facts], path: PurePosixPath) -> Facts:
    """Walks down as the kernel does, so that a covered mount does not count."""
    ids = {mount["id"] for mount in mounts}
    current = next(mount for mount in mounts if mount["parent"] not in ids and mount["point"] == "/")
    for step in [*reversed(path.parents), path]:
        while above := [m for m in mounts if m["parent"] == current["id"] and m["point"] == str(step)]:
            current = above[-1]
    return current


def view(mounts: list[Facts], points: set[str], with_propagation: bool) -> Facts:
    """What is seen at each point, so that a directory that is bound onto itself is no difference."""
    seen = {}
    for point in map(PurePosixPath, points):
        mount = visible_mount(mounts, point)
        source = str(mount["root"] / point.relative_to(mount["point"]))
        source = re.sub(r"(systemd-private|namespace|/propagate)[-/].*?(/tmp)?$", r"\1", source)
        # The runtime directory of a stopped service is a scratch one.
        source = re.sub(f"^/{TWIN.pattern}/", "/", source)
        seen[str(point)] = [source, mount["options"], mount["propagation"] if with_propagation else None]
    return seen


def flatten(facts: Facts) -> Facts:
    flat = {}
    for topic, value in facts.items():
        flat.update({f"{topic} {key}": value[key] for key in value} if isinstance(value, dict) else {topic: value})
    return flat


def differences(service: Facts, twin: Facts) -> dict[str, tuple[Any, Any]]:
    """Each fact that differs, with the service's value and the twin's."""
    # These two reach the twin through a bind mount, which takes a mount namespace.
    bound = {"RUNTIME_DIRECTORY", "CREDENTIALS_DIRECTORY"} & service["environment"].keys()
    forced = bool(bound) and twin["own namespace"]["mnt"] and not service["own namespace"]["mnt"]

    points = {mount["point"] for mount in service["mounts"] + twin["mounts"] if not TWIN.search(mount["point"])}
    if forced:
        points = {point for point in points if not point.startswith(("/run/systemd/incoming", "/run/credentials"))}

    def comparable(facts: Facts) -> Facts:
        flat = flatten({**facts, "mounts": view(facts["mounts"], points, with_propagation=not forced)})
        if forced:
            del flat["own namespace mnt"]
        for name in VARIABLES_OF_ITS_OWN:
            flat.pop(f"environment {name}", None)
        for name in flat:
            if name == "cgroup" or name.endswith("_PRESSURE_WATCH"):
                flat[name] = re.sub(r"/(?!user@)[^/]+\.service", "/UNIT", flat[name])
        flat["seccomp"] = [hashlib.sha256(program.encode()).hexdigest() for program in flat["seccomp"]]
        return {name: value for name, value in flat.items() if not re.match(r"mounts .*\.pressure$", name)}

    ours, theirs = comparable(service), comparable(twin)
    return {
        key: (ours.get(key), theirs.get(key)) for key in sorted({*ours, *theirs}) if ours.get(key) != theirs.get(key)
    }


class Observer:
    """Starts services and twins in a session, one at a time, and reads them as the container's root."""

    def __init__(self, box: Container, session: Session) -> None:
        self.session = session
        self.unstartable: list[str] = []
        self.probe = box.spawn("python3", "-c", Path(__file__).with_name("probe.py").read_text())

    def look_at(self, unit: str) -> Facts:
        self.probe.send(f"{unit}\n")
        facts: Facts = json.loads(self.probe.expect(r"(?m)^(\{.*)\n")[1])
        assert len(facts["seccomp"]) == int(facts["status"]["Seccomp_filters"]), "the filters could not be read"

        name = re.findall(r"[^/]+\.service", facts["cgroup"])[-1]
        facts["property"] = {}
        for line in sorted(self.session.systemctl("show", "--", name).ok().splitlines()):
            key, _, value = line.partition("=")
            if PROPERTIES.fullmatch(key) and not NOT_SETTINGS.fullmatch(key):
                # Many are sets, which the manager lists in any order.
                facts["property"].setdefault(key, []).extend(sorted(value.split()))
        return facts

    def twin(self, unit: str, *options: str) -> Facts:
        tool = self.session.spawn("sandbox-shell", self.session.scope, *options, "--", unit, BUSYBOX, "cat")
        tool.send("are you there\n")
        tool.expect("are you there\n")
        facts = self.look_at("sandbox_")
        tool.close_input()
        assert tool.wait() == 0, tool.output
        return facts

    def compare(self, unit: str, *options: str, also_stopped: bool = True) -> dict[str, tuple[Any, Any]]:
        """Compares a twin beside the running service, and one after that has stopped."""
        started = self.session.systemctl("start", "--", unit)
        if started.status != 0:
            # Then the twin must fail alike. A unit that does not load has no status, and is our error 1.
            self.unstartable.append(unit)
            expected = int(self.session.show(unit, "ExecMainStatus")) or 1
            result = self.session.sandbox(*options, "--", unit, BUSYBOX, "true")
            return {} if result.status == expected else {"failure": (expected, result)}

        service = self.look_at(unit)
        found = differences(service, self.twin(unit, *options))
        self.session.systemctl("stop", "--", unit).ok()

        if also_stopped:
            later = differences(service, self.twin(unit, *options))
            found.update({f"{key} (stopped)": pair for key, pair in later.items() if key not in found})
        return found
