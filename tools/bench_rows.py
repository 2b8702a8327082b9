# SPDX-License-Identifier: LGPL-2.1-or-later
"""The measurements of tools/bench. It runs this inside a container, with: LABEL EFFORT ROW-OR-INPUT..."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

Command = Sequence[str]
Samples = list[float]

COLUMNS = ("Work", "Input", "Build", "Ours", "Peer", "Its figure", "Ours / peer", "Target", "Met")
UNITS = Path("/etc/systemd/system")
TRUE = "/bin/true"

HARDENED = [
    *("DynamicUser=yes", "User=bench", "StateDirectory=bench", "ProtectHome=yes", "PrivateDevices=yes"),
    *("PrivateNetwork=yes", "ProtectKernelTunables=yes", "ProtectKernelModules=yes", "ProtectKernelLogs=yes"),
    *("ProtectControlGroups=yes", "ProtectClock=yes", "ProtectHostname=yes", "RestrictNamespaces=yes"),
    *("RestrictRealtime=yes", "LockPersonality=yes", "MemoryDenyWriteExecute=yes", "CapabilityBoundingSet="),
    *("RestrictAddressFamilies=AF_UNIX", "SystemCallArchitectures=native", "SystemCallFilter=@system-service"),
]

THIRTY_SETTINGS = [
    *(line for line in HARDENED if not line.startswith(("DynamicUser", "User", "StateDirectory"))),
    *("ProtectSystem=strict", "PrivateTmp=yes", "NoNewPrivileges=yes", "RestrictSUIDSGID=yes", "UMask=0077"),
    *("ProtectProc=invisible", "ProcSubset=pid", "KeyringMode=private", "LimitNOFILE=256", "LimitFSIZE=1G"),
    *("InaccessiblePaths=/srv", "TemporaryFileSystem=/mnt", "PrivateMounts=yes"),
]

# For the bare client. The other settings above are booleans.
BUS_TYPES = {
    **dict.fromkeys(("User", "ProtectHome"), "s"),
    **dict.fromkeys(("StateDirectory", "SystemCallArchitectures", "Environment"), "as"),
    **dict.fromkeys(("RestrictAddressFamilies", "SystemCallFilter"), "(bas)"),
    **dict.fromkeys(("RestrictNamespaces", "CapabilityBoundingSet"), "t"),
}


@dataclass(frozen=True)
class Input:
    title: str
    settings: Sequence[str] = ()
    variables: Sequence[str] = ()  # Each in a drop-in of its own
    other_units: int = 0
    loaded: bool = False  # As a service is that is enabled, running or failed
    rounds: int = 30

    def properties(self) -> list[str]:
        """The peers get all variables in one property, which the manager takes much faster than many."""
        return [*self.settings, *([f"Environment={' '.join(self.variables)}"] if self.variables else [])]


VARIABLES = [f"V{n}={n}" for n in range(1000)]

INPUTS = {
    "one-line": Input("one-line unit"),
    "hardened": Input("hardened unit", HARDENED),
    "drop-ins": Input("1,000 drop-ins", variables=VARIABLES, rounds=10),
    "loaded": Input("1,000 drop-ins, loaded", variables=VARIABLES, loaded=True, rounds=10),
    "unit-files": Input("5,000 unit files", other_units=5000, rounds=10),
}


class WrongResultError(Exception):
    """The time of a command that did something else is worthless."""


def print_cells(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def figure(samples: Samples, unit: str) -> str:
    value = median(samples)
    return f"{value:.{0 if value >= 100 or unit == 'runs' else 1}f} {unit}"


@dataclass(frozen=True)
class Bench:
    label: str
    effort: float

    def in_turn(self, rounds: int, *contenders: Callable[[], float]) -> list[Samples]:
        """The order rotates, so that none always meets what another has left. The first round only warms up."""
        samples: list[Samples] = [[] for _ in contenders]
        for number in range(1 + max(1, round(rounds * self.effort))):
            for offset in range(len(contenders)):
                index = (number + offset) % len(contenders)
                samples[index].append(contenders[index]())
        return [column[1:] for column in samples]

    def compare(
        self, work: str, title: str, unit: str, ours: Samples, peer: str, theirs: Samples, target: float = 0
    ) -> None:
        """The target is the highest ratio, or for a rate the lowest. A floor has none."""
        ratio = median(a / b for a, b in zip(ours, theirs))
        sign, met = ("≥", ratio >= target) if unit == "MB/s" else ("≤", ratio <= target)
        cells = [work, title, self.label, figure(ours, unit), peer, figure(theirs, unit), f"{ratio:.2f}"]
        print_cells(*cells, f"{sign} {target}" if target else "", "" if not target else "yes" if met else "**no**")

    def limit(self, work: str, title: str, unit: str, ours: Samples, most: int) -> None:
        met = "yes" if median(ours) <= most else "**no**"
        print_cells(work, title, self.label, figure(ours, unit), "", "", "", f"≤ {most} {unit}", met)


def run(command: Command, *, fails: bool = False, says: str = "") -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if (done.returncode != 0) != fails or says not in done.stdout + done.stderr:
        output = (done.stdout + done.stderr)[-1000:]
        raise WrongResultError(f"{shlex.join(command):.200} ended with status {done.returncode}:\n{output}")
    return done.stdout


def stopwatch() -> Callable[[], float]:
    """Returns a function that tells the milliseconds since."""
    # The manager goes on cleaning up after the previous command has returned. It answers once it is done.
    run(["systemctl", "show", "--property=Version"])
    time.sleep(0.02)
    started = time.perf_counter()
    return lambda: (time.perf_counter() - started) * 1000


def timed(*commands: Command, fails: bool = False, says: str = "") -> Callable[[], float]:
    def measure() -> float:
        elapsed = stopwatch()
        for command in commands:
            run(command, fails=fails, says=says)
        return elapsed()

    return measure


def write_unit(name: str, *lines: str) -> Path:
    path = UNITS / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["[Socket]" if name.endswith(".socket") else "[Service]", *lines, ""]))
    return path


@contextlib.contextmanager
def installed(given: Input) -> Iterator[None]:
    """Provides good.service, and bad.service whose set-up fails."""
    paths = [write_unit(f"other-{n}.service", f"ExecStart={TRUE}") for n in range(given.other_units)]
    for name, extra in ("good.service", ""), ("bad.service", "ReadWritePaths=/missing"):
        paths.append(write_unit(name, *given.settings, extra, f"ExecStart={TRUE}"))
        paths += [write_unit(f"{name}.d/{n:04}.conf", f"Environment={v}") for n, v in enumerate(given.variables)]
    paths.append(UNITS / "keep.target")
    paths[-1].write_text("[Unit]\nWants=good.service bad.service\n" if given.loaded else "[Unit]\n")
    time.sleep(0.1)
    run(["systemctl", "daemon-reload"])
    run(["systemctl", "start", "keep.target"])
    try:
        yield
    finally:
        run(["systemctl", "stop", "keep.target"])
        run(["systemctl", "reset-failed"])
        for path in paths:
            path.unlink()
        run(["systemctl", "daemon-reload"])


def tool(*arguments: str) -> Command:
    return ["sandbox-shell", "-q", *arguments]


def by_hand(properties: Sequence[str], *arguments: str) -> Command:
    return ["systemd-run", "-q", "--wait", "--pipe", "--collect", *(f"-p{line}" for line in properties), *arguments]


def bare_client(properties: Sequence[str]) -> Command:
    pairs = (line.split("=", 1) for line in properties)
    return ["bench-client", *(word for key, value in pairs for word in (key, BUS_TYPES.get(key, "b"), value))]


def bare_twin(name: str = "good") -> Command:
    files = [UNITS / f"{name}.service", *sorted(UNITS.glob(f"{name}.service.d/*"))]
    return ["bench-client", "--twin", *map(str, files)]


def start(bench: Bench, given: Input) -> None:
    typed = by_hand(given.properties(), TRUE)
    ours, one, two, client, twin = bench.in_turn(
        given.rounds,
        timed(tool("good", TRUE)),
        timed(typed),
        timed(["systemctl", "cat", "good"], typed, typed),
        timed(bare_client(given.properties())),
        timed(bare_twin()),
    )
    compare = partial(bench.compare, "Start, run `true`, exit", given.title, "ms", ours)
    compare("`systemd-run --wait --pipe`", one, 1.0)
    compare("`systemctl cat`, a preflight and a run", two, 0.5)
    compare("floor: a bare client", client)
    compare("floor: a bare twin", twin)


def cost(bench: Bench, given: Input) -> None:
    def usage(command: Command, field: int) -> Callable[[], float]:
        def measure() -> float:
            stopwatch()
            return float(run(["bench-usage", *command]).split()[field])

        return measure

    commands = tool("good", TRUE), by_hand(given.properties(), TRUE), bare_client(given.properties()), bare_twin()
    for field, (work, unit) in enumerate([("Own CPU time", "ms"), ("Peak memory", "MB")]):
        rounds = given.rounds if unit == "ms" else 3
        ours, theirs, client, twin = bench.in_turn(rounds, *(usage(command, field) for command in commands))
        compare = partial(bench.compare, work, given.title, unit, ours)
        compare("`systemd-run`", theirs, 0.5)
        compare("floor: a bare client", client)
        compare("floor: a bare twin", twin)
    bench.limit(work, given.title, unit, ours, 10)


def failure(bench: Bench, given: Input) -> None:
    def run_and_look() -> float:
        name = f"failed-{time.monotonic_ns()}"
        elapsed = stopwatch()
        run(by_hand([*given.properties(), "ReadWritePaths=/missing"], f"--unit={name}", TRUE), fails=True)
        run(["journalctl", "-u", name])
        return elapsed()

    ours, theirs, floor = bench.in_turn(
        given.rounds,
        timed(tool("bad", TRUE), fails=True, says="/missing"),
        run_and_look,
        timed(bare_twin("bad"), fails=True),
    )
    compare = partial(bench.compare, "A failed set-up, explained", given.title, "ms", ours)
    compare("that run and `journalctl -u`", theirs, 0.5)
    compare("floor: a bare twin, unexplained", floor)


def print_plan(bench: Bench, given: Input) -> None:
    peer = timed(["systemctl", "cat", "good"], ["systemd-analyze", "verify", "good.service"])
    ours, theirs = bench.in_turn(given.rounds // 2, timed(tool("--print", "good"), says="ExecStart"), peer)
    bench.compare("`--print`", given.title, "ms", ours, "`systemctl cat` and `systemd-analyze verify`", theirs, 0.5)


def parallel(bench: Bench) -> None:
    def at_once(command: Command) -> float:
        elapsed = stopwatch()
        children = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(64)]
        statuses = {child.wait() for child in children}
        if statuses != {0}:
            raise WrongResultError(f"{command[0]} ended with the statuses {statuses}")
        return elapsed()

    commands = tool("good", TRUE), by_hand([], TRUE), bare_client([]), bare_twin()
    ours, theirs, client, twin = bench.in_turn(5, *(partial(at_once, command) for command in commands))
    compare = partial(bench.compare, "Start, run `true`, exit", "64 at once", "ms", ours)
    compare("`systemd-run --wait --pipe`", theirs, 1.0)
    compare("floor: a bare client", client)
    compare("floor: a bare twin", twin)


def pipe(bench: Bench) -> None:
    size = 10**9

    def rate(command: Command) -> float:
        script = f"head -c {size} /dev/zero | {shlex.join(command)} | wc -c"
        return size / 1000 / timed(["sh", "-c", script], says=str(size))()

    ours, theirs = bench.in_turn(5, partial(rate, tool("good", "cat")), partial(rate, ["cat"]))
    bench.compare("Through a pipe", "1 GB", "MB/s", ours, "`cat` alone", theirs, 0.95)


def terminal(bench: Bench) -> None:
    size, text = 10**8, Path("/srv/text")
    text.write_bytes((b"x" * 79 + b"\n") * (size // 80))

    def rate(*command: str) -> float:
        master, slave = os.openpty()
        elapsed = stopwatch()
        argv = ["setsid", "--ctty", *command, "/bin/cat", str(text)]
        with subprocess.Popen(argv, stdin=slave, stdout=slave, stderr=slave) as child:
            os.close(slave)
            # A terminal ends with an error, after which wc still prints the count.
            received = int(subprocess.run(["wc", "-c"], stdin=master, capture_output=True, check=False).stdout)
        os.close(master)
        if child.returncode != 0 or received < size:
            raise WrongResultError(f"{argv} ended with status {child.returncode} after {received} bytes")
        return size / 1000 / elapsed()

    relays: list[Command] = [tool("good"), ["systemd-run", "-q", "--pty", "--wait", "--collect"], ["bench-relay"], []]
    ours, theirs, relay, direct = bench.in_turn(5, *(partial(rate, *command) for command in relays))
    text.unlink()
    compare = partial(bench.compare, "Through the terminal", "100 MB", "MB/s", ours)
    compare("`systemd-run --pty`", theirs, 2.0)
    compare("floor: a bare relay", relay)
    compare("floor: no relay", direct)


def calls(bench: Bench) -> None:
    programs = {
        "40,000 reads and writes": ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=20000"],
        "`find` over /usr/": ["find", "/usr", "-size", "+1G"],
    }
    for title, program in programs.items():
        plain, *traced = bench.in_turn(
            5,
            timed(tool("good", *program)),
            timed(tool("--why", "--settle=1h", "good", *program)),
            timed(tool("good", "strace", "-f", "-o", "/dev/null", *program)),
            timed(tool("good", "bench-tracer", *program)),
        )
        ours, theirs, floor = ([slow / quick for slow, quick in zip(column, plain)] for column in traced)
        bench.compare("Slowdown under `--why`", title, "times", ours, "`strace -f`", theirs, 0.5)
        bench.compare("Slowdown under `--why`", title, "times", ours, "floor: a bare tracer", floor)


def search(bench: Bench) -> None:
    write_unit("thirty.service", *THIRTY_SETTINGS, f"ExecStart={TRUE}")
    cases = {
        "a refused write": ("ProtectSystem", "echo >/etc/bench"),
        "a hidden directory": ("ProtectHome", "test -e /home/tester"),
        "no refusal to go by": ("UMask", "test $(umask) != 0077"),
    }
    for title, (culprit, script) in cases.items():
        command = ["thirty", "sh", "-c", script]
        done = subprocess.run(tool("--bisect", "--json=short", *command), capture_output=True, text=True, check=False)
        answer = json.loads(done.stdout or "{}")
        if [line["key"] for line in answer.get("culprits", [])] != [culprit] or not answer["fix_verified"]:
            raise WrongResultError(f"--bisect did not prove {culprit}=:\n{done.stdout}{done.stderr}")

        # By hand it takes the run that fails, and one more without each line.
        drops: list[list[str]] = [[], *([f"--drop={line.partition('=')[0]}"] for line in THIRTY_SETTINGS)]
        statuses = [
            subprocess.run(tool(*drop, *command), capture_output=True, check=False).returncode for drop in drops
        ]
        if [drop for drop, status in zip(drops, statuses) if status == 0] != [[f"--drop={culprit}"]]:
            raise WrongResultError(f"Removing one line at a time did not find {culprit}=")

        peer = "each line removed in turn"
        bench.compare("`--bisect`, 30 settings", title, "runs", [answer["runs"]], peer, [len(statuses)], 0.2)


def diagnose(bench: Bench) -> None:
    write_unit("refused.service", *THIRTY_SETTINGS, "ExecStart=/bin/touch /etc/bench")
    for option, most in ("--why", 300), ("--bisect", 1000):
        (ours,) = bench.in_turn(10, timed(tool(option, "refused"), says="ProtectSystem"))
        bench.limit(f"`{option}`", "fails at once, 30 settings", "ms", ours, most)


def options(bench: Bench) -> None:
    write_unit("listener.socket", "ListenStream=/run/listener.sock")
    write_unit("listener.service", f"ExecStart={TRUE}")
    write_unit("live.service", "PrivateTmp=yes", "PrivateNetwork=yes", "Type=exec", "ExecStart=/bin/sleep infinity")
    run(["systemctl", "start", "live"])

    # The option, the rest of the command line, and what takes as long as the debugger itself.
    cases: list[tuple[Command, Command, Sequence[Command]]] = [
        (["--exec-start"], ["good", TRUE], []),
        (["--exec-start-pre"], ["good", TRUE], []),
        (["--sockets"], ["listener", TRUE], []),
        (["--join"], ["live", TRUE], []),
        (["--host-tools"], ["good", TRUE], []),
        (["--strace"], ["good", TRUE], [["strace", "-f", TRUE]]),
        (["--gdb", "-A-batch -ex continue"], ["good", TRUE], [["gdb", "-batch", "-ex", "run", TRUE]]),
    ]
    for option, rest, debugger in cases:
        ours, plain = bench.in_turn(10, timed(tool(*option, *rest)), timed(tool(*rest), *debugger))
        added = [a - b for a, b in zip(ours, plain)]
        bench.limit(f"Added by `{option[0]}`", "the debugger's own time aside" if debugger else "", "ms", added, 50)
    run(["systemctl", "stop", "live"])


ROWS_FOR_EACH_INPUT = {"start": start, "cost": cost, "failure": failure, "print": print_plan}
OTHER_ROWS = {row.__name__: row for row in (parallel, pipe, terminal, calls, search, diagnose, options)}
ROWS = [*ROWS_FOR_EACH_INPUT, *OTHER_ROWS]


def attempt(row: Callable[[], None]) -> bool:
    try:
        row()
    except WrongResultError as error:
        print(error, file=sys.stderr)
        return False
    return True


def main(label: str, effort: str, *chosen: str) -> int:
    bench = Bench(label, float(effort))
    results = []

    if rows := [row for name, row in ROWS_FOR_EACH_INPUT.items() if name in chosen]:
        for given in (given for name, given in INPUTS.items() if name in chosen):
            with installed(given):
                results += [attempt(partial(row, bench, given)) for row in rows]

    with installed(INPUTS["one-line"]):
        results += [attempt(partial(row, bench)) for name, row in OTHER_ROWS.items() if name in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
