# SPDX-License-Identifier: LGPL-2.1-or-later
"""--join shares the running service's /tmp/, network and IPC, and keeps its confinement."""

import pytest

NAMESPACES = "readlink /proc/{0}/ns/net /proc/{0}/ns/ipc"
CONFINEMENT = "grep -E '^(Uid|Gid|Cap...|NoNewPrivs|Seccomp):' /proc/{0}/status"


def start(session, *lines):
    script = "echo a >/tmp/live; echo b >/var/tmp/live; exec sleep infinity"
    session.unit("app.service", *lines, f"ExecStart=/bin/sh -c '{script}'")
    session.start("app")
    pid = session.show("app", "MainPID")
    session.wait_until(f"grep -qx sleep /proc/{pid}/comm")
    return pid


@pytest.mark.parametrize("lines", [("User=nobody", "PrivateTmp=yes"), ("DynamicUser=yes",)], ids=["static", "dynamic"])
def test_temporary_files_are_shared_and_outlive_us(box, lines):
    pid = start(box, *lines)
    mounts, before = box.read("/proc/1/mountinfo"), box.traces()

    result = box.sandbox("--join", "app", "sh", "-c", "cat /tmp/live /var/tmp/live; echo c >/tmp/ours")

    assert result.ok() == "a\nb\n"
    assert {trace for trace in box.traces() - before if trace != "/run/sandbox-shell"} == set()
    assert box.ok(f"cd /proc/{pid}/root; cat tmp/live var/tmp/live tmp/ours") == "a\nb\nc\n"
    assert box.read("/proc/1/mountinfo") == mounts
    assert not box.exists("/tmp/ours")


def test_namespaces_are_the_services_and_so_is_the_confinement(box):
    pid = start(
        box,
        "User=nobody",
        "PrivateTmp=yes",
        "PrivateNetwork=yes",
        "PrivateIPC=yes",
        "Environment=A=1",
        "CapabilityBoundingSet=CAP_KILL",
        "AmbientCapabilities=CAP_KILL",
        "SystemCallFilter=~uname:EPERM",
    )
    probe = f"{NAMESPACES}; {CONFINEMENT}"

    result = box.sandbox("--join", "app", "sh", "-c", probe.format("self") + "; uname || echo refused $A")

    assert result.ok() == box.ok(probe.format(pid)) + "refused 1\n"


def test_private_users_can_be_joined(box):
    pid = start(box, "User=nobody", "PrivateTmp=yes", "PrivateNetwork=yes", "PrivateUsers=yes")

    result = box.sandbox("--join", "app", "sh", "-c", "cat /tmp/live; " + NAMESPACES.format("self"))

    assert result.ok() == "a\n" + box.ok(NAMESPACES.format(pid))


def test_without_it_the_summary_points_to_it(box):
    start(box, "PrivateTmp=yes")

    running = box.sandbox("app", "ls", "/tmp")
    box.systemctl("stop", "app").ok()
    stopped = box.sandbox("app", "true")

    assert running.ok() == ""
    assert "--join" in running.err
    assert "--join" not in stopped.err


def test_service_restarts_unharmed_while_joined(box):
    start(box, "PrivateTmp=yes")
    process = box.spawn("sandbox-shell", "--join", "app", "sh", "-c", "touch /tmp/old; echo up; read line")
    process.expect("up\n")

    box.systemctl("restart", "app").ok()
    process.send("\n")

    assert process.wait() == 0
    box.wait_for_tool_to_end()
    root = f"/proc/{box.show('app', 'MainPID')}/root"
    box.wait_until(f"test -e {root}/var/tmp/live")
    assert box.ok(f"ls {root}/tmp") == "live\n"


def test_stopped_service_is_refused(box):
    box.unit("app.service", "PrivateTmp=yes", "ExecStart=/bin/true")

    result = box.sandbox("--join", "app", "echo", "ran")

    assert (result.status, result.out) == (1, "")
    assert "not running" in result.err


def test_user_service_is_refused_with_the_reason(user):
    start(user, "PrivateUsers=yes", "PrivateTmp=yes")

    result = user.sandbox("--join", "app", "cat", "/tmp/live")

    assert (result.status, result.out) == (1, "")
    assert "user namespace" in result.err
