# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks the module's includes against the table of files in docs/architecture.md. Started by tools/lint."""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

TABLE = Path("docs/architecture.md")
MODULE = Path("src/analyze-sandbox")


def read_rows() -> list[list[str]]:
    section = TABLE.read_text().partition("## The module")[2].partition("\n## ")[0]
    return [re.findall(r"`(.+?)`", line.split("|")[2]) for line in section.splitlines() if line.startswith("|")]


def find_faults(rows: list[list[str]]) -> Iterator[str]:
    def row_of(name: str) -> int:
        return next((n for n, row in enumerate(rows) if any(fnmatch(name, pattern) for pattern in row)), -1)

    for pattern in (pattern for row in rows for pattern in row):
        if not any(MODULE.glob(f"sandbox-{pattern}.[ch]")):
            yield f"{TABLE}: there is no file for {pattern}"

    for path in sorted(MODULE.glob("*.[ch]")):
        own = row_of(path.stem.removeprefix("sandbox-"))
        if own < 0:
            yield f"{path}: {TABLE} does not list it"
            continue

        for name in re.findall(r'^#include "sandbox-(.+)\.h"', path.read_text(), re.MULTILINE):
            if row_of(name) > own:
                yield f"{path}: sandbox-{name}.h belongs to a later row of {TABLE}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(read_rows())) or 0)
