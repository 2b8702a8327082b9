# SPDX-License-Identifier: LGPL-2.1-or-later
"""However a run ends, no unit, process, file or mount of it is left."""

import signal

import pytest

from harness.shell import Shell, leaves_nothing, remains
from harness.soak import at_once, in_a_row, prepare


@pytest.fixture(autouse=True)
def _app(box):
    box.unit(
        "app.service",
        *("DynamicUser=yes", "RuntimeDirectory=app/deep", "SetCredential=a:b", "KillMode=process"),
        *("SendSIGKILL=no", "TimeoutStopSec=infinity", "ExecStart=/bin/sleep infinity"),
    )


def test_any_signal(box):
    names = "HUP INT QUIT ABRT KILL USR1 SEGV ALRM TERM XCPU SYS RTMIN"

    for number in (signal.Signals[f"SIG{name}"] for name in names.split()):
        # The sanitizers would report these as a crash.
        if number == signal.SIGSEGV and "ASAN_OPTIONS" in " ".join(box.enter):
            continue

        with leaves_nothing(box):
            script = "ulimit -c 0; exec env --default-signal sandbox-shell -E A=1 app sh -c 'echo started; exec cat'"
            tool = box.spawn("sh", "-c", script)
            tool.expect("started\n")
            tool.signal(number)

            assert tool.wait() in (-number, 128 + number), number


def test_killed_at_any_moment(box):
    script = """
        for delay in $(seq 0.001 0.002 0.06); do
            timeout --signal=KILL "$delay" sandbox-shell -q -p Nice=1 -E A=1 app sleep infinity || echo $?
        done"""

    with leaves_nothing(box):
        assert set(box.ok(script).split()) == {"137"}


def test_next_run_sweeps_up_after_a_tool_that_was_killed_with_its_watcher(box):
    box.unit("other.service", "ExecStart=/bin/true")

    with leaves_nothing(box):
        living = Shell(box, "other")
        box.ok("systemd-run --unit=caller --collect sandbox-shell -E A=1 app sh -c 'touch /run/app/deep/up; sleep 1d'")
        box.wait_until("ls /run/sandbox_*/app/deep/up")
        # Stopped first, so that neither sees the other go.
        box.ok("p=$(cat /sys/fs/cgroup/system.slice/caller.service/cgroup.procs); kill -STOP $p; kill -KILL $p")
        box.wait_until("! systemctl is-active caller")
        assert box.run("pgrep", "--exact", "sleep").status == 0

        assert box.sandbox("other", "true").status == 0

        assert box.run("pgrep", "--exact", "sleep").status == 1
        assert living.exit(3) == 3


def test_unit_of_the_caller_is_stopped(box):
    with leaves_nothing(box):
        box.ok("systemd-run --unit=caller --collect sandbox-shell app sh -c 'touch /run/app/deep/up; sleep 1d'")
        box.wait_until("ls /run/sandbox_*/app/deep/up")

        assert box.systemctl("stop", "caller").status == 0


def test_stubborn_children_end_too(box):
    with leaves_nothing(box):
        shell = Shell(box, "app")
        shell.ask("trap '' TERM HUP; setsid sleep infinity </dev/null >/dev/null 2>&1 & true")

        assert shell.exit(3) == 3

    assert box.run("pgrep", "--exact", "sleep").status == 1


def test_twin_is_stopped_from_outside(box):
    with leaves_nothing(box):
        shell = Shell(box, "app")
        box.systemctl("stop", shell.twin).ok()

        assert shell.tool.wait() != 0


def test_failed_and_refused_starts(box):
    expected = {"EnvironmentFile=/missing": 1, "BindPaths=/missing": 226, "User=a:b": 1, "Nice=high": 1}

    with leaves_nothing(box):
        assert {line: box.sandbox("-p", line, "app", "true").status for line in expected} == expected
        assert box.sandbox("--print", "app").status == 0


def test_suspended_tool_holds_nobody_up(box):
    with leaves_nothing(box):
        terminal = box.terminal("bash", "--norc")
        terminal.expect_prompt()
        terminal.send(
            "sandbox-shell app sh -c 'echo up$?; until [ -e /srv/go ]; do sleep 0.05; done; exit 7' </dev/null\n"
        )
        terminal.expect("up0")
        terminal.send("\x1a")
        terminal.expect("Stopped")

        assert box.sandbox("app", "true").status == 0
        box.ok("systemctl start app; systemctl daemon-reexec; systemctl stop app; touch /srv/go")

        terminal.send("fg; echo status=$?\n")
        assert terminal.expect(r"status=(\d+)")[1] == "7"


def test_small_soak(box):
    prepare(box)
    before = remains(box)

    assert in_a_row(box, 16) == []
    assert at_once(box, 24) == []
    assert remains(box) - before == set()
