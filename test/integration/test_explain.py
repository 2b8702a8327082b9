# SPDX-License-Identifier: LGPL-2.1-or-later
"""--explain= and --mounts say what the service may do with paths, and which line makes it so."""

import pytest

from failing.case import HARDENING

TESTS = {"see": "-e", "read": "-r", "write": "-w", "execute": "-x"}

TREE = """
mkdir -p /srv/{open/locked,hidden,private,empty,acl}
chmod 777 /srv/open /srv/open/locked
touch /srv/{open,open/locked,hidden,private,empty,acl}/file /tmp/file /home/tester/file
chmod 666 /srv/open/file /srv/open/locked/file
chmod 700 /srv/private
ln -s /srv/hidden/file /srv/open/link
ln -s loop /srv/open/loop
"""
LINES = (
    "ReadWritePaths=/srv/open",
    "ReadOnlyPaths=/srv/open/locked",
    "InaccessiblePaths=/srv/hidden",
    "TemporaryFileSystem=/srv/empty",
)


def explain(session, *paths):
    result = session.sandbox(*(f"--explain={path}" for path in paths), "--json=short", "app")
    result.ok()
    return {entry["path"]: entry for entry in result.json()["paths"]}


def keys(finding):
    return [culprit["key"] for culprit in finding["culprits"]]


def test_answers_agree_with_the_kernel_and_name_the_line(box):
    box.ok(TREE)
    box.unit("app.service", *HARDENING, *LINES, "ExecStart=/bin/true")
    expected = {
        "/srv/open/file": ("write", []),
        "/srv/open/locked/file": ("write", ["ReadOnlyPaths"]),
        "/srv/hidden/file": ("read", ["InaccessiblePaths"]),
        "/srv/open/link": ("read", ["InaccessiblePaths"]),
        "/srv/open/loop": ("read", []),
        "/srv/empty/file": ("see", ["TemporaryFileSystem"]),
        "/srv/private/file": ("read", []),
        "/tmp/file": ("see", ["PrivateTmp"]),
        "/home/tester/file": ("see", ["ProtectHome"]),
        "/usr/bin/id": ("execute", []),
        "/dev/null": ("write", []),
    }

    answers = explain(box, *expected)

    script = f"for p; do for t in {' '.join(TESTS.values())}; do test $t $p; printf $?; done; echo; done"
    truth = dict(zip(expected, box.sandbox("app", "sh", "-c", script, "sh", *expected).ok().split()))
    truth["/tmp/file"] = "1101"  # To write a missing file is to create it, which test(1) does not ask.
    assert {p: "".join("0" if a[o]["allowed"] else "1" for o in TESTS) for p, a in answers.items()} == truth
    assert {p: (o, keys(answers[p][o])) for p, (o, _) in expected.items()} == expected


def test_suggested_fixes_work(box):
    box.ok(TREE + "chmod 755 /home/tester; install -d -o www-data /srv/data")
    box.unit("app.service", *HARDENING, *LINES, "ExecStart=/bin/true")

    for path, operation in [
        ("/srv/data", "write"),
        ("/tmp/file", "read"),
        ("/home/tester/file", "read"),
        ("/srv/hidden/file", "read"),
    ]:
        fix = explain(box, path)[path][operation]["fix"]
        options = [f"--property={line}" for line in fix.splitlines()[1:]]
        assert box.sandbox(*options, "app", "test", TESTS[operation], path).status == 0, fix


def test_mode_and_acl_name_the_component(box):
    box.ok(TREE + "setfacl -m u:www-data:- /srv/acl/file")
    box.unit("app.service", "User=www-data", "ExecStart=/bin/true")

    answers = explain(box, "/srv/private/file", "/srv/acl/file")

    mode, acl = (" ".join(answer["read"]["evidence"]) for answer in answers.values())
    for fact in ("/srv/private ", "root", "0700", "same on the host"):
        assert fact in mode
    assert "ACL" in acl


def test_implied_setting_is_traced_to_its_line(box):
    box.ok("mkdir -m 777 /srv/data")
    path = box.unit("app.service", "Nice=1", "DynamicUser=yes", "ExecStart=/bin/true")

    text = box.sandbox("--explain=/srv/data", "app").ok()

    for fact in (f"{path}:3", "DynamicUser=yes", "ProtectSystem=strict", "ReadWritePaths=/srv/data"):
        assert fact in text


def test_unmapped_owner_is_named(box):
    box.ok("install -o tester -m 600 /dev/null /srv/file")
    box.unit("app.service", "PrivateUsers=yes", "ExecStart=/bin/true")

    read = explain(box, "/srv/file")["/srv/file"]["read"]

    assert (read["allowed"], keys(read)) == (False, ["PrivateUsers"])


def test_user_service(user):
    user.unit("app.service", "PrivateUsers=yes", "ProtectHome=read-only", "ExecStart=/bin/true")

    answer = explain(user, "/home/tester")["/home/tester"]
    mounts = user.sandbox("--mounts", "--json=short", "app").json()["mounts"]

    assert (answer["read"]["allowed"], answer["write"]["allowed"]) == (True, False)
    assert keys(answer["write"]) == ["ProtectHome"]
    assert [keys(mount) for mount in mounts if mount["path"] == "/home"] == [["ProtectHome"]]


def test_no_shell_is_needed_and_nothing_runs(box):
    box.ok("install -D /bin/busybox /srv/root/touch")
    box.unit("app.service", "RootDirectory=/srv/root", "ExecStartPre=/touch /ran", "ExecStart=/touch /ran")

    answers = explain(box, "/touch", "/etc/passwd")

    assert answers["/touch"]["execute"]["allowed"]
    assert keys(answers["/etc/passwd"]["see"]) == ["RootDirectory"]
    assert "RootDirectory=" in box.sandbox("--mounts", "app").ok()
    assert not box.exists("/srv/root/ran")


def test_looking_changes_nothing(box):
    box.ok("mkdir /var/lib/app; touch /var/lib/app/file")
    box.unit("app.service", "User=www-data", "StateDirectory=app", "CacheDirectory=app", "ExecStart=/bin/true")
    listing = "find /var/lib/app /var/cache -maxdepth 1 -printf '%p %u %m\n'"
    before = box.ok(listing)

    box.sandbox("--explain=/var/lib/app/file", "app").ok()
    box.sandbox("--mounts", "app").ok()

    box.wait_for_tool_to_end()
    assert box.ok(listing) == before


def test_mounts_give_each_difference_its_line(box):
    box.ok(TREE)
    path = box.unit("app.service", *LINES, *HARDENING, "ExecStart=/bin/true")
    expected = {
        "/": ("read-only", ["ProtectSystem"]),
        "/srv/open": ("writable", ["ReadWritePaths"]),
        "/srv/open/locked": ("read-only", ["ReadOnlyPaths"]),
        "/srv/hidden": ("inaccessible", ["InaccessiblePaths"]),
        "/srv/empty": ("replaced", ["TemporaryFileSystem"]),
        "/home": ("inaccessible", ["ProtectHome"]),
        "/tmp": ("replaced", ["PrivateTmp"]),
        "/dev": ("replaced", ["PrivateDevices"]),
    }

    mounts = box.sandbox("--mounts", "--json=short", "app").json()["mounts"]
    rows = [row.split() for row in box.sandbox("--mounts", "app").ok().splitlines()]

    assert {m["path"]: (m["differences"][0], keys(m)) for m in mounts if m["path"] in expected} == expected
    assert [row[-2:] for row in rows if row[0] == "/srv/hidden"] == [[LINES[2], f"{path}:4"]]


@pytest.mark.parametrize("option", ["--mounts", "--explain=/etc"])
def test_sandbox_that_cannot_be_set_up_is_diagnosed(box, option):
    path = box.unit("app.service", "ReadWritePaths=/missing", "ExecStart=/bin/true")

    result = box.sandbox(option, "app")

    assert result.status == 226
    assert f"{path}:2" in result.err


def test_unit_without_mounts_has_no_differences(box):
    box.unit("app.service", "ExecStart=/bin/true")

    assert box.sandbox("--mounts", "--json=short", "app").json()["mounts"] == []
