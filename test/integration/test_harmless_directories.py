# SPDX-License-Identifier: LGPL-2.1-or-later
"""The directories that the manager keeps for a service are not deleted, moved, re-owned or changed."""

import pytest

from harness.shell import Shell, leaves_nothing

SLEEP = ("Type=exec", "ExecStart=/bin/sleep infinity")
IDENTITIES = ["User=tester", "DynamicUser=yes"]
MANAGED = ("StateDirectory=app", "CacheDirectory=app", "LogsDirectory=app", "RuntimeDirectory=app")
PATHS = "/var/lib/app /var/cache/app /var/log/app /run/app"


def listing(box):
    return box.ok("find {/var/{lib,cache,log},/run}/{,private/}app -printf '%p %y %i %U:%G %m %l\n' 2>&1 || true")


def as_service(box, script):
    """In the running service's own mounts and with its IDs."""
    pid, uid, gid = (box.show("app", name) for name in ("MainPID", "UID", "GID"))
    return box.run("nsenter", "--mount", f"--target={pid}", f"--setuid={uid}", f"--setgid={gid}", "sh", "-ec", script)


def fill(box):
    as_service(box, f"for d in {PATHS}; do mkdir -p $d/sub; echo data >>$d/sub/file; done").ok()


@pytest.mark.parametrize("identity", IDENTITIES)
def test_running_service_keeps_its_runtime_directory(box, identity):
    for preserve in ("no", "restart", "yes"):
        box.unit("app.service", identity, *MANAGED, f"RuntimeDirectoryPreserve={preserve}", *SLEEP)
        box.ok("systemctl daemon-reload; systemctl restart app")
        fill(box)
        before = listing(box)

        assert box.sandbox("app", "cat", "/run/app/sub/file").ok().startswith("data\n")
        assert box.sandbox("app", "-p", "WorkingDirectory=/missing", "true").status == 200
        assert box.sandbox("app", "--drop=RuntimeDirectoryPreserve", "true").status == 0
        assert box.sandbox("app", "-p", "RuntimeDirectoryPreserve=yes", "true").status == 0
        assert listing(box) == before, preserve
        fill(box)


@pytest.mark.parametrize("identity", IDENTITIES)
def test_service_starts_restarts_and_stops_beside_a_shell(box, identity):
    box.unit("app.service", identity, *MANAGED, "RuntimeDirectoryMode=0750", "SetCredential=a:b", *SLEEP)

    with leaves_nothing(box):
        early = Shell(box, "app")
        assert early.ask("touch /run/app/scratch; stat -c %a /run/app") == "750"

        box.start("app")
        assert as_service(box, "stat -c %a /run/app; ls /run/app").ok() == "750\n"
        assert early.ask("id -u") == box.show("app", "UID")
        late, last = Shell(box, "app"), Shell(box, "app")

        box.systemctl("restart", "app").ok()
        fill(box)
        before = listing(box)
        assert (early.exit(3), late.exit(4)) == (3, 4)
        assert listing(box) == before
        assert as_service(box, "cat /run/credentials/app.service/a").ok() == "b"
        fill(box)

        box.systemctl("stop", "app").ok()
        assert last.ask("cat /var/lib/app/sub/file") == "data\ndata"
        assert last.exit(5) == 5


def test_shell_keeps_its_credentials_when_the_service_stops(box):
    box.unit("app.service", "User=tester", "SetCredential=a:b", *SLEEP)
    box.start("app")
    shell = Shell(box, "app")

    box.systemctl("restart", "app").ok()
    assert shell.ask("cat $CREDENTIALS_DIRECTORY/a") == "b"
    box.systemctl("stop", "app").ok()
    assert shell.ask("cat $CREDENTIALS_DIRECTORY/a") == "b"


def test_scratch_directories_are_separate_and_the_last_shell_tidies_up(box):
    box.unit("app.service", "User=tester", "RuntimeDirectory=app/deep", *SLEEP)

    with leaves_nothing(box):
        first, second = Shell(box, "app"), Shell(box, "app")
        assert first.ask("touch /run/app/deep/first") == ""
        assert first.exit() == 0
        assert second.ask("touch /run/app/deep/second; ls /run/app/deep") == "second"
        assert second.exit() == 0


def test_runtime_directory_that_another_service_shares_survives(box):
    for name in ("app", "other"):
        box.unit(f"{name}.service", "User=tester", "RuntimeDirectory=app", *SLEEP)
    box.start("other")
    box.write("/run/app/socket", "")
    before = listing(box)

    assert box.sandbox("app", "true").status == 0
    assert box.sandbox("app", "-p", "User=daemon", "true").status == 0
    assert listing(box) == before


def test_user_service_that_starts_beside_a_shell_keeps_its_runtime_directory(box, user):
    user.unit("app.service", "RuntimeDirectory=app", *SLEEP)
    shell = Shell(user, "app")
    user.start("app")

    assert shell.exit() == 0
    assert user.exists("/run/user/1500/app")

    user.systemctl("stop", "app").ok()
    assert user.sandbox("app", "touch", "/run/user/1500/app/scratch").status == 0
    assert box.ok("find /run/user/1500 -name 'sandbox*' -o -path /run/user/1500/app") == ""


OTHER_SETTINGS = [
    ["-p", "User=daemon"],
    ["-p", "User=root"],
    ["-p", "User=nobody"],
    ["-p", "Group=adm"],
    ["-p", "DynamicUser=yes"],
    ["-p", "DynamicUser=no"],
    ["--drop=User"],
    ["--drop=DynamicUser"],
    ["-p", "User=daemon", "-p", "WorkingDirectory=/missing"],
    ["-p", "StateDirectoryMode=0700", "-p", "RuntimeDirectoryMode=0700"],
    ["--file=/etc/systemd/system/app.service", "--name=other"],
]


@pytest.mark.parametrize("state", ["running", "stopped"])
@pytest.mark.parametrize("identity", IDENTITIES)
def test_options_do_not_take_over_the_directories(box, identity, state):
    box.unit("app.service", identity, *MANAGED, *SLEEP)
    box.start("app")
    fill(box)
    if state == "stopped":
        box.systemctl("stop", "app").ok()
    before = listing(box)

    for options in OTHER_SETTINGS:
        unit = [] if options[0].startswith("--file") else ["app"]
        result = box.sandbox(*options, *unit, "--", "printenv", "STATE_DIRECTORY")

        assert result.out == "/var/lib/app\n" or result.status in (200, 217), options
        assert listing(box) == before, options


@pytest.mark.parametrize("reload", [False, True], ids=["edited", "reloaded"])
@pytest.mark.parametrize("identity", IDENTITIES)
def test_edited_unit_does_not_take_over_the_directories(box, identity, reload):
    box.unit("app.service", identity, *MANAGED, *SLEEP)
    box.start("app")
    fill(box)
    before = listing(box)

    for edited in ("User=daemon", "User=tester\nGroup=adm", "DynamicUser=yes\nUser=other", "", *IDENTITIES):
        box.unit("app.service", edited, *MANAGED, *SLEEP)
        if reload:
            box.systemctl("daemon-reload").ok()

        assert box.sandbox("app", "printenv", "STATE_DIRECTORY").ok() == "/var/lib/app\n"
        assert listing(box) == before, edited


def test_manual_changes_stay(box):
    box.unit("app.service", "User=tester", *MANAGED, "ConfigurationDirectory=app", *SLEEP)
    box.start("app")
    fill(box)
    box.ok("chmod 0710 /var/lib/app /run/app /etc/app; chgrp -R adm /var/log/app; chown daemon /var/cache/app/sub")
    before = listing(box)

    assert box.sandbox("app", "touch", "/var/lib/app/sub/file", "/var/log/app/sub/file").status == 0
    assert listing(box) == before
    assert box.ok("stat -c %a /etc/app") == "710\n"


def test_run_as_another_user_does_not_make_the_service_lose_its_new_directory(box):
    box.unit("app.service", "User=tester", *MANAGED, *SLEEP)
    shell = Shell(box, "-p", "DynamicUser=yes", "-p", "User=other", "app")

    box.start("app")
    assert shell.exit() == 0

    assert as_service(box, "touch /var/lib/app/x; stat -c %U /var/lib/app/").ok() == "tester\n"


@pytest.mark.parametrize("state", ["running", "stopped"])
def test_root_directory_gains_no_mount_points(box, state):
    box.unit(
        "app.service",
        *("RootDirectory=/srv/root", "User=tester", "RuntimeDirectory=app", "SetCredential=a:b", "MountAPIVFS=no"),
        *("Type=exec", "ExecStart=/bin/busybox sleep 1000"),
    )
    box.ok("install -D /bin/busybox /srv/root/bin/busybox; systemctl start app")
    if state == "stopped":
        box.systemctl("stop", "app").ok()
    before = box.ok("find /srv/root -printf '%p %m\n' | sort")

    with leaves_nothing(box):
        assert box.sandbox("app", "/bin/busybox", "cat", "/run/credentials/app.service/a").ok() == "b"
        assert box.sandbox("app", "--host-tools", "ls", "/run/app").status == 0

    assert box.ok("find /srv/root -printf '%p %m\n' | sort").splitlines() == before.splitlines()
