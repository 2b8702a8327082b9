# SPDX-License-Identifier: LGPL-2.1-or-later
"""Gives each test a container of its own. One pytest process serves one target."""

import os
import tempfile
import zlib
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.cache import SetupError
from harness.container import boot
from harness.roots import root_for
from harness.targets import TARGETS

# The main job, whose every part depends on the manager's version or on the front end.
ON_EVERY_TARGET = {"test_basics.py", "test_failures.py", "test_launch.py", "test_terminal.py", "test_user_units.py"}


def pytest_addoption(parser):
    parser.addoption("--spread", action="store_true", help="leave each of the other tests to one of its targets")
    parser.addoption("--target", choices=TARGETS, default="262", help="the manager and build to test")
    parser.addoption("--tree", type=Path, help="test this installed tree instead of building one")


def pytest_collection_modifyitems(config, items):
    """A test that is not meant for this target is left out, so that a skip always means a gap."""
    name = config.getoption("target")

    def fits(item, target):
        return (
            all(target in mark.args for mark in item.iter_markers("targets"))
            and all(TARGETS[target].version >= mark.args[0] for mark in item.iter_markers("since"))
            and all(TARGETS[target].version < mark.args[0] for mark in item.iter_markers("before"))
        )

    def applies(item):
        targets = [target for target in TARGETS if fits(item, target)]
        if targets and config.getoption("spread") and item.path.name not in ON_EVERY_TARGET:
            return name == targets[zlib.crc32(item.nodeid.encode()) % len(targets)]
        return name in targets

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


@pytest.fixture(scope="session")
def target(pytestconfig):
    return TARGETS[pytestconfig.getoption("target")]


@pytest.fixture(scope="session")
def tree(pytestconfig, target):
    """The installed build."""
    os.umask(0o022)
    given = pytestconfig.getoption("tree")
    with tempfile.TemporaryDirectory(prefix="sandbox-shell-") as directory:
        try:
            root_for(target.version)
            if not given:
                target.install(Path(directory))
        except SetupError as error:
            pytest.exit(str(error), returncode=pytest.ExitCode.INTERNAL_ERROR)
        yield given.resolve() if given else Path(directory)


@pytest.fixture
def box(target, tree):
    """Root's session in a freshly booted container."""
    with boot(target.version, tree, environment=target.environment) as container:
        yield container


@pytest.fixture
def user(box):
    """An unprivileged user's session in the same container, with a running user manager."""
    return box.as_user()


@pytest.hookimpl(hookwrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Fails the test itself, not its teardown, if a sanitizer has reported."""
    test = pyfuncitem.obj
    box = pyfuncitem.funcargs.get("box")

    def checked(**arguments):
        try:
            test(**arguments)
        finally:
            box.background.close()
            if reports := box.sanitizer_reports():
                pytest.fail(reports, pytrace=False)

    if box and pyfuncitem.config.getoption("target") == "asan":
        pyfuncitem.obj = checked
    yield
    pyfuncitem.obj = test
