# SPDX-License-Identifier: LGPL-2.1-or-later
"""What --bisect promises while it searches. test_diagnosis.py has the causes."""

import signal

import pytest

from failing.case import HARDENING, PROGRAM, sh

# Only the search can find this one: no call fails.
SILENT_CHECK = "grep -q 'NoNewPrivs:.0' /proc/self/status"
SEARCHED = ("NoNewPrivileges=yes", "ProtectSystem=full", "PrivateTmp=yes", "ProtectHome=yes")


def install(box, script, *lines):
    box.ok("mkdir -m 777 /srv/log")
    box.write(PROGRAM, sh(script), 0o755)
    box.unit("app.service", "Type=oneshot", *lines, "ReadWritePaths=/srv/log", f"ExecStart={PROGRAM}")


def bisect(box, *command):
    return box.sandbox("--bisect", "--json=short", "app", *command).json()


def test_it_warns_first_shows_progress_and_installs_nothing(box):
    install(box, "echo first run >&2; date >/srv/new", "ProtectSystem=strict")
    listing = "find /etc/systemd /run/systemd/system* -type d -print -o -printf '%p %T@\n'"
    before = box.ok(listing)

    text = box.sandbox("--bisect", "app").err

    assert text.index("less confined") < text.index("first run") < text.index("Run 2") < text.index("It works with")
    box.wait_for_tool_to_end()
    assert box.ok(listing) == before


def test_working_command_runs_once(box):
    install(box, "echo ran >>/srv/log/runs", *HARDENING)

    assert bisect(box)["verdict"] == "ok"
    assert box.read("/srv/log/runs") == "ran\n"


@pytest.mark.parametrize("line", ["User=www-data", "DynamicUser=yes"])
def test_user_and_directories_stay_the_same(box, line):
    install(box, "id -u >>/srv/log/runs; touch $STATE_DIRECTORY/data; exit 1", line, "StateDirectory=app", *SEARCHED)
    box.systemctl("start", "app")
    listing = "find /var/lib/app /var/lib/private -printf '%p %y %U %m %i\n' || true"
    before = box.ok(listing)

    answer = bisect(box)

    users = box.read("/srv/log/runs").split()
    assert answer["verdict"] == "elsewhere"
    assert len(users) == answer["runs"] + 1 > 2
    assert len(set(users)) == 1
    assert box.ok(listing) == before


def test_given_command_is_searched_and_reads_no_input(box):
    install(box, "true", *SEARCHED)

    result = box.sandbox(
        "--bisect", "--json=short", "app", "sh", "-c", f"cat >>/srv/log/input; {SILENT_CHECK}", stdin="x"
    )

    assert [culprit["key"] for culprit in result.json()["culprits"]] == ["NoNewPrivileges"]
    assert box.read("/srv/log/input") == ""


@pytest.mark.parametrize(
    "condition",
    ["$n -gt 1", "$((n % 2)) = 0", "$((n % 3)) = 0", "$n = 2"],
    ids=["first-run-fails", "every-second-works", "every-third-works", "works-once"],
)
@pytest.mark.parametrize("refusal", ["", "date 2>&- >/srv/optional || true"], ids=["alone", "after-a-refusal"])
def test_flaky_command_blames_no_line(box, condition, refusal):
    script = f"echo >>/srv/log/runs; n=$(wc -l </srv/log/runs)\n{refusal}\n[ {condition} ]"
    install(box, script, "ProtectSystem=strict", "PrivateTmp=yes", "NoNewPrivileges=yes")

    answer = bisect(box)

    assert (answer["culprits"], answer["fix_verified"]) == ([], False), answer
    assert answer["verdict"] in ("unknown", "elsewhere")


def test_command_that_works_only_once_is_not_called_innocent(box):
    install(box, "mkdir /srv/once", "ProtectSystem=strict")

    answer = bisect(box)

    assert answer["verdict"] in ("settings", "unknown")
    assert {culprit["key"] for culprit in answer["culprits"]} <= {"ProtectSystem"}


def test_ctrl_c_stops_the_search(box):
    install(box, "if [ -e /srv/log/ran ]; then sleep infinity; fi; touch /srv/log/ran; exit 1", *SEARCHED)
    terminal = box.terminal("sandbox-shell", "--bisect", "--settle=1h", "app")
    box.wait_until("pgrep sleep")

    terminal.send("\x03")

    assert terminal.wait() == 128 + signal.SIGINT
    assert terminal.modes_are_restored()
    box.wait_for_tool_to_end()
    assert box.run("pgrep", "sleep").out == ""
    assert box.ok("find /run/systemd -path '*/transient/*' -name '*.service*'") == ""


def test_service_that_starts_meanwhile_ends_the_search(box):
    install(box, "if [ -e /srv/log/ran ]; then sleep infinity; fi; touch /srv/log/ran; exit 1", *SEARCHED)
    process = box.spawn("sandbox-shell", "--bisect", "--settle=1h", "app")
    box.wait_until("pgrep sleep")

    box.systemctl("start", "--no-block", "app").ok()

    assert process.wait() == 1
    box.wait_until("pgrep sleep")
    assert box.ok("pgrep --count sleep") == "1\n"
    assert box.show("app", "ActiveState") == "activating"


def test_filter_that_kills_is_a_culprit_despite_a_second_fault(box):
    box.write("/srv/app.py", "import os; os.setpriority(0, 0, 5); raise SystemExit('no such module')")
    box.unit("app.service", "Type=oneshot", "SystemCallFilter=~setpriority", "ExecStart=/usr/bin/python3 /srv/app.py")

    answer = box.sandbox("--bisect", "--json=short", "app").json()

    assert [culprit["key"] for culprit in answer["culprits"]] == ["SystemCallFilter"]
    assert not answer["fix_verified"]
    assert "no such module" in " ".join(answer["evidence"])
