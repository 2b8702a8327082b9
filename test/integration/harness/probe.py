# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads a process from outside. Runs in the container, so it must do with Python 3.9.

For each line of input, the start of a unit's name, prints one line of JSON about that unit's busybox process.
"""

import contextlib
import ctypes
import json
import os
import re
import stat
import sys
import time
from pathlib import Path
from typing import Any

PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT, PTRACE_SECCOMP_GET_FILTER = 17, 0x4206, 0x4207, 0x420C
SYS_IOPRIO_GET = {"x86_64": 252, "aarch64": 31}
BPF_INSTRUCTION_SIZE, BPF_MAXINSNS = 8, 4096

STATUS = re.compile("Umask|[UG]id|Groups|Cap...|NoNewPrivs|Seccomp.*|Sig(Blk|Ign)|THP_enabled|.*_allowed_list|Spec.*")
PLAIN_FILES = ("limits", "oom_score_adj", "coredump_filter", "timerslack_ns", "personality", "uid_map", "gid_map")
CGROUP_LIMITS = re.compile(r".*\.(max|min|low|high|weight|cpus|mems|latency|group|writeback|controllers)")

LIBC = ctypes.CDLL(None, use_errno=True)
LIBC.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]


def read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def cgroup_of(process: Path) -> str:
    return read(process / "cgroup").partition("0::")[2].strip()


def find_process(unit: str) -> Path:
    """Waits for it to sleep, which it does only once it is set up."""
    while True:
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if "(busybox) S" in read(process / "stat") and f"/{unit}" in cgroup_of(process):
                    return process
        time.sleep(0.005)


def seccomp_programs(pid: int) -> list[str]:
    programs: list[str] = []
    buffer = ctypes.create_string_buffer(BPF_INSTRUCTION_SIZE * BPF_MAXINSNS)

    if LIBC.ptrace(PTRACE_SEIZE, pid, None, None) < 0 or LIBC.ptrace(PTRACE_INTERRUPT, pid, None, None) < 0:
        raise OSError(ctypes.get_errno(), "ptrace")
    os.waitpid(pid, 0)
    while (length := LIBC.ptrace(PTRACE_SECCOMP_GET_FILTER, pid, len(programs), buffer)) > 0:
        programs.append(buffer.raw[: length * BPF_INSTRUCTION_SIZE].hex())
    LIBC.ptrace(PTRACE_DETACH, pid, None, None)
    return programs


def mounts(process: Path) -> list[dict[str, Any]]:
    def unescape(text: str) -> str:
        return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), text)

    found = []
    for line in read(process / "mountinfo").splitlines():
        left, right = (half.split(" ") for half in line.split(" - "))
        found.append(
            {
                "id": left[0],
                "parent": left[1],
                "root": unescape(left[3]),
                "point": unescape(left[4]),
                "options": f"{right[0]} {left[5]} {right[2]}",
                "propagation": [field.partition(":")[0] for field in left[6:]],
            }
        )
    return found


def ownership(path: Path) -> str:
    try:
        status = path.stat()
    except OSError as error:
        return type(error).__name__
    return f"{stat.filemode(status.st_mode)} {status.st_uid}:{status.st_gid}"


def describe(process: Path) -> dict[str, Any]:
    pid = int(process.name)
    root = process / "root"
    status = dict(line.split(":", 1) for line in read(process / "status").splitlines())
    environment = dict(entry.split("=", 1) for entry in read(process / "environ").split("\0") if entry)
    cgroup = Path("/sys/fs/cgroup" + cgroup_of(process))
    credentials = environment.get("CREDENTIALS_DIRECTORY")
    directories = [path for name in environment if name.endswith("_DIRECTORY") for path in environment[name].split(":")]
    call = SYS_IOPRIO_GET.get(os.uname().machine)

    return {
        "status": {name: value.strip() for name, value in status.items() if STATUS.fullmatch(name)},
        "file": {name: read(process / name) for name in PLAIN_FILES},
        "environment": environment,
        "link": {name: os.readlink(process / name) for name in ("cwd", "root")},
        "descriptors": sorted(os.listdir(process / "fd")),
        "own namespace": {
            link.name: os.readlink(link) != os.readlink(f"/proc/1/ns/{link.name}") for link in process.glob("ns/*")
        },
        "scheduling": {
            "nice": os.getpriority(os.PRIO_PROCESS, pid),
            "policy": os.sched_getscheduler(pid),
            "priority": os.sched_getparam(pid).sched_priority,
            "io": call and LIBC.syscall(call, 1, pid),
        },
        "cgroup": cgroup_of(process),
        "cgroup limit": {path.name: read(path) for path in cgroup.iterdir() if CGROUP_LIMITS.fullmatch(path.name)},
        "cgroup owner": ownership(cgroup),
        "directory": {path: ownership(root / path.lstrip("/")) for path in directories},
        "credential": {
            path.name: [ownership(path), read(path)]
            for path in (root.glob(f"{credentials[1:]}/*") if credentials else [])
        },
        "mounts": mounts(process),
        "seccomp": seccomp_programs(pid),
    }


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(describe(find_process(request.strip()))), flush=True)
