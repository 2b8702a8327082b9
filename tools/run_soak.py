# SPDX-License-Identifier: LGPL-2.1-or-later
"""Many runs in a row and at once, without a wrong status or a leftover. Started by tools/soak."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from harness.cache import SetupError
from harness.container import Container, boot
from harness.roots import NEWEST
from harness.shell import remains
from harness.soak import at_once, in_a_row, prepare
from harness.targets import TARGETS


def soak(box: Container, n_in_a_row: int, n_at_once: int) -> bool:
    prepare(box)
    before = remains(box)
    passed = True

    for title, run, count in (("in a row", in_a_row, n_in_a_row), ("at once", at_once, n_at_once)):
        started = time.monotonic()
        wrong = run(box, count)
        seconds = time.monotonic() - started
        left = sorted(remains(box) - before)

        for line in wrong + left:
            print(f"  {line}")
        print(f"{count} {title}: {len(wrong)} wrong, {len(left)} left behind ({seconds:.0f} s)", flush=True)
        passed = passed and not wrong and not left

    reports = box.sanitizer_reports()
    print(reports, end="")
    return passed and not reports


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/soak", add_help=False, allow_abbrev=False)
    parser.add_argument("--target", choices=TARGETS, default=str(NEWEST))
    parser.add_argument("--in-a-row", type=int, default=1000)
    parser.add_argument("--at-once", type=int, default=200)
    options = parser.parse_args()
    target = TARGETS[options.target]

    os.umask(0o022)
    try:
        with tempfile.TemporaryDirectory(prefix="sandbox-shell-") as tree:
            target.install(Path(tree))
            with boot(target.version, Path(tree), environment=target.environment) as box:
                return 0 if soak(box, options.in_a_row, options.at_once) else 1
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
