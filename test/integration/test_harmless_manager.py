# SPDX-License-Identifier: LGPL-2.1-or-later
"""A run leaves the manager and the machine alone, and survives what happens to them."""

import pytest

from harness.shell import Shell, leaves_nothing

SLEEP = ("Type=exec", "ExecStart=/bin/sleep infinity")


def test_missed_drop_in_runs_nothing(box):
    box.unit("app.service", "User=nobody", *SLEEP)
    box.start("app")

    # In this mount namespace the tool touches another directory than the one that the manager watches.
    result = box.run(
        *("unshare", "--mount", "sh", "-c"),
        "busybox mount -t tmpfs tmpfs /run/systemd/system && exec sandbox-shell -q app touch /tmp/ran",
    )

    assert result.status == 1
    assert not box.exists("/tmp/ran")


def test_drop_in_is_noticed_whatever_the_directorys_time(box):
    box.unit("app.service", "User=nobody", *SLEEP)

    script = "for i in $(seq 10); do touch -d 2001-01-01 /run/systemd/system; sandbox-shell -q app id -un; done"

    assert box.ok(script) == "nobody\n" * 10


def test_inherited_drop_ins_apply_once_and_fire_no_hook(box):
    box.unit("app.service", *SLEEP)
    box.unit("alarm.service", "ExecStart=/bin/touch /srv/alarm")
    hooks = [f"{hook}=+/bin/touch /srv/{hook}" for hook in ("ExecStartPre", "ExecStartPost", "ExecStopPost")]
    box.unit("service.d/zz-hooks.conf", *hooks, "Environment=NAME=%n", "[Unit]", "OnFailure=alarm.service")
    box.write("/usr/lib/systemd/system/service.d/10-vendor.conf", "[Service]\nExecCondition=/bin/touch /srv/vendor\n")
    for prefix in ("sandbox-", "sandbox-shell-", "run-"):
        box.unit(f"{prefix}.service.d/other.conf", "ExecStartPre=/bin/touch /srv/prefix")

    result = box.sandbox("app", "sh", "-c", "echo $NAME; exit 3")
    box.wait_for_tool_to_end()

    assert (result.status, result.out) == (3, "app.service\n")
    assert box.ok("ls /srv") == ""


def test_inherited_drop_in_that_appears_meanwhile_fires_no_hook(box):
    box.unit("app.service", *SLEEP)
    shell = Shell(box, "app")

    box.unit("service.d/late.conf", "ExecStopPost=/bin/touch /srv/%n")
    box.systemctl("daemon-reload").ok()

    assert shell.exit(3) == 3
    assert box.ok("ls /srv") == ""


@pytest.mark.parametrize("file", ["app.service.d/post.conf", "service.d/post.conf"])
def test_failed_setup_with_a_stop_hook_spares_the_manager(box, file):
    """systemd 247 aborts or hangs on this."""
    box.unit("app.service", "ReadWritePaths=/missing", "User=missing", *SLEEP)
    box.unit(file, "ExecStopPost=+/bin/touch /srv/hook")

    assert [box.sandbox("app", "true").status for _ in range(3)] == [217] * 3
    assert box.systemctl("is-system-running").out == "running\n"
    assert not box.exists("/srv/hook")


def test_no_action_of_the_unit_fires(box):
    actions = ("FailureAction=exit-force", "StartLimitAction=exit-force", "StartLimitBurst=1")
    box.unit("alarm.service", "ExecStart=/bin/touch /srv/alarm")
    box.unit(
        "app.service",
        *(*actions, *SLEEP, "Restart=always", "[Unit]", *actions, "SuccessAction=exit-force"),
        *(f"{key}=alarm.service" for key in ("OnFailure", "OnSuccess", "Wants", "Requires", "Upholds")),
    )

    assert [box.sandbox("app", command).status for command in ("false", "true", "/missing")] == [1, 0, 203]
    assert box.sandbox("app", "-p", actions[0], "false").status == 1
    assert box.systemctl("is-system-running").out == "running\n"
    assert not box.exists("/srv/alarm")


@pytest.mark.parametrize("mode", ["rescue", "emergency"])
def test_maintenance_mode_goes_on(box, mode):
    box.unit(f"{mode}.service.d/idle.conf", "ExecStartPre=", "ExecStart=", *SLEEP, "StandardInput=null")
    box.unit("app.service", "User=nobody", "PrivateTmp=yes", "StateDirectory=app", "RuntimeDirectory=app", *SLEEP)
    box.systemctl("isolate", f"{mode}.target").ok()
    box.wait_until('[ -z "$(systemctl list-jobs --no-legend)" ]')
    state = f"systemctl show -p ActiveState -p MainPID {mode}.service sysinit.target dbus.service dbus.socket"
    before = box.ok(state)

    assert box.sandbox("app", "id", "-un").ok() == "nobody\n"
    assert box.sandbox("app", "-p", "Nice=3", "nice").ok() == "3\n"
    assert box.sandbox("app", "-p", "Nice=high", "nice").status == 1
    assert box.sandbox("app", "/missing").status == 203
    assert box.ok(state) == before
    assert box.show(f"{mode}.service", "ActiveState") == "active"


def test_dynamic_user_has_a_private_var_tmp(box):
    box.unit("app.service", "DynamicUser=yes", *SLEEP)
    box.ok("touch /tmp/host /var/tmp/host")

    assert box.sandbox("app", "sh", "-c", "touch /var/tmp/own; find /tmp /var/tmp -type f").ok() == "/var/tmp/own\n"


def test_required_mounts_are_started(box):
    box.ok("[ -e /usr/bin/mount ] || ln -s busybox /usr/bin/mount")
    box.write("/etc/systemd/system/srv.mount", "[Mount]\nWhat=tmpfs\nWhere=/srv\nType=tmpfs\n")
    box.unit("app.service", *SLEEP, "[Unit]", "RequiresMountsFor=/srv/data")

    assert box.sandbox("app", "stat", "-f", "-c", "%T", "/srv").ok() == "tmpfs\n"


@pytest.mark.parametrize("verb", ["daemon-reload", "daemon-reexec"])
def test_shell_survives_a_reload(box, verb):
    box.unit("app.service", "DynamicUser=yes", "RuntimeDirectory=app", "SetCredential=a:b", "TasksMax=17", *SLEEP)

    with leaves_nothing(box):
        shell = Shell(box, "app")
        box.systemctl(verb).ok()

        assert box.show(shell.twin, "TasksMax") == "17"
        assert shell.ask("touch /run/app/x; ls /run/app; cat $CREDENTIALS_DIRECTORY/a") == "x\nb"
        assert shell.exit(7) == 7


def test_statuses_survive_reloads_and_reexecutions_at_any_moment(box):
    box.unit("app.service", "User=nobody", "RuntimeDirectory=app", *SLEEP)

    with leaves_nothing(box):
        script = "while [ ! -e /tmp/enough ]; do systemctl daemon-reexec; systemctl daemon-reload; sleep 0.1; done"
        disturber = box.spawn("sh", "-c", script)
        results = [box.sandbox("-q", "app", "sh", "-c", f"exit {status}") for status in range(10, 20)]
        box.write("/tmp/enough", "")
        disturber.wait()

        assert [(result.status, result.err) for result in results] == [(status, "") for status in range(10, 20)]


def test_failure_leaves_the_system_running_and_the_journal_free_of_warnings_about_our_files(box):
    box.unit("app.service", *SLEEP)

    assert box.sh("umask 077; sandbox-shell app false").status == 1
    assert box.systemctl("is-system-running").out == "running\n"
    journal = box.ok("journalctl --sync; journalctl --output=cat")
    assert "Sandbox of app.service" in journal
    assert "/run/systemd/transient" not in journal


def test_log_filters_do_not_hide_a_failed_setup(box):
    box.unit("app.service", "LogLevelMax=emerg", "LogFilterPatterns=~.", "WorkingDirectory=/missing", *SLEEP)

    result = box.sandbox("-q", "app", "true")

    assert result.status == 200
    assert "Failed at step CHDIR" in result.err


def test_full_run_directory(box):
    box.unit("app.service", "User=nobody", "RuntimeDirectory=app", *SLEEP)
    outcomes = set()

    # It is the container's own tmpfs. Each page more lets the run get a step further.
    with leaves_nothing(box):
        box.ok("busybox mount -o remount,size=$(($(df --output=used /run | tail -1) + 256))k /run")
        for pages in (0, 1, 2, 3, 32):
            box.ok(f"cat /dev/zero >/run/filler || truncate -s -$(({pages} * $(getconf PAGESIZE))) /run/filler")
            result = box.sandbox("-q", "-E", "A=1", "app", "id", "-un")
            box.ok("rm /run/filler")

            assert (result.status, result.out) in [(0, "nobody\n"), (1, "")]
            assert result.status == 0 or "No space left" in result.err
            outcomes.add(result.status)

    assert outcomes == {0, 1}


@pytest.mark.since(258)
def test_slice_with_a_limit_on_units_is_mentioned(box):
    box.write("/etc/systemd/system/few.slice", "[Slice]\nConcurrencyHardMax=1\n")
    box.unit("app.service", "Slice=few.slice", *SLEEP)

    assert "slice limits" in box.sandbox("app", "true").err
