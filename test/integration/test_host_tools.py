# SPDX-License-Identifier: LGPL-2.1-or-later
"""--host-tools brings the host's programs into a sandbox that has none."""

import pytest

# With the mount points that the manager makes at any start.
BARE_ROOT = """
mkdir -p /srv/root/{app,dev,etc,proc,root,run,sys,tmp,usr,var/tmp}
cp /bin/busybox /srv/root/app/true
echo inside >/srv/root/app/marker
"""
LIST_TREE = "find /srv/root -printf '%p %y %m %u %s\n' | sort"


def install_bare_root(box, *lines):
    box.ok(BARE_ROOT)
    box.unit("app.service", "Type=oneshot", "RootDirectory=/srv/root", *lines, "ExecStart=/app/true")


@pytest.mark.parametrize(
    "lines", [(), ("User=nobody", "ProtectSystem=strict", "PrivateDevices=yes")], ids=["plain", "hardened"]
)
def test_bare_root_is_usable_and_unchanged(box, lines):
    install_bare_root(box, *lines)
    box.start("app")
    before = box.ok(LIST_TREE)

    assert box.sandbox("--host-tools", "app", "cat", "/app/marker").ok() == "inside\n"
    assert box.sandbox("--host-tools", "app", "sh", "-c", "ls /app | grep -c .").ok() == "2\n"

    box.wait_for_tool_to_end()
    assert box.ok(LIST_TREE) == before


@pytest.mark.parametrize(
    "line",
    [
        "TemporaryFileSystem=/usr:ro",
        "TemporaryFileSystem=/:ro",
        "InaccessiblePaths=/usr/bin",
        pytest.param("NoExecPaths=/", marks=pytest.mark.since(248)),
    ],
)
def test_settings_that_leave_no_program(box, line):
    box.unit("app.service", "User=nobody", line, "ExecStart=/bin/true")

    assert box.sandbox("app", "/usr/bin/id", "-u").status == 203
    assert box.sandbox("--host-tools", "app", "id", "-u").ok() == "65534\n"


def test_confinement_stays(box):
    install_bare_root(box, "ReadOnlyPaths=+/app", "SystemCallFilter=~uname:EPERM")
    box.write("/srv/of-the-host", "")

    for command in ["touch", "/app/new"], ["uname"], ["cat", "/srv/of-the-host"]:
        result = box.sandbox("--quiet", "--host-tools", "app", *command)
        assert result.status == 1
        assert f"{command[0]}: " in result.err


def test_interactive_shell_falls_back_and_says_so(box):
    install_bare_root(box)
    shell = box.terminal("sandbox-shell", "app")
    shell.expect("--host-tools")
    shell.expect_prompt()

    assert shell.ask("cat /app/marker | tr a-z A-Z") == "INSIDE"
    shell.send("exit 3\n")
    assert shell.wait() == 3


def test_command_does_not_fall_back(box):
    install_bare_root(box)

    result = box.sandbox("app", "cat", "/app/marker")

    assert (result.status, result.out) == (203, "")
    assert "--host-tools" in result.err


def test_user_service_is_refused_with_the_reason(user):
    user.unit("app.service", "ExecStart=/bin/true")

    result = user.sandbox("--host-tools", "app", "echo", "ran")

    assert (result.status, result.out) == (1, "")
    assert "needs root" in result.err


@pytest.mark.since(252)
def test_nothing_is_left_where_execution_is_restricted(box):
    box.unit("app.service", "NoExecPaths=/", "ExecPaths=/bin/true", "ExecStart=/bin/true")

    assert box.sandbox("--host-tools", "app", "id", "-u").ok() == "0\n"
    assert not box.exists("/run/.host")
