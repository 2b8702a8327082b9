# SPDX-License-Identifier: LGPL-2.1-or-later
"""How --why runs a command and gives its answer. test_diagnosis.py has the causes."""

import pytest

from failing.case import HARDENING, key


def why(box, *arguments):
    return box.sandbox("--why", "--json=short", *arguments).json()


def test_command_runs_once_and_as_confined_as_ever(box):
    box.ok("install -d -o www-data /srv/log")
    box.unit("app.service", *HARDENING, "ReadWritePaths=/srv/log", "ExecStart=/bin/true")
    script = "{ grep -E '^(Uid|Cap...|NoNewPrivs|Seccomp.*):' /proc/self/status; ls /tmp; } >>/srv/log/$0; mkdir /srv/x"

    box.sandbox("app", "sh", "-c", script, "plain")
    answer = why(box, "app", "sh", "-c", script, "watched")

    assert answer["runs"] == 1
    assert box.read("/srv/log/watched") == box.read("/srv/log/plain")
    assert not box.exists("/srv/x")


def test_answer_for_people(box):
    path = box.unit("app.service", "Nice=1", "ProtectSystem=strict", "ExecStart=/bin/mkdir /srv/new")

    text = box.sandbox("--why", "app").err

    for fact in (
        "app.service fails",
        "/srv/new",
        f"{path}:3  ProtectSystem=strict",
        "systemctl edit",
        "ReadWritePaths=/srv",
    ):
        assert fact in text


def test_json_is_alone_on_standard_output(box):
    box.unit("app.service", "ExecStart=/bin/true")

    result = box.sandbox("--why", "--json=short", "app", "cat", stdin="passed on\n")

    assert result.json().items() >= {"verdict": "ok", "culprits": [], "fix": None, "runs": 1}.items()
    assert "passed on" in result.err


def test_refusals_of_a_command_that_succeeds_are_no_failure(box):
    box.unit("app.service", *HARDENING, "ExecStart=/bin/sh -c 'touch /srv/x; ls /home; exit 0'")

    answer = why(box, "app")

    assert (answer["verdict"], answer["culprits"]) == ("ok", [])


@pytest.mark.parametrize(
    "lines",
    [("SuccessExitStatus=1", "ExecStart=/bin/mkdir /srv/x"), ("ExecStart=-/bin/mkdir /srv/x",)],
    ids=["status", "prefix"],
)
def test_failure_that_the_unit_accepts_is_none(box, lines):
    box.unit("app.service", "Type=oneshot", "ProtectSystem=strict", *lines)

    assert why(box, "app")["verdict"] == "ok"


def test_daemon_works_once_it_has_settled(box):
    box.unit("app.service", "ExecStart=/bin/sleep infinity")

    assert why(box, "--settle=0.1", "app")["verdict"] == "ok"
    assert box.run("pgrep", "sleep").out == ""


def test_failure_within_the_settling_time_counts(box):
    box.unit("app.service", "ProtectSystem=strict", "ExecStart=/bin/sh -c 'sleep 0.3; mkdir /srv/x'")

    assert why(box, "--settle=infinity", "app")["verdict"] == "settings"


@pytest.mark.parametrize(("work", "verdict"), [("sleep infinity", "ok"), ("sleep 0.1; mkdir /srv/x", "settings")])
def test_daemon_has_to_stay_up_after_readiness(box, work, verdict):
    command = f"ExecStart=/bin/sh -c 'systemd-notify --ready; {work}'"
    box.unit("app.service", "Type=notify", "NotifyAccess=all", "ProtectSystem=strict", command)

    assert why(box, "app")["verdict"] == verdict


@pytest.mark.parametrize(("kind", "awaited"), [("notify", "readiness"), ("forking", "background")])
def test_daemon_that_never_comes_up_gets_its_own_timeout(box, kind, awaited):
    box.unit("app.service", f"Type={kind}", "TimeoutStartSec=0.2", "ExecStart=/bin/sleep infinity")

    result = box.sandbox("--why", "--json=short", "--settle=1", "app")

    assert result.json()["verdict"] == "unknown"
    assert f"Type={kind}" in result.json()["advice"]
    assert awaited in result.err


def test_forking_daemon_that_writes_its_pid_file_works(box):
    box.unit("app.service", "Type=forking", "PIDFile=%t/a.pid", "ExecStart=/bin/sh -c 'sleep 99 & echo $! >/run/a.pid'")

    assert why(box, "--settle=0.2", "app")["verdict"] == "ok"


def test_forking_daemon_that_leaves_the_control_group_works(box):
    box.ok("mkdir /sys/fs/cgroup/elsewhere")
    script = "sleep 99 & echo $! >/sys/fs/cgroup/elsewhere/cgroup.procs; echo $! >/run/a.pid"
    box.unit("app.service", "Type=forking", "PIDFile=/run/a.pid", f"ExecStart=/bin/sh -c '{script}'")

    assert why(box, "--settle=0.2", "app")["verdict"] == "ok"
    box.start("app")


def test_late_pid_file_is_awaited_and_then_removed(box):
    box.write("/srv/app", "#!/bin/sh\n(sleep 0.5; exec sh -c 'echo $$ >$PIDFILE; exec sleep 99') &\n", 0o755)
    box.unit("app.service", "Type=forking", "PIDFile=/var/run/a.pid", "ExecStart=/srv/app")

    assert why(box, "--settle=0.1", "app")["verdict"] == "ok"
    assert not box.exists("/run/a.pid")


def test_pid_file_that_never_comes_is_the_culprit(box):
    box.unit("app.service", "Type=forking", "PIDFile=a.pid", "TimeoutStartSec=0.2", "ExecStart=/bin/sh -c 'sleep 99 &'")

    assert [culprit["key"] for culprit in why(box, "--settle=0.1", "app")["culprits"]] == ["PIDFile"]


def test_failed_run_says_what_it_was_without(box):
    box.unit("db.service", "ExecStart=/bin/sleep infinity")
    box.unit("app.service", "StandardInputText=secret", "ExecStart=/bin/grep -q .", "[Unit]", "Requires=db.service")

    evidence = " ".join(why(box, "app")["evidence"])

    assert "db.service" in evidence
    assert "StandardInputText=" in evidence
    assert "secret" not in evidence


def test_daemon_that_exits_is_said_not_to_stay(box):
    box.unit("app.service", "ExecStart=/bin/sh -c 'sleep 99 &'")

    assert "does not stay active" in why(box, "app")["evidence"][0]


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("WatchdogSec=0.1", "watchdog"),
        ("ExecStartPost=/bin/false", "exit-code"),
        ("[Unit]\nAssertPathExists=/missing", "Assert"),
        ("[Unit]\nConditionPathExists=/missing", "Condition"),
        ("[Unit]\nRequires=broken.service\nAfter=broken.service", "broken.service"),
    ],
)
def test_last_start_is_mentioned_where_the_twin_works(box, line, remark):
    box.unit("broken.service", "Type=oneshot", "ExecStart=/bin/false")
    box.unit("app.service", "ExecStart=/bin/sleep infinity", line)
    box.write("/etc/systemd/system/keep.target", "[Unit]\nWants=app.service\n")
    box.start("keep.target")
    box.wait_until("! systemctl is-active app && ! systemctl list-jobs | grep app")

    assert remark in " ".join(why(box, "--settle=0.1", "app")["evidence"])


def test_second_command_without_a_reset_is_the_culprit(box):
    box.unit("app.service", "ExecStart=/bin/sleep 1")
    box.unit("app.service.d/local.conf", "ExecStart=/bin/sleep 2")

    answer = why(box, "app")

    assert [culprit["value"] for culprit in answer["culprits"]] == ["/bin/sleep 1", "/bin/sleep 2"]
    assert answer["fix"] == "[Service]\nExecStart=\nExecStart=/bin/sleep 2\n"
    assert "more than one ExecStart=" in box.sandbox("--exec-start", "app").err


def test_fix_is_named_to_be_read_after_the_culprit(box):
    box.unit("app.service", "Type=oneshot", "ExecStart=/bin/ls /home/tester")
    box.unit("app.service.d/security.conf", "ProtectHome=yes")
    box.unit("app.service.d/zz.conf", "Environment=A=1")

    answer = why(box, "app")

    assert answer["fix_name"] == "security_fix.conf"
    assert answer["fix_name"] in box.sandbox("--why", "app").err
    box.write(f"/etc/systemd/system/app.service.d/{answer['fix_name']}", answer["fix"])
    box.systemctl("daemon-reload").ok()
    box.start("app")


def test_mistyped_line_is_mentioned(box):
    box.unit("app.service", "ProtectSystem=strict", "ReadWritePath=/srv", "ExecStart=/bin/mkdir /srv/x")

    assert "app.service:3  ReadWritePath=/srv" in " ".join(why(box, "app")["evidence"])


def test_advised_capability_works(box):
    bind = "import socket; socket.socket().bind(('127.0.0.1', 81))"
    box.unit("app.service", "User=www-data", "CapabilityBoundingSet=", "PrivateUsers=yes", "ExecStart=/bin/true")

    advice = why(box, "app", "python3", "-c", bind)["advice"]
    lines = [f"-p{word.rstrip('.')}" for word in advice.split() if "=" in word]

    box.sandbox(*lines, "app", "python3", "-c", bind).ok()


def test_restart_loop_is_called_one(box):
    script = "test -e /run/again && sleep infinity; touch /run/again; exit 1"
    box.unit("app.service", "Type=oneshot", "Restart=on-failure", f"ExecStart=/bin/sh -c '{script}'")
    box.systemctl("start", "--no-block", "app").ok()
    box.wait_until("pgrep -x sleep")

    assert "keeps restarting" in box.sandbox("--why", "app").err


@pytest.mark.parametrize("line", ["StandardError=file:/missing/log", "StandardOutput=file:/etc"])
def test_streams_that_the_service_cannot_get_are_not_ok(box, line):
    box.unit("app.service", "Type=oneshot", line, "ExecStart=/bin/true")
    assert box.systemctl("start", "app").status != 0

    answer = why(box, "app")

    assert [f"{culprit['key']}={culprit['value']}" for culprit in answer["culprits"]] == [line], answer


@pytest.mark.parametrize("line", ["ExecStartPost=/bin/mkdir /srv/x", "TimeoutStartSec=100ms"])
def test_failure_by_a_line_that_is_left_out_is_not_passed_over(box, line):
    box.unit("app.service", "Type=oneshot", "ProtectSystem=strict", "ExecStart=/bin/sleep 0.4", line)
    assert box.systemctl("start", "app").status != 0

    answer = why(box, "app")

    assert answer["verdict"] != "ok" or key(line) in " ".join(answer["evidence"]), answer


def test_both_are_named_where_a_mount_and_a_mode_refuse(box):
    box.unit("app.service", "User=www-data", "ProtectSystem=strict", "ExecStart=/bin/mkdir /srv/x")

    evidence = " ".join(why(box, "app")["evidence"])

    assert "ProtectSystem=" in evidence
    assert "0755" in evidence


def test_line_from_the_command_line_can_be_the_culprit(box):
    box.unit("app.service", "ExecStart=/bin/mkdir /srv/x")

    answer = why(box, "-p", "ReadOnlyPaths=/srv", "app")

    assert [(culprit["key"], culprit["file"]) for culprit in answer["culprits"]] == [("ReadOnlyPaths", None)]


def test_refusal_that_a_working_command_complains_of_is_mentioned(box):
    box.unit("app.service", "Type=oneshot", "ProtectSystem=strict", "ExecStart=/bin/sh -c 'mkdir /srv/x; echo done'")

    answer = why(box, "app")

    assert (answer["verdict"], answer["culprits"], answer["fix"]) == ("ok", [], None)
    assert "ProtectSystem=strict" in answer["evidence"][0]
    assert "ReadWritePaths=/srv" in answer["advice"]


def test_daemon_whose_workers_keep_dying_in_silence_does_not_work(box):
    script = """
import os, time
while True:
    if os.fork() == 0:
        try:
            os.setgid(33)
        except OSError:
            os._exit(70)
        time.sleep(99)
    os.wait()
"""
    box.write("/srv/master.py", script)
    box.unit("app.service", "CapabilityBoundingSet=", "ExecStart=/usr/bin/python3 /srv/master.py")

    assert why(box, "--settle=1.5", "app")["fix"] == "[Service]\nCapabilityBoundingSet=CAP_SETGID\n"


@pytest.mark.before(252)
def test_command_that_was_not_watched_clears_nothing(box):
    box.unit(
        "app.service", "Type=oneshot", "ProtectSystem=strict", "ExecStart=/bin/true", "ExecStart=/bin/mkdir /srv/x"
    )

    answer = why(box, "app")

    assert answer["verdict"] == "unknown"
    assert "not watched" in answer["evidence"][-1]
