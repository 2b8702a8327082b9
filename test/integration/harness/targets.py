# SPDX-License-Identifier: LGPL-2.1-or-later
"""The combinations of a manager and a build on which every test runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .builds import install_portable, install_sanitized, install_verb
from .container import SANITIZER_LOGS
from .roots import NEWEST, SUITES


@dataclass(frozen=True)
class Target:
    version: int
    install: Callable[[Path], None]
    environment: tuple[str, ...] = ()


# Reports go to files, since a forked child may have no standard error and nobody sees its status.
SANITIZER_ENVIRONMENT = (
    f"ASAN_OPTIONS=log_path={SANITIZER_LOGS}/report:detect_stack_use_after_return=1:strict_string_checks=1",
    f"UBSAN_OPTIONS=log_path={SANITIZER_LOGS}/report:print_stacktrace=1:halt_on_error=1",
)

# Those that take longest to prepare come first.
TARGETS = {
    "verb": Target(NEWEST, install_verb),
    **{str(version): Target(version, install_portable) for version in SUITES},
    "asan": Target(NEWEST, install_sanitized, SANITIZER_ENVIRONMENT),
}
