# SPDX-License-Identifier: LGPL-2.1-or-later
"""A mistake never gives a weaker sandbox unnoticed, and a hostile file harms neither us nor the terminal."""

import re

import pytest

TRUE = "ExecStart=/bin/true"

# Each with a word of the manager's reason.
BAD_PROPERTIES = {
    "ProtectKernelLog=yes": "Unknown key",
    "protecthome=yes": "Unknown key",
    "ProtectHome=yes # note": "parse",
    "NoNewPrivileges=ja": "parse",
    "UMask=999": "parse",
    "ReadOnlyPaths=/srv relative": "not absolute",
    "WorkingDirectory=relative": "not absolute",
    "User=a:b": "a:b",
    "SystemCallFilter=~@nonsense": "@nonsense",
    "SystemCallFilter=~no_such_call": "no_such_call",
    "CapabilityBoundingSet=~CAP_NONE": "CAP_NONE",
    "RestrictAddressFamilies=~AF_NONE": "AF_NONE",
    "IPAddressDeny=300.1.1.1": "300.1.1.1",
    "MemoryMax=lots": "lots",
    "Environment=A=%Z": "specifier",
    'InaccessiblePaths="/srv': "/srv",
    "StateDirectory=../up": "../up",
    "RuntimeDirectory=fine /absolute": "/absolute",
    "RuntimeDirectoryPreserve=perhaps": "perhaps",
    "NFTSet=nonsense": "NFTSet",
    "Slice=no.service": "no.service",
}


def is_refused(result, *words):
    return (result.status, result.out) == (1, "") and all(word in result.err for word in words)


def not_refused(session, properties, *options):
    results = {line: session.sandbox(*options, "-p", line, "app", "echo", "ran") for line in properties}
    return {line: result for line, result in results.items() if not is_refused(result, properties[line])}


def ignored_lines(box, *arguments):
    settings = box.sandbox("--print", "--json=short", *arguments).json()["settings"]
    return [(entry["file"], entry["line"]) for entry in settings if entry["fate"] == "ignored"]


def test_property_that_the_manager_rejects_or_ignores(box):
    box.unit("app.service", "RuntimeDirectory=app", TRUE)

    assert not_refused(box, BAD_PROPERTIES, "--quiet", "--no-preflight") == {}


def test_bad_property_is_not_hidden_by_a_good_one(box):
    box.unit("app.service", TRUE)

    assert is_refused(box.sandbox("-p", "ProtectHome=ja", "-p", "ProtectHome=no", "app", "echo", "ran"), "=ja")


@pytest.mark.parametrize(
    "silence",
    [
        "systemd-analyze log-level err",
        "systemctl mask --now --runtime systemd-journald{.socket,-dev-log.socket,.service}",
    ],
    ids=["level", "no-journal"],
)
def test_properties_are_checked_when_the_manager_is_not_heard(box, silence):
    box.unit("app.service", TRUE)
    box.ok(silence)

    assert not_refused(box, {"ProtectHome=ja": "parse"}) == {}


def test_properties_of_a_user_who_cannot_read_the_journal(box, user):
    user.unit("app.service", TRUE)
    box.ok("chmod 0700 /run/log/journal")
    assert user.run("journalctl", "--user", "--quiet").out == ""
    sockets = box.ok("ls -i /run/user/1500/systemd/{private,notify}")

    assert not_refused(user, {line: BAD_PROPERTIES[line] for line in list(BAD_PROPERTIES)[:7:2]}) == {}
    assert user.sandbox("-p", "Nice=4", "app", "nice").ok() == "4\n"
    user.run("env", "SYSTEMD_LOG_LOCATION=1", "sandbox-shell", "--user", "-p", "Nice=4", "app", "true").ok()
    # An old "systemd-analyze verify" would put its own in their place.
    assert box.ok("ls -i /run/user/1500/systemd/{private,notify}") == sockets


@pytest.mark.targets("247", "252", "257", "262", "asan")
def test_properties_are_refused_if_nothing_can_check_them(box, user):
    user.unit("app.service", TRUE)
    box.ok("chmod 0700 /run/log/journal; rm /usr/bin/systemd-analyze")

    assert is_refused(user.sandbox("-p", "Nice=4", "app", "nice"), "journal")
    assert user.sandbox("app", "echo", "ran").ok() == "ran\n"


def test_no_argument_becomes_a_line(box):
    box.unit("app@.service", "WorkingDirectory=-/%I", "User=nobody", TRUE)
    box.unit("app.service", "User=nobody", TRUE)

    for end in ("\n", "\r", "\\\n"):
        line = f"{end}User=root"
        for options in (["-p", f"Nice=1{line}"], ["-p", f"Nice{line}"], [f"--drop=Nice{line}"], ["-E", f"A{line}"]):
            assert is_refused(box.sandbox(*options, "app", "id", "-un")), options
        assert box.sandbox("-E", f"A=1{line}", "app", "sh", "-c", "id -un", line).ok() == "nobody\n"
        assert box.sandbox("app", f"/bin/id{line}").status in (1, 203)

    assert is_refused(box.sandbox("-p", "[Unit]", "app", "id", "-un"))
    assert is_refused(box.sandbox(r"app@x\x0aUser\x3droot", "id", "-un"), "WorkingDirectory")


def test_final_backslash_does_not_swallow_the_next_property(box):
    box.unit("app.service", TRUE)

    assert box.sandbox("-p", "SyslogIdentifier=a\\", "-p", "User=nobody", "app", "id", "-un").ok() == "nobody\n"


def test_ignored_lines_are_ignored_and_named(box):
    unit = box.unit(
        "app.service",
        *(
            "ProtectHome=yes # note",
            "# A comment",
            "ProtectKernelLog=yes",
            "Nice=3",
            "Nice=\\",
            "high",
            "no equals sign",
        ),
        *("RuntimeDirectory=/absolute", "RuntimeDirectory=app", TRUE, "[Unit]", "User=nobody"),
    )
    drop_in = box.unit("app.service.d/more.conf", "", "UMask=999")
    expected = [*((unit, number) for number in (2, 4, 6, 8, 9, 13)), (drop_in, 3)]

    assert box.sandbox("app", "sh", "-c", "ls /home; nice; id -un; umask").ok() == "tester\n3\nroot\n0022\n"
    assert box.sandbox("-p", "Nice=4", "app", "nice").ok() == "4\n"
    assert ignored_lines(box, "app") == expected
    text = box.sandbox("--print", "app").ok()
    assert [place for place in expected if "{}:{}:".format(*place) not in text] == []


@pytest.mark.parametrize(
    "line", ["WorkingDirectory=relative", "User=a:b", "[Broken", "Environment=A=\udcff"], ids=ascii
)
def test_fatal_line_ends_only_its_drop_in(box, line):
    show = "/usr/bin/printenv BEFORE AFTER NEXT"
    box.unit("app.service", "Type=oneshot", "StandardOutput=file:/run/seen", f"ExecStart=-{show}")
    path = box.unit("app.service.d/1.conf", "Environment=BEFORE=before", line, "Environment=AFTER=after")
    box.unit("app.service.d/2.conf", "Environment=NEXT=next")
    box.start("app")

    assert box.sandbox("app", *show.split()).out == box.read("/run/seen") == "before\nnext\n"
    assert (path, 3) in ignored_lines(box, "app")


def test_fatal_line_in_the_unit_is_named(box):
    path = box.unit("app.service", "WorkingDirectory=relative", "User=nobody", TRUE)

    assert is_refused(box.sandbox("app", "echo", "ran"), f"{path}:2", "not absolute")


def test_control_characters_never_reach_the_terminal(box):
    mark = "\x1b]0;title\x07\x9b31m\x08\x7f\u202e"
    cases = [
        [f"Environment=A={mark}", f"Key{mark}=1", f"ProtectHome={mark}", mark, f"[{mark[2:5]}]"],
        [f"ReadWritePaths=/missing{mark}"],
        [f"WorkingDirectory=/missing{mark}"],
        [f"WorkingDirectory={mark}"],
        [f"EnvironmentFile=/missing{mark}"],
        [f"User={mark}"],
        [f"RuntimeDirectory=a{mark}", f"TemporaryFileSystem=/srv/{mark}", f"ExecStart=+/bin/{mark}"],
    ]
    raw = []

    for lines in cases:
        path = box.write(f"/root/{mark}/app.service", "\n".join(["[Service]", *lines, ""]))
        for mode in (["true"], ["--print"], ["--print", "--json=pretty"], ["--why", "true"], ["--mounts"]):
            result = box.sandbox(path, *mode)

            assert result.out + result.err
            raw += re.findall(".*[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e].*", result.out + result.err)

    assert raw == []


def test_oversized_endless_and_binary_files(box):
    box.unit("app.service", TRUE)
    box.ok(r"""
        cd /root
        { echo '[Service]'; printf Environment=A=; head -c 2M /dev/zero | tr '\0' a; } >line.service
        { echo '[Service]'; head -c 3M < <(yes 'Environment=A=1 \'); } >continued.service
        { echo '[Service]'; head -c 7M < <(yes Nice=1); } >lines.service
        { echo '[Service]'; printf Environment=A=; head -c 500K < <(yes %n | tr -d '\n'); } >expanding.service
        truncate -s 1T sparse.service
        head -c 90K /dev/zero >zeros.service""")
    expected = {
        "/root/line.service": "too long",
        "/root/continued.service": "too long",
        "/root/lines.service": "more than",
        "/root/expanding.service": "too long",
        "/root/sparse.service": "too large",
        "/root/zeros.service": "Not a service",
        "/dev/zero": "too large",
        "<(yes '# comment')": "too large",
        "/bin/busybox": "/bin/busybox:",
        "/etc/passwd": "Not a service",
        "/root": "directory",
    }
    # The sanitizers reserve far more address space than they use.
    limit = "" if "ASAN_OPTIONS" in " ".join(box.enter) else "ulimit -v 100000;"

    results = {file: box.sh(f"{limit} sandbox-shell --name=app --file {file} echo ran") for file in expected}

    assert {file: result for file, result in results.items() if not is_refused(result, expected[file])} == {}
    assert max(len(result.err) for result in results.values()) < 2000


def test_large_unit_runs(box):
    box.unit("app.service", *(f"Environment=V{number}={number}" for number in range(2000)), TRUE)

    assert box.sandbox("-p", "Nice=1", "app", "printenv", "V0", "V1999").ok() == "0\n1999\n"
