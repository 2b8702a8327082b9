# SPDX-License-Identifier: LGPL-2.1-or-later
"""Secrets stay as private as they were: out of files that others can read, the journal and our messages."""

import pytest

from harness.shell import Shell

SECRET = "swordfish"


@pytest.fixture(autouse=True)
def _app(box):
    box.write("/root/key", f"{SECRET}-loaded", 0o600)
    box.write("/root/variables", f"A={SECRET}-variable\n", 0o600)
    box.unit(
        "app.service",
        *("User=daemon", f"SetCredential=set:{SECRET}-set", "LoadCredential=loaded:/root/key"),
        *("EnvironmentFile=/root/variables", "ExecStart=/bin/sleep infinity"),
    )
    box.ok("chmod 0600 /etc/systemd/system/app.service")


def journal(box):
    return box.ok("journalctl --sync; journalctl --all --output=export")


def test_other_users_can_read_none_in_our_files(box):
    tool = box.spawn("sh", "-c", f"umask 0; B={SECRET}-caller exec sandbox-shell -E B app sh -c 'echo up; exec cat'")
    tool.expect("up\n")
    search = f"grep -rhoas -D skip '{SECRET}-[a-z]*' /run /tmp /var/tmp /dev/shm /proc/[0-9]*/environ || true"

    assert {f"{SECRET}-set", f"{SECRET}-caller"} <= set(box.ok(search).split())
    assert box.as_user(manager=False).ok(search) == ""


def test_variable_of_the_caller_is_not_shown_by_the_manager(box):
    shell = Shell(box, "-E", f"B={SECRET}-caller", "app")

    assert shell.ask("echo $B") == f"{SECRET}-caller"
    assert f"{SECRET}-caller" not in box.systemctl("show", shell.twin).ok()


def test_none_is_in_the_journal_our_messages_or_left_in_run(box):
    given = ("-E", f"B={SECRET}", "-p", f"SetCredential=more:{SECRET}")
    runs = [
        (0, "true", SECRET),
        (1, "false", SECRET),
        (203, "/missing", SECRET),
        (243, "-p", "LoadCredential=a:/missing", "true"),
        (243, "--why", "-p", "LoadCredential=a:/missing", "true"),
        (0, "--print"),
        (0, "--print", "--json=short"),
        (0, "--mounts"),
    ]

    for status, *arguments in runs:
        result = box.sandbox(*given, "app", *arguments)

        assert result.status == status or "--why" in arguments, arguments
        assert SECRET not in result.out + result.err, arguments

    assert "Sandbox of app.service" in journal(box)
    assert SECRET not in journal(box)
    assert box.run("grep", "-rls", "-D", "skip", SECRET, "/run", "/tmp").out == ""


@pytest.mark.parametrize("place", ["option", "file"])
def test_none_in_a_line_that_is_wrong_is_in_our_messages(box, place):
    lines = [
        f"SetCredential={SECRET}",
        f"SetCredential=a/b:{SECRET}",
        rf"SetCredential=a:{SECRET}\q",
        f"SetCredentials=a:{SECRET}",
        f"SetCredentialEncrypted=a:{SECRET}!",
        f"SetCredential a:{SECRET}",
    ]
    leaks = []

    for line in lines:
        if place == "file":
            box.unit("app.service.d/wrong.conf", line)
        for mode in (["true"], ["--print"], ["--print", "--json=short"]):
            result = box.sandbox("app", *(["-p", line] if place == "option" else []), *mode)
            leaks += [text for text in (result.out + result.err).splitlines() if SECRET in text]

    assert leaks == []
