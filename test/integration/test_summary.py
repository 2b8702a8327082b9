# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tool says about its plan: the summary and --print."""

import json

import pytest


def test_summary_names_the_user_and_what_was_left_out(box):
    box.unit("app.service", "User=nobody", "Restart=always", "ExecStart=/bin/true")

    result = box.sandbox("app", "true")

    assert result.ok() == ""
    for fact in ("app.service", "nobody", "Restart", "ExecStart"):
        assert fact in result.err


def test_quiet_hides_the_summary(box):
    box.unit("app.service", "User=nobody", "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "app", "echo", "ran")

    assert (result.ok(), result.err) == ("ran\n", "")


def test_unknown_key_is_named(box):
    box.unit("app.service", "User=nobody", "ProtectKernelLog=yes", "ExecStart=/bin/true")

    result = box.sandbox("app", "id", "-un")

    assert result.ok() == "nobody\n"
    assert "ProtectKernelLog" in result.err


@pytest.mark.parametrize("prefix", ["+", "!"])
def test_less_confined_command_is_mentioned_and_not_imitated(box, prefix):
    box.unit("plain.service", "User=nobody", "ExecStart=/bin/true")
    box.unit("app.service", "User=nobody", f"ExecStart={prefix}/bin/true")

    result = box.sandbox("app", "id", "-un")

    assert result.ok() == "nobody\n"
    assert prefix in result.err
    assert prefix not in box.sandbox("plain", "true").err


def test_print_shows_each_line_with_its_origin_and_runs_nothing(box):
    fragment = box.unit("app.service", "StateDirectory=app", "Restart=always", "ExecStart=/bin/true")
    drop_in = box.unit("app.service.d/home.conf", "ProtectHome=yes")

    plan = box.sandbox("--print", "app", "-p", "Nice=5", "touch", "/srv/ran").ok()

    for fact in ("StateDirectory=app", "Restart=always", "ProtectHome=yes", "Nice=5", fragment, drop_in):
        assert fact in plan
    assert not box.exists("/srv/ran")
    assert not box.exists("/var/lib/app")


@pytest.mark.parametrize("mode", ["short", "pretty"])
def test_print_as_json(box, mode):
    path = box.unit("app.service", "ProtectHome=read-only", "ExecStart=/bin/true")

    plan = json.dumps(box.sandbox("--print", f"--json={mode}", "app").json())

    for fact in ("ProtectHome", "read-only", path):
        assert fact in plan


@pytest.mark.parametrize("options", [[], ["--json=short"]], ids=["text", "json"])
def test_print_hides_credential_values(box, options):
    box.unit("app.service", "SetCredential=token:swordfish", "ExecStart=/bin/true")

    result = box.sandbox("--print", *options, "app", "-p", "SetCredential=other:marlin")

    assert "token" in result.ok()
    assert "swordfish" not in result.out + result.err
    assert "marlin" not in result.out + result.err
