# SPDX-License-Identifier: LGPL-2.1-or-later
"""Many runs in one container. The functions return a line for each run that went wrong."""

import shlex

from .container import Container

UNITS = {
    "plain": ["User=nobody"],
    "stopped": ["DynamicUser=yes", "RuntimeDirectory=stopped/deep", "StateDirectory=stopped", "SetCredential=a:b"],
    "running": ["User=tester", "RuntimeDirectory=running", "PrivateTmp=yes", "SystemCallFilter=@system-service"],
}


def prepare(box: Container) -> None:
    for name, lines in UNITS.items():
        box.unit(f"{name}.service", *lines, "Type=exec", "ExecStart=/bin/sleep infinity")
    box.start("running")


def case(number: int) -> tuple[list[str], int, str]:
    """The arguments of a run, and the status and output that it must have."""
    unit = list(UNITS)[number % len(UNITS)]
    use = 'touch "${RUNTIME_DIRECTORY:-/tmp}/x" && echo ' + str(number)

    if number % 8 == 5:
        return ["-p", "WorkingDirectory=/missing", unit, "true"], 200, ""
    if number % 8 == 6:
        return [unit, "sh", "-c", f"{use}; kill -KILL $$"], 137, str(number)
    return [unit, "sh", "-c", f"{use}; exit {number % 256}"], number % 256, str(number)


def run_cases(box: Container, count: int, separator: str) -> list[str]:
    lines = ["cd $(mktemp -d)"]
    for number in range(count):
        command = shlex.join(["sandbox-shell", "--quiet", *case(number)[0]])
        lines.append(f"{{ out=$({command} 2>{number} </dev/null); echo {number} $? $out; }} {separator}")
    lines.append("wait; pwd")

    *answers, directory = box.run("bash", stdin="\n".join(lines), timeout=60 + 2 * count).ok().splitlines()
    assert len(answers) == count

    wrong = []
    for answer in answers:
        number = int(answer.split()[0])
        _, status, output = case(number)
        errors = box.read(f"{directory}/{number}") if answer != f"{number} {status} {output}".strip() else None
        if errors is not None:
            wrong.append(f"run, status and output are {answer!r}, expected {status} and {output!r}: {errors}")
    if box.show("running", "ActiveState") != "active" or not box.exists("/run/running"):
        wrong.append("the running service was disturbed")
    return wrong


def in_a_row(box: Container, count: int) -> list[str]:
    return run_cases(box, count, ";")


def at_once(box: Container, count: int) -> list[str]:
    return run_cases(box, count, "&")
