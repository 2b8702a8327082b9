# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the Check suites and the integration tests, and adds up their results. Started by tools/test."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from harness.cache import BUILDS, PROJECT, SetupError, locked, run_step
from harness.targets import TARGETS

Tally = Counter[str]


def describe(tally: Tally) -> str:
    skipped = f", {tally['skipped']} skipped" if tally["skipped"] else ""
    return f"{tally['passed']} passed, {tally['failed']} failed{skipped}"


def count_meson_test(result: str, output: str) -> Tally:
    """A Check program counts with each of its cases, any other program as one test."""
    if result == "SKIP":
        return Tally(skipped=1)
    summaries = re.findall(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", output)
    cases = sum(int(checks) for checks, _, _ in summaries) or 1
    failed = sum(int(failures) + int(errors) for _, failures, errors in summaries)
    if result not in ("OK", "EXPECTEDFAIL"):
        failed = max(failed, 1)
    return Tally(passed=cases - failed, failed=failed)


def run_unit_tests() -> Tally:
    build = BUILDS / "unit"
    log = build / "meson-logs/testlog.json"
    tally = Tally()

    with locked(build):
        try:
            if not (build / "build.ninja").exists():
                run_step("meson", "setup", build, PROJECT)
            run_step("meson", "compile", "-C", build)
        except SetupError as error:
            print(error)
            return Tally(failed=1)

        log.unlink(missing_ok=True)
        done = subprocess.run(["meson", "test", "-C", build], capture_output=True, text=True, check=False)
        for line in log.read_text().splitlines() if log.exists() else []:
            test = json.loads(line)
            tally.update(count_meson_test(test["result"], test.get("stdout", "")))
            if test["result"] != "OK":
                print(f"{test['name']}: {test['result']}\n{test.get('stdout', '')}{test.get('stderr', '')}")

    if not tally["failed"] and (done.returncode != 0 or not tally["passed"]):
        print(f"meson ran no unit tests:\n{done.stdout}{done.stderr}")
        tally["failed"] += 1
    return tally


def count_pytest_report(report: Path) -> Tally:
    tally = Tally()
    for case in ElementTree.parse(report).iterfind(".//testcase[@name]"):
        outcomes = {child.tag for child in case}
        tally["failed" if outcomes & {"failure", "error"} else "skipped" if "skipped" in outcomes else "passed"] += 1
    return tally


def run_target(name: str, pytest_arguments: list[str], live: bool) -> Tally:
    """The output of targets that run side by side is held back, and shown only if there is something to read."""
    with tempfile.TemporaryDirectory() as directory:
        report = Path(directory, "report.xml")
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", f"--target={name}", f"--junit-xml={report}", *pytest_arguments],
            cwd=PROJECT / "test/integration",
            stdin=subprocess.DEVNULL,
            stdout=None if live else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        tally = count_pytest_report(report) if report.exists() else Tally()

    nothing_selected = 5
    if done.returncode not in (0, nothing_selected):
        tally["failed"] = max(tally["failed"], 1)
    if not live and (tally["failed"] or tally["skipped"]):
        print(f"\n===== Target {name} =====\n{done.stdout}", flush=True)
    return tally


def run_job(name: str, pytest_arguments: list[str], live: bool) -> Tally:
    started = time.monotonic()
    tally = run_unit_tests() if name == "unit" else run_target(name, pytest_arguments, live)
    print(f"{name}: {describe(tally)} ({time.monotonic() - started:.0f} s)", flush=True)
    return tally


def main() -> int:
    everything = [*TARGETS, "unit"]
    parser = argparse.ArgumentParser(prog="tools/test", add_help=False, allow_abbrev=False)
    parser.add_argument("--target", action="append", choices=everything)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)) + 1)
    options, pytest_arguments = parser.parse_known_args()
    names = list(dict.fromkeys(options.target or (TARGETS if pytest_arguments else everything)))
    pytest_arguments = [argument.removeprefix("test/integration/") for argument in pytest_arguments]
    spread = [] if options.all or options.target or pytest_arguments else ["--spread"]

    print(f"Testing {', '.join(names)}. The first run builds Debian roots, which takes some minutes.", flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = {name: pool.submit(run_job, name, pytest_arguments + spread, len(names) == 1) for name in names}
        try:
            tallies = {name: job.result() for name, job in jobs.items()}
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            return 130

    total = sum(tallies.values(), Tally())
    # A selection may leave one target without tests, but not all of them.
    idle = [name for name, tally in tallies.items() if not tally["passed"] + tally["failed"]]
    if idle and (not pytest_arguments or idle == names):
        print(f"No test ran on {', '.join(idle)}, which counts as a failure.")
        total["failed"] += 1

    print(describe(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
