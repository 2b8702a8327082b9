# SPDX-License-Identifier: LGPL-2.1-or-later
"""Settings that would let a second unit act on what belongs to the service."""

import pytest

from harness.shell import Shell

SLEEP = ("Type=exec", "ExecStart=/bin/sleep infinity")


def planned(box, *arguments):
    """The lines that the twin gets."""
    settings = box.sandbox("--print", "--json=short", *arguments).json()["settings"]
    return [f"{entry['key']}={entry['value']}" for entry in settings if entry["fate"] in ("carried", "added")]


def test_pid_file_and_its_process_survive(box):
    box.unit("app.service", "Type=forking", "PIDFile=/run/app.pid", "ExecStart=/srv/daemon")
    box.write("/srv/daemon", "#!/bin/sh\nsleep infinity &\necho $! >/run/app.pid\n", 0o755)
    box.start("app")
    pid = box.show("app", "MainPID")

    assert box.sandbox("app", "true").status == 0
    assert (box.read("/run/app.pid"), box.show("app", "MainPID")) == (f"{pid}\n", pid)


def test_bus_name_stays_free_for_the_service(box):
    box.unit("app.service", "BusName=org.example.App", *SLEEP)
    shell = Shell(box, "app")

    box.start("app")

    assert box.show(shell.twin, "BusName") == ""
    assert box.sandbox("app", "true").status == 0


def test_sockets_are_neither_started_nor_passed(box):
    box.write("/etc/systemd/system/app.socket", "[Socket]\nListenStream=/run/app.sock\n")
    box.unit("app.service", "Sockets=app.socket", *SLEEP)

    assert "LISTEN_FDS" not in box.sandbox("app", "env").ok()
    assert box.show("app.socket", "ActiveState") == "inactive"


def test_files_are_not_truncated(box):
    box.ok("echo data | tee /srv/opened /srv/output")
    box.unit("app.service", "OpenFile=/srv/opened:log:truncate", "StandardOutput=truncate:/srv/output", *SLEEP)

    result = box.sandbox("app", "echo", "ran")

    assert result.ok() == "ran\n"
    assert "OpenFile=" in result.err
    assert box.ok("cat /srv/opened /srv/output") == "data\ndata\n"


@pytest.mark.parametrize("options", [[], ["--drop=PrivateNetwork", "--drop=PrivateTmp"]], ids=["same", "dropped"])
def test_services_never_join_our_namespaces(box, options):
    private = ("PrivateNetwork=yes", "PrivateTmp=yes")
    box.unit("app.service", *private, *SLEEP, "[Unit]", "JoinsNamespaceOf=other.service")
    box.unit("other.service", *private, *SLEEP)
    shell = Shell(box, *options, "app")
    ours = shell.ask("touch /tmp/ours; readlink /proc/self/ns/net")

    for name in ("other", "app"):
        box.start(name)
        process = f"/proc/{box.show(name, 'MainPID')}"

        assert box.ok(f"readlink {process}/ns/net").strip() != ours
        assert box.ok(f"ls {process}/root/tmp") == ""


def test_restart_gets_a_new_tmp_beside_a_joined_shell(box):
    box.unit("app.service", "PrivateTmp=yes", *SLEEP)
    box.start("app")
    shell = Shell(box, "--join", "app")
    listing = "ls /proc/$(systemctl show --value -p MainPID app)/root/tmp"
    shell.ask("touch /tmp/old")
    assert box.ok(listing) == "old\n"

    box.systemctl("restart", "app").ok()

    assert box.ok(listing) == ""
    assert shell.exit(3) == 3


def test_ipc_objects_of_the_user_survive(box):
    box.unit("app.service", "User=tester", "RemoveIPC=yes", *SLEEP)
    box.ok("install -o tester /dev/null /dev/shm/kept")

    assert box.sandbox("app", "true").status == 0
    assert box.exists("/dev/shm/kept")


@pytest.mark.parametrize(("line", "owner"), [("User=tester", "tester:root"), ("Group=adm", "root:adm")])
def test_dynamic_user_that_would_remove_ipc_objects_is_refused(box, line, owner):
    box.unit("app.service", "DynamicUser=yes", "User=adm" if "Group" in line else "", line, *SLEEP)
    assert "IPC" in box.sandbox("app", "true").err
    box.ok(f"touch /dev/shm/kept; chown {owner} /dev/shm/kept")

    result = box.sandbox("--no-preflight", "app", "echo", "ran")

    assert (result.status, result.out) == (1, "")
    assert "IPC" in result.err
    assert box.exists("/dev/shm/kept")


def test_terminal_of_the_service_is_left_alone(box):
    holder = box.terminal("sh", "-c", "tty; exec cat")
    tty = holder.expect(r"/dev/pts/\d+")[0]
    resets = ("TTYReset=yes", "TTYVHangup=yes", "StandardInput=tty-force", "StandardOutput=tty")
    box.unit("app.service", "User=tester", f"TTYPath={tty}", *resets, *SLEEP)
    before = box.ok(f"stat -c '%U %a' {tty}")

    tool = box.terminal("sandbox-shell", "app", "sh", "-c", "echo from $(id -un)")
    tool.expect("from tester")

    assert tool.wait() == 0
    assert box.ok(f"stat -c '%U %a' {tty}") == before
    holder.send("alive\n")
    holder.expect(r"alive\r\nalive")


def test_login_records_are_left_alone(box):
    box.ok(": >/run/utmp")
    box.unit("app.service", "UtmpIdentifier=app", "UtmpMode=user", *SLEEP)
    shell = Shell(box, "app")

    assert box.show(shell.twin, "UtmpIdentifier") == ""
    assert shell.exit() == 0
    assert box.read("/run/utmp") == ""


@pytest.mark.since(255)
def test_only_cgroup_entries_of_firewall_sets_are_kept(box):
    box.unit("app.service", "NFTSet=user:inet:t:u cgroup:inet:t:c", "NFTSet=group:inet:t:g", *SLEEP)

    assert [line for line in planned(box, "app") if line.startswith("NFTSet=")] == ["NFTSet=cgroup:inet:t:c"]


def test_cpu_partition_is_left_out(box):
    box.unit("app.service", "CPUSetPartition=root", "AllowedCPUs=0", *SLEEP)

    assert [line for line in planned(box, "app") if "CPU" in line] == ["AllowedCPUs=0"]


def test_shared_process_limit_is_mentioned(box):
    box.unit("app.service", "User=tester", "LimitNPROC=500", *SLEEP)
    box.start("app")

    assert "LimitNPROC= counts per user" in box.sandbox("app", "true").err


def test_pam_session_is_mentioned_and_runs(box):
    box.write("/etc/pam.d/app", "account required pam_permit.so\nsession required pam_permit.so\n")
    box.unit("app.service", "User=tester", "PAMName=app", "TimeoutStartSec=1ms", *SLEEP)

    result = box.sandbox("app", "sh", "-c", "sleep 0.1; echo ran; exit 3")

    assert (result.status, result.out) == (3, "ran\n")
    assert "PAMName=" in result.err


def test_writable_image_is_refused_beside_the_service(box):
    """The lines come after the service's start, so no image is ever mounted."""
    box.unit("app.service", *SLEEP)
    box.start("app")
    box.ok("truncate -s 4K /srv/disk.img; echo hsqs >/srv/squash.img")
    writable = [
        ["RootImage=/srv/disk.img"],
        ["MountImages=/srv/disk.img:/mnt"],
        ["MountImages=/srv/squash.img:/opt -/srv/disk.img:/mnt:nosuid"],
        ["MountImages=/srv/disk.img:/mnt:root:rw:home:ro"],
        ["RootImage=/srv/disk.img", "RootImageOptions=home:ro"],
        *([["RootMStack=/srv"]] if box.version >= 262 else []),
    ]
    read_only = [
        ["RootImage=/srv/squash.img"],
        ["RootImage=/srv/disk.img", "RootImageOptions=ro"],
        ["MountImages=/srv/disk.img:/mnt:ro"],
    ]

    def is_refused(lines, *options):
        box.unit("app.service.d/image.conf", *lines)
        result = box.sandbox(*options, "app")
        return result.status == 1 and "writable image" in result.err

    assert [lines for lines in read_only if is_refused(lines, "--print")] == []
    assert [lines for lines in writable if not is_refused(lines, "--print")] == []
    assert is_refused(writable[0], "--no-preflight")
    assert is_refused(writable[0], "--exec-start", "--force")
