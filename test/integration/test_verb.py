# SPDX-License-Identifier: LGPL-2.1-or-later
"""The verb among the rest of systemd-analyze, compared with the system's own unpatched program."""

import re

import pytest

from harness.cache import PROJECT
from harness.roots import root_for

pytestmark = pytest.mark.targets("verb")

PATCHED = "/usr/lib/sandbox-shell/systemd-analyze"
SHARED = {"help", "version", "system", "user", "quiet", "json", "no-pager", "debugger", "debugger-arguments"}


def options_in(help_text):
    """Maps each long option to whether it needs an argument."""
    return {name: bool(equals) for name, equals in re.findall(r"(?m)^  (?:-\w|  ) --([\w-]+)(=?)", help_text)}


def test_tree_replaces_no_file_of_the_system(target, tree):
    files = [path.relative_to(tree) for path in tree.rglob("*") if not path.is_dir()]

    assert "usr/bin/sandbox-shell" in map(str, files)
    assert [file for file in files if (root_for(target.version) / file).exists()] == []


def test_verb_is_listed_and_has_libmount_and_seccomp(box):
    assert "sandbox-shell" in box.run(PATCHED, "--help").ok()
    assert "+SECCOMP" in box.run(PATCHED, "--version").ok()
    assert "libmount.so" in box.run("grep", "--text", "--only-matching", "libmount.so", PATCHED).ok()


def test_shared_options_may_precede_the_verb(box):
    path = box.unit("app.service", "Nice=1", "ExecStart=/bin/true")

    quiet = box.run(PATCHED, "--system", "-q", "sandbox-shell", "app", "nice")

    assert (quiet.ok(), quiet.err) == ("1\n", "")
    assert path in str(box.run(PATCHED, "--json=short", "--no-pager", "sandbox-shell", "--print", "app").json())


def test_other_options_are_refused_on_either_side(box):
    box.unit("app.service", "ExecStart=/bin/true")
    valid = {
        "recursive-errors": "yes",
        "image-policy": "*",
        "base-time": "now",
        "machine": ".host",
        "host": "localhost",
    }
    options = options_in(box.run("systemd-analyze", "--help").ok())
    assert {"root", "instance", "host", "order"} <= options.keys()

    for name in options.keys() - SHARED:
        option = f"--{name}={valid.get(name, '1')}" if options[name] or name in ("man", "generators") else f"--{name}"
        for words in ([option, "sandbox-shell"], ["sandbox-shell", option]):
            # The verb's --host-tools makes "--host" an abbreviation, which is refused for its argument.
            result = box.run(PATCHED, *words, "app", "echo", "ran")
            assert (result.status, result.out) == (1, ""), words
            assert f"--{name}" in result.err


def test_other_verbs_refuse_the_verbs_options(box):
    options = options_in(box.run(PATCHED, "sandbox-shell", "--help").ok())
    assert "print" in options

    for name in options.keys() - SHARED:
        result = box.run(PATCHED, "timespan", f"--{name}=1" if options[name] else f"--{name}", "1s")
        assert (result.status, result.out) == (1, ""), name


@pytest.mark.parametrize(
    "arguments",
    [
        "timespan 1s",
        "timespan 1s --no-p --pro=strict",
        "--dr=/x timespan 1s",
        "exit-status --j=short 226",
        "--json=short timespan 1s",
        "unit-shell systemd-journald echo -q",
    ],
)
def test_other_verbs_behave_as_before(box, arguments):
    patched, original = (box.run(program, *arguments.split()) for program in (PATCHED, "systemd-analyze"))

    assert (patched.status, patched.out) == (original.status, original.out)
    assert patched.err.replace(", sandbox-shell", "") == original.err


def test_upstream_integration_test_passes(box):
    patch = next(PROJECT.glob("patches/0002-*.patch")).read_text()
    section = patch.partition("+++ b/test/units/TEST-65-ANALYZE.sh\n")[2]
    script = "".join(re.findall(r"(?m)^\+(.*\n)", section))
    # Stand-ins for the three functions of upstream's util.sh that the test calls.
    prelude = f"""
        PATH={PATCHED.rpartition("/")[0]}:$PATH
        assert_eq() {{ [[ $1 == "$2" ]]; }}
        assert_in() {{ [[ $2 =~ $1 ]]; }}
        assert_rc() {{ local status=0; "${{@:2}}" || status=$?; assert_eq "$status" "$1"; }}
        set -x
    """

    assert "sandbox-shell" in script
    box.ok(prelude + script)
