# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arguments, bytes and the exit status pass unchanged, and nothing is left behind."""

import signal

import pytest


@pytest.fixture(autouse=True)
def _app(box):
    box.unit("app.service", "User=nobody", "PrivateTmp=yes", "SuccessExitStatus=42", "ExecStart=/bin/true")


def test_exit_status_is_the_commands(box):
    expected = {"exit 0": 0, "exit 1": 1, "exit 42": 42, "exit 255": 255, "kill -TERM $$": 143, "kill -KILL $$": 137}

    assert {script: box.sandbox("app", "sh", "-c", script).status for script in expected} == expected


def test_arguments_are_literal(box):
    words = ["$HOME", "${A}", "$$", "%n", "%%", ";", "", " ", "a\nb", "\\", "\\x41", "'\"", "-q", "--", "é", "\udcff"]
    words.append("x" * 100_000)

    assert box.sandbox("app", "printf", r"%s\0", *words).ok().split("\0")[:-1] == words


@pytest.mark.parametrize(
    "arguments",
    [["-q", "app", "echo", "-q"], ["app", "-q", "--", "echo", "-q"], ["-q", "--", "app.service", "echo", "-q"]],
    ids=" ".join,
)
def test_options_end_at_the_command(box, arguments):
    result = box.sandbox(*arguments)

    assert (result.ok(), result.err) == ("-q\n", "")


def test_bytes_pass_through_pipes_and_files(box):
    box.ok("head -c 4M /dev/urandom >/root/in")

    assert box.sh("cat /root/in | sandbox-shell app cat | cmp - /root/in").status == 0
    assert box.sh("sandbox-shell app cat </root/in >/root/out; cmp /root/in /root/out").status == 0


def test_output_and_errors_stay_apart(box):
    result = box.sandbox("-q", "app", "sh", "-c", "echo out; echo err >&2")

    assert (result.ok(), result.err) == ("out\n", "err\n")


def test_shell_reads_a_script_from_a_pipe(box):
    result = box.sandbox("app", stdin="id -un\nexit 5\n")

    assert (result.status, result.out) == (5, "nobody\n")


def test_bare_name_is_found_in_the_units_path(box):
    box.write("/opt/bin/greet", "#!/bin/sh\necho hello\n", 0o755)
    box.unit("app.service.d/path.conf", "Environment=PATH=/opt/bin")

    assert box.sandbox("app", "greet").ok() == "hello\n"


def test_no_helper_process_runs_inside(box):
    script = 'echo $$; exec cat "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/cgroup.procs"'

    own, *processes = box.sandbox("app", "sh", "-c", script).ok().split()

    assert processes == [own]


@pytest.mark.parametrize("line", ["WorkingDirectory=relative", "User=a:b"])
def test_value_that_ends_the_managers_reading_runs_nothing(box, line):
    fragment = box.write("/root/bad.conf", f"[Service]\n{line}\nUser=nobody\n")

    result = box.sandbox("--no-preflight", f"--file={fragment}", "echo", "ran")

    assert result.status != 0
    assert result.out == ""


@pytest.mark.parametrize(("command", "status"), [("true", 0), ("false", 1), ("/missing", 203)])
def test_nothing_is_left_behind(box, command, status):
    box.start("app")
    before = box.traces()

    assert box.sandbox("app", command).status == status
    assert box.traces() - before == set()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name)
def test_command_ends_with_the_tool(box, number):
    box.start("app")
    before = box.traces()
    tool = box.spawn("sandbox-shell", "app", "sh", "-c", "echo started; exec sleep 1000")
    tool.expect("started\n")

    tool.signal(number)

    assert tool.wait() in (-number, 128 + number)
    assert box.traces() - before == set()
    assert box.run("pgrep", "--exact", "sleep").out == ""


@pytest.mark.targets("247", "252", "257", "262")
def test_peak_memory_is_below_10_megabytes(box):
    tool = box.spawn("sandbox-shell", "app", "sh", "-c", "echo started; exec cat")
    tool.expect("started\n")

    peak = box.ok("grep VmHWM /proc/$(pgrep --oldest --exact sandbox-shell)/status")

    assert int(peak.split()[1]) < 10_000
