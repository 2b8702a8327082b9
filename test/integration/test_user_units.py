# SPDX-License-Identifier: LGPL-2.1-or-later
"""User services, without root."""

import pytest

# Says who owns root's files, and whether /tmp is the host's.
PROBE = "#!/bin/sh\nid -u; stat -c %u /etc/passwd; test -e /tmp/of-the-host; echo $?\n"


def compare_with_service(box, user, *lines):
    box.write("/tmp/of-the-host", "")
    probe = box.write("/usr/local/bin/probe", PROBE, 0o755)
    user.unit("app.service", *lines, "Type=oneshot", "StandardOutput=file:%h/seen", f"ExecStart={probe}")
    user.start("app")

    result = user.sandbox("app", probe)

    assert result.ok() == user.read("seen")
    return result


def test_settings_and_specifiers_are_the_users(user):
    user.unit("app.service", "Environment=A=%n B=%t C=%h", "UMask=0077", "ExecStart=/bin/true")

    result = user.sandbox("app", "sh", "-c", "id -un; umask; echo $A $B $C; exit 9")

    assert result.out.split() == ["tester", "0077", "app.service", "/run/user/1500", "/home/tester"]
    assert result.status == 9


@pytest.mark.before(254)
def test_skipped_sandboxing_is_reproduced_and_reported(box, user):
    result = compare_with_service(box, user, "PrivateTmp=yes")

    assert result.out.split() == ["1500", "0", "0"]
    assert "PrivateTmp" in result.err
    assert "PrivateUsers" in result.err


@pytest.mark.since(254)
def test_implied_user_namespace_is_reproduced_and_reported(box, user):
    result = compare_with_service(box, user, "PrivateTmp=yes")

    assert result.out.split() == ["1500", "65534", "1"]
    assert "PrivateTmp" in result.err
    assert "PrivateUsers" in result.err


def test_sandboxing_without_user_namespaces_is_reproduced_and_reported(box):
    box.unit("user@.service.d/no-user-namespaces.conf", "RestrictNamespaces=~user")

    result = compare_with_service(box, box.as_user(), "PrivateTmp=yes")

    assert result.out.split() == ["1500", "0", "0"]
    assert "PrivateTmp" in result.err


def test_explicit_user_namespace(box, user):
    assert compare_with_service(box, user, "PrivateUsers=yes", "PrivateTmp=yes").out.split() == ["1500", "65534", "1"]


def test_runtime_directory_adds_no_namespace(box, user):
    assert compare_with_service(box, user, "RuntimeDirectory=app").out.split() == ["1500", "0", "0"]


def test_running_services_runtime_directory_survives(box, user):
    user.unit("app.service", "RuntimeDirectory=app", "Type=exec", "ExecStart=/bin/sleep infinity")
    user.start("app")

    user.sandbox("app", "sh", "-c", 'touch "$RUNTIME_DIRECTORY/ours"').ok()
    box.wait_for_tool_to_end()

    assert user.exists("/run/user/1500/app/ours")


def test_failed_setup_names_the_line(user):
    path = user.unit("app.service", "WorkingDirectory=/missing", "ExecStart=/bin/true")

    result = user.sandbox("app", "true")

    assert result.status == 200
    assert "200/CHDIR" in result.err
    assert f"{path}:2" in result.err


def test_interactive_shell(user):
    user.unit("app.service", "Environment=A=1", "ExecStart=/bin/true")
    shell = user.terminal("sandbox-shell", "--user", "app")
    shell.expect_prompt()

    assert shell.ask("echo $(id -un) $A") == "tester 1"
