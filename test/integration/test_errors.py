# SPDX-License-Identifier: LGPL-2.1-or-later
"""A mistake gets a message and status 1, and nothing runs."""

import pytest


def assert_refused(result, *words):
    assert (result.status, result.out) == (1, "")
    for word in words:
        assert word in result.err


@pytest.fixture(autouse=True)
def _app(box):
    box.unit("app.service", "ExecStart=/bin/true")


def test_missing_unit(box):
    assert_refused(box.sandbox("--quiet", "missing", "echo", "ran"), "missing.service", "not found")


def test_missing_file(box):
    assert_refused(box.sandbox("--file=/missing.service", "echo", "ran"), "/missing.service", "No such file")


def test_masked_unit(box):
    box.systemctl("mask", "gone.service").ok()

    assert_refused(box.sandbox("gone", "echo", "ran"), "gone.service", "masked")


def test_unit_that_is_no_service(box):
    assert_refused(box.sandbox("dbus.socket", "echo", "ran"), "dbus.socket", "service")


def test_template_without_an_instance(box):
    box.unit("web@.service", "ExecStart=/bin/true")

    assert_refused(box.sandbox("web@.service", "echo", "ran"), "web@", "instance")


def test_no_unit(box):
    assert_refused(box.sandbox(), "service")


@pytest.mark.parametrize(
    ("options", "word"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["-p", "nonsense"], "nonsense"),
        (["-p", "ProtectHome=perhaps"], "ProtectHome"),
        (["-p", "ProtectHomes=yes"], "ProtectHomes"),
        (["--drop=ProtectHomes"], "ProtectHomes"),
        (["-E", "1=2"], "'1'"),
        (["--pty", "--pipe"], "--pipe"),
        (["--json=long", "--print"], "long"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_option(box, options, word):
    assert_refused(box.sandbox(*options, "app", "echo", "ran"), word)


def test_no_privileges(box):
    assert_refused(box.as_user(manager=False).run("sandbox-shell", "app", "echo", "ran"), "root")


def test_no_system_manager(box):
    result = box.run("unshare", "--mount", "sh", "-c", "busybox mount -t tmpfs x /run && sandbox-shell app echo ran")

    assert_refused(result, "systemd")


def test_no_user_manager(box):
    assert_refused(box.as_user(manager=False).sandbox("app", "echo", "ran"), "user", "manager")
