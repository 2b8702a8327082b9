# SPDX-License-Identifier: LGPL-2.1-or-later
"""The interactive shell."""

import signal

import pytest


@pytest.fixture(autouse=True)
def _app(box):
    # This user's shell is nologin.
    box.unit("app.service", "User=nobody", "ExecStart=/bin/true")


@pytest.fixture
def shell(box):
    terminal = box.terminal("sandbox-shell", "--quiet", "app", rows=31, columns=97)
    terminal.expect_prompt()
    return terminal


def start_in_foreground(shell):
    shell.send("sh -c 'echo $((6 * 7)); exec sleep 1000'\n")
    shell.expect("42\r\n")


def test_prompt_names_the_unit(shell):
    assert "app" in shell.output
    assert shell.ask("id -un") == "nobody"


@pytest.mark.parametrize(
    "invocation", ['app sh -c "$PROBE"', '--pipe app sh -c "$PROBE"', 'app sh -c "$PROBE" </dev/null']
)
def test_callers_terminal_is_never_passed_on(box, invocation):
    probe = "PROBE=stat -L -c inside=%t:%T, /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2"
    script = f"stat -L -c outside=%t:%T, /dev/stdin; sandbox-shell -q {invocation}"
    terminal = box.terminal("env", probe, "sh", "-c", script)

    outside = terminal.expect("outside=(.*),")[1]
    inside = [terminal.expect("inside=(.*),")[1] for _ in range(3)]

    assert outside not in inside
    assert terminal.wait() == 0


def test_pty_can_be_forced_on_pipes(box):
    assert box.sandbox("app", "test", "-t", "1").status == 1
    assert box.sandbox("--pty", "app", "test", "-t", "1").status == 0


def test_ctrl_c_ends_the_command_and_not_the_shell(shell):
    start_in_foreground(shell)

    shell.send("\x03")
    shell.expect_prompt()

    assert shell.ask("echo $?") == "130"


def test_job_control(shell):
    start_in_foreground(shell)

    shell.send("\x1a")
    shell.expect("Stopped")
    shell.expect_prompt()

    assert "sleep 1000" in shell.ask("jobs")


def test_window_size_is_passed_and_followed(shell):
    assert shell.ask("stty size") == "31 97"

    shell.resize(40, 120)

    assert shell.ask('until [ "$(stty size)" != "31 97" ]; do :; done; stty size') == "40 120"


def test_terminal_is_restored_after_exit(shell):
    assert not shell.modes_are_restored()

    shell.send("exit 7\n")

    assert shell.wait() == 7
    assert shell.modes_are_restored()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT], ids=lambda number: number.name)
def test_terminal_is_restored_after_a_signal(shell, number):
    shell.signal(number)

    shell.wait()
    assert shell.modes_are_restored()


def test_terminal_is_restored_after_a_failed_setup(box):
    terminal = box.terminal("sandbox-shell", "app", "-p", "WorkingDirectory=/missing")

    assert terminal.wait() == 200
    assert terminal.modes_are_restored()


def test_three_escapes_break_out(box, shell):
    start_in_foreground(shell)

    shell.send("\x1d\x1d\x1d")

    shell.wait()
    assert shell.modes_are_restored()
    box.wait_until("! pgrep --exact sleep")


def test_all_output_arrives_before_the_end(box):
    terminal = box.terminal("sandbox-shell", "--quiet", "app", "seq", "20000")

    assert terminal.wait() == 0
    assert "".join(f"{number}\r\n" for number in range(1, 20001)) in terminal.output


def test_shell_can_be_chosen(box):
    terminal = box.terminal("sandbox-shell", "--shell=/bin/dash", "app")
    terminal.expect_prompt()

    assert terminal.ask("readlink /proc/$$/exe").endswith("/dash")


def test_shell_survives_a_filter_on_privileged_calls(box):
    box.unit("app.service.d/filter.conf", "SystemCallFilter=@system-service", "SystemCallFilter=~@privileged")
    terminal = box.terminal("sandbox-shell", "app")
    terminal.expect_prompt()

    assert terminal.ask("grep Seccomp: /proc/self/status").split() == ["Seccomp:", "2"]
    terminal.send("exit 7\n")
    assert terminal.wait() == 7
