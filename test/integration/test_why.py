# SPDX-License-Identifier: LGPL-2.1-or-later
"""How --why runs a command and gives its answer. test_diagnosis.py has the causes."""

import pytest

from failing_cases import HARDENING, key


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

    assert why(box, "--settle=1h", "app")["verdict"] == "settings"


def test_readiness_needs_no_settling(box):
    box.unit(
        "app.service",
        "Type=notify",
        "NotifyAccess=all",
        "ExecStart=/bin/sh -c 'systemd-notify --ready; sleep infinity'",
    )

    assert why(box, "--settle=1h", "app")["verdict"] == "ok"


def test_daemon_that_never_gets_ready_does_not_work(box):
    box.unit("app.service", "Type=notify", "TimeoutStartSec=1", "ExecStart=/bin/sleep infinity")

    answer = why(box, "--settle=0.1", "app")

    assert answer["verdict"] != "ok"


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
