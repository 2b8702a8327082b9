# SPDX-License-Identifier: LGPL-2.1-or-later
"""A sandbox that cannot be set up is explained, and told apart from a command that fails."""

import signal

import pytest


@pytest.mark.parametrize(
    ("line", "status", "name"),
    [
        ("WorkingDirectory=/missing", 200, "CHDIR"),
        ("Group=missing", 216, "GROUP"),
        ("User=missing", 217, "USER"),
        ("ReadWritePaths=/missing", 226, "NAMESPACE"),
        ("BindPaths=/missing:/mnt", 226, "NAMESPACE"),
        ("StateDirectory=missing/below", 238, "STATE_DIRECTORY"),
        ("LoadCredential=key:/missing", 243, "CREDENTIALS"),
    ],
)
def test_failed_setup_names_the_line(box, line, status, name):
    box.write("/var/lib/missing", "a file where a directory should be")
    path = box.unit("app.service", "Nice=1", line, "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "app", "echo", "ran")

    assert (result.status, result.out) == (status, "")
    assert f"{status}/{name}" in result.err
    assert f"{path}:3" in result.err
    assert f"{path}:2" not in result.err


def test_missing_environment_file_names_the_line(box):
    path = box.unit("app.service", "EnvironmentFile=-/optional", "EnvironmentFile=/missing", "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "app", "echo", "ran")

    assert result.status != 0
    assert result.out == ""
    assert f"{path}:3" in result.err
    assert f"{path}:2" not in result.err


def test_line_in_a_drop_in_is_named(box):
    box.unit("app.service", "ReadWritePaths=/srv", "ExecStart=/bin/true")
    drop_in = box.unit("app.service.d/paths.conf", "# note", "ReadWritePaths=/missing")

    assert f"{drop_in}:3" in box.sandbox("app", "true").err


def test_missing_command_is_named(box):
    box.unit("app.service", "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "app", "/missing/program")

    assert result.status == 203
    assert "/missing/program" in result.err


@pytest.mark.parametrize("status", [200, 203, 226])
def test_command_with_a_setup_status_is_no_failed_setup(box, status):
    box.unit("app.service", "User=nobody", "PrivateTmp=yes", "ExecStart=/bin/true")

    # Up to 252 the manager mistakes most such runs, but not all.
    results = [box.sandbox("--quiet", "app", "sh", "-c", f"exit {status}") for _ in range(4)]

    assert {(result.status, result.err) for result in results} == {(status, "")}


def test_no_preflight_returns_the_status_without_a_diagnosis(box):
    path = box.unit("app.service", "ReadWritePaths=/missing", "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "--no-preflight", "app", "true")

    assert result.status == 226
    assert f"{path}:2" not in result.err


def test_death_by_the_system_call_filter_is_explained(box):
    path = box.unit("app.service", "SystemCallFilter=~uname", "ExecStart=/bin/true")

    result = box.sandbox("--quiet", "app", "uname")

    assert result.status == 128 + signal.SIGSYS
    for fact in ("SIGSYS", "SystemCallFilter", f"{path}:2"):
        assert fact in result.err
