# SPDX-License-Identifier: LGPL-2.1-or-later
"""--strace and --gdb attach from outside, before the first instruction."""

import pytest

from failing.case import FILTERS, HARDENING


@pytest.fixture(params=["system", "user"])
def session(request, box):
    """Has a service whose filter would kill a debugger inside."""
    session = box.as_user() if request.param == "user" else box
    session.unit("app.service", *(HARDENING if session is box else FILTERS), "ExecStart=/bin/echo own")
    return session


def test_strace_sees_the_command_from_its_start(session):
    result = session.sandbox("--quiet", "--strace", "app", "sh", "-c", "/bin/echo child; exit 4")

    assert (result.status, result.out) == (4, "child\n")
    assert "/etc/ld.so.cache" in result.err
    assert 'execve("/bin/echo"' in result.err


def test_strace_takes_arguments(box):
    box.unit("app.service", "User=nobody", "PrivateTmp=yes", "ExecStartPre=/bin/uname", "ExecStart=/bin/echo own")

    result = box.sandbox("--strace=-e trace=write -o '/tmp/the trace'", "--exec-start", "app")

    assert result.ok() == "Linux\nown\n"
    trace = box.read("/tmp/the trace")
    assert 'write(1, "own\\n"' in trace
    assert "openat" not in trace


def test_strace_shows_no_credential(box):
    box.write("/etc/token", "loaded-secret", 0o600)
    box.unit(
        "app.service",
        "User=nobody",
        "LoadCredential=a:/etc/token",
        "SetCredential=b:literal-secret",
        "ExecStartPre=/bin/true",
        "ExecStart=/bin/ls ${CREDENTIALS_DIRECTORY}",
    )

    result = box.sandbox("--strace=-s 4096 -v", "--exec-start", "app")

    assert {"a", "b"} <= set(result.ok().split())
    assert "getdents" in result.err
    assert "-secret" not in result.err


def test_strace_shows_the_call_that_kills(box):
    box.unit("app.service", "SystemCallFilter=~uname", "ExecStart=/bin/uname")

    result = box.sandbox("--quiet", "--strace", "--exec-start", "app")

    assert result.status == 159
    assert "uname(" in result.err


def test_strace_needs_nothing_inside(box):
    box.ok("install -D /bin/busybox /srv/root/echo")
    box.unit("app.service", "RootDirectory=/srv/root", "ExecStart=/echo own")

    result = box.sandbox("--strace", "--exec-start", "app")

    assert result.ok() == "own\n"
    assert 'write(1, "own' in result.err


def test_strace_with_bad_arguments_runs_nothing(box):
    box.unit("app.service", "ExecStart=/bin/touch /srv/ran")

    assert box.sandbox("--strace=--no-such-option", "--exec-start", "app").status == 1
    box.wait_for_tool_to_end()
    assert not box.exists("/srv/ran")


def test_gdb_stops_before_the_first_instruction(session):
    gdb = session.terminal("sandbox-shell", session.scope, "--gdb", "--exec-start", "app", rows=500, columns=200)
    gdb.expect(r"\(gdb\) ")

    gdb.send("info proc mappings\n")
    mappings = gdb.expect(r"(?s)(.*?)\(gdb\) ")[1]
    assert "bin/echo" in mappings
    assert "libc" not in mappings

    gdb.send("continue\n")
    gdb.expect(r"own\r\n")
    gdb.send("quit\n")
    assert gdb.wait() == 0


def test_ctrl_c_goes_to_gdb_and_quitting_ends_the_command(box):
    box.unit("app.service", "ExecStart=/usr/bin/python3 -uc 'import signal; print(6 * 7, \"up\"); signal.pause()'")
    gdb = box.terminal("sandbox-shell", "--gdb", "--exec-start", "app", rows=500)
    gdb.expect(r"\(gdb\) ")
    gdb.send("set confirm off\ncontinue\n")
    gdb.expect("42 up")

    gdb.send("\x03")

    gdb.expect(r"(?s)SIGINT.*\(gdb\) ")
    gdb.send("quit\n")
    gdb.wait()
    box.wait_for_tool_to_end()
    assert box.run("pgrep", "python3").out == ""


@pytest.mark.parametrize("debugger", ["strace", "gdb"])
def test_missing_debugger_is_named_before_anything_starts(box, debugger):
    box.ok(f"rm /usr/bin/{debugger}")
    box.unit("app.service", "StateDirectory=app", "ExecStart=/bin/echo ran")

    result = box.sandbox(f"--{debugger}", "--exec-start", "app")

    assert (result.status, result.out) == (1, "")
    assert f"{debugger} is not installed" in result.err
    assert not box.exists("/var/lib/app")


def test_strace_on_a_terminal_starts_each_line_at_the_margin(box):
    box.unit("app.service", "ExecStart=/bin/true")

    terminal = box.terminal("sandbox-shell", "-q", "--strace=-e trace=openat,close", "app", "sleep", "0.3")

    terminal.expect(r"openat[^\n]*\r\n\S*close")
    assert terminal.wait() == 0
