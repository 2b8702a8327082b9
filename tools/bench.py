# SPDX-License-Identifier: LGPL-2.1-or-later
"""Boots a container for each target, and runs bench_rows.py in it. Started by tools/bench."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_rows import COLUMNS, INPUTS, ROWS, print_cells

from harness.cache import PROJECT, SetupError
from harness.container import boot
from harness.roots import NEWEST, OLDEST
from harness.targets import TARGETS

TOOLS = f"--bind-ro={PROJECT}/tools:/tools"


def build_programs(directory: Path) -> None:
    """Builds in the oldest root, so that they run in all of them."""
    with boot(OLDEST, nspawn_options=[TOOLS, f"--bind={directory}:/out"]) as box:
        for name, libraries in {"client": "-lsystemd", "relay": "-lutil", "tracer": "", "usage": ""}.items():
            box.ok(f"cc -O2 -o /out/bench-{name} /tools/bench-{name}.c {libraries}")


def measure(name: str, tree: Path, programs: Path, arguments: list[str]) -> bool:
    label = "verb" if name == "verb" else f"shim, {name}"
    with boot(TARGETS[name].version, tree, nspawn_options=[TOOLS, f"--bind-ro={programs}:/usr/local/bin"]) as box:
        command = [*box.enter, "python3", "-B", "/tools/bench_rows.py", label, *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench", add_help=False)
    parser.add_argument("--target", action="append", choices=[name for name in TARGETS if name != "asan"])
    parser.add_argument("--tree", type=Path)
    parser.add_argument("--input", action="append", choices=INPUTS)
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("rows", nargs="*")
    options = parser.parse_intermixed_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row called {min(unknown)}; choose from {', '.join(ROWS)}")
    if options.tree and not options.tree.is_dir():
        parser.error(f"{options.tree} is no directory")

    names = options.target or [str(NEWEST), *([] if options.tree else ["verb"])]
    arguments = [str(options.effort), *(options.rows or ROWS), *(options.input or INPUTS)]

    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="sandbox-shell-") as directory:
        programs = Path(directory, "programs")
        programs.mkdir()
        build_programs(programs)

        trees = {name: options.tree.resolve() if options.tree else Path(directory, name) for name in names}
        if not options.tree:
            for name, tree in trees.items():
                tree.mkdir()
                TARGETS[name].install(tree)

        print_cells(*COLUMNS)
        print_cells(*["---"] * len(COLUMNS))
        results = [measure(name, tree, programs, arguments) for name, tree in trees.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SetupError as error:
        sys.exit(str(error))
