# SPDX-License-Identifier: LGPL-2.1-or-later
"""Colours, links, the pager and messages obey the same variables in both builds. The verb runs systemd's own code."""

import json
import re
import shlex

import pytest

ESCAPE = re.compile(r"\x1b\[[0-9;:]*m|\x1b\]8;;[^\x1b]*\x1b\\")
RED = "\x1b[0;1;31m"
LINK = "\x1b]8;;"
ONE_OF_256 = "38:5:"
NOT_FOUND = "Unit nothing.service not found."

PAGED = ("--help", "--print app", "--mounts app", "--explain=/usr app", "--json=pretty --print app")
COLOURED = (*PAGED, "--why app touch /usr/file", "nothing")

FAKE_PAGER = """#!/bin/sh
echo "<${0##*/}|$*|$LESSSECURE|$LESS|$LESSCHARSET>"
exec /bin/cat
"""

# sd_pid_get_owner_uid() goes by the slice.
IN_OWN_SESSION = "systemd-run --quiet --scope --slice=user-0.slice env"


@pytest.fixture
def box(box):
    box.unit("app.service", "User=nobody", "ProtectSystem=strict", "PrivateTmp=yes", "ExecStart=/bin/true")
    return box


def command(environment, arguments):
    return ["env", *shlex.split(environment), "/usr/bin/sandbox-shell", *arguments.split()]


def on_terminal(box, environment, arguments, columns=80):
    terminal = box.terminal(*command(environment, arguments), columns=columns)
    terminal.wait()
    return terminal.output.replace("\r", "")


def on_pipes(box, environment, arguments):
    result = box.run("env", "TERM=xterm", *command(environment, arguments))
    return result.out + result.err


def test_colours_and_links(box):
    for arguments in COLOURED:
        assert "\x1b[" in on_terminal(box, "", arguments), arguments
        assert "\x1b[" in on_pipes(box, "SYSTEMD_COLORS=1", arguments), arguments
        assert "\x1b" not in on_terminal(box, "NO_COLOR=", arguments), arguments
        assert "\x1b" not in on_pipes(box, "", arguments), arguments

    for run, environment, expected in [
        (on_terminal, "", {"colour", "256", "link"}),
        (on_terminal, "TERM=dumb", set()),
        (on_terminal, "-u TERM", set()),
        (on_terminal, "SYSTEMD_COLORS=0", set()),
        (on_terminal, "SYSTEMD_COLORS=auto-16", {"colour", "link"}),
        (on_terminal, "SYSTEMD_COLORS=auto-256 NO_COLOR=1", set()),
        (on_terminal, "SYSTEMD_COLORS=1 NO_COLOR=1 TERM=dumb", {"colour", "256", "link"}),
        (on_terminal, "SYSTEMD_URLIFY=0", {"colour", "256"}),
        (on_pipes, "SYSTEMD_COLORS=16", {"colour", "link"}),
        (on_pipes, "SYSTEMD_COLORS=256", {"colour", "256", "link"}),
        (on_pipes, "SYSTEMD_COLORS=auto-256", set()),
        (on_pipes, "SYSTEMD_URLIFY=1", {"link"}),
    ]:
        text = run(box, environment, "--print app")
        signs = {"colour": "\x1b[", "256": ONE_OF_256, "link": LINK}
        assert "User=nobody" in text
        assert {name for name, sign in signs.items() if sign in text} == expected, environment

    pretty = on_terminal(box, "", "--json=pretty --print app")
    assert '"\x1b[0;32munit\x1b[0m" : "\x1b[0;32mapp.service\x1b[0m"' in pretty
    assert "\x1b[0;1;34m2\x1b[0m" in pretty
    assert "\x1b[0;1;39mfalse\x1b[0m" in pretty
    short = on_terminal(box, "SYSTEMD_COLORS=1", "--json=short --print app")
    assert json.loads(short).keys() == json.loads(ESCAPE.sub("", pretty)).keys()


def test_choice_of_pager(box):
    for path in ("/all/chosen", "/all/other", "/all/pager", "/all/less", "/all/more", "/some/more"):
        box.write(path, FAKE_PAGER, 0o755)
    box.write("/all/broken", "#!/nonexistent\n", 0o755)

    def pager(environment, arguments="--print app", run=on_terminal):
        """Returns the pager's name, its arguments, $LESSSECURE, $LESS and $LESSCHARSET."""
        text = run(box, environment if "PATH=" in environment else f"{environment} PATH=/all", arguments)
        assert re.search(r"ProtectSystem|--help", text), environment
        match = re.search(r"<(\w+\|.*)>", text)
        return match and match[1]

    for arguments in PAGED:
        assert pager("", arguments) == "less||1|FRSXMK|utf-8", arguments
        assert not pager("", f"--no-pager {arguments}"), arguments
    assert not pager("", "--json=short --print app")
    assert not pager("", run=on_pipes)

    for environment, expected in {
        "TERM=dumb": None,
        "PAGER=cat": None,
        "SYSTEMD_PAGER= PAGER=chosen SYSTEMD_PAGERSECURE=0": None,
        "SYSTEMD_LESS=R SYSTEMD_LESSCHARSET=latin1 LESS=X": "less||1|R|latin1",
        "LC_ALL=C": "less||1|FRSXMK|",
        "SYSTEMD_PAGERSECURE=0 LESSSECURE=1": "pager|||FRSXMK|utf-8",
        "SYSTEMD_PAGERSECURE=0 'PAGER=chosen -a b'": "chosen|-a b||FRSXMK|utf-8",
        "SYSTEMD_PAGERSECURE=1 SYSTEMD_PAGER=chosen PAGER=other": "chosen||1|FRSXMK|utf-8",
        # A pager that cannot be run must not swallow the answer.
        "SYSTEMD_PAGERSECURE=1 PAGER=missing": "less||1|FRSXMK|utf-8",
        "SYSTEMD_PAGERSECURE=1 PAGER=broken": "less||1|FRSXMK|utf-8",
        "SYSTEMD_PAGERSECURE=0 PATH=/some": "more|||FRSXMK|utf-8",
        "SYSTEMD_PAGERSECURE=0 PATH=/none": None,
        # Borrowed privileges must not reach a pager that can start a shell.
        f"{IN_OWN_SESSION} PAGER=chosen": "pager|||FRSXMK|utf-8",
        f"{IN_OWN_SESSION} PAGER=chosen SUDO_UID=1500": "less||1|FRSXMK|utf-8",
        f"{IN_OWN_SESSION} PAGER=chosen SUDO_UID=1500 PATH=/some": None,
        f"{IN_OWN_SESSION} PAGER=chosen SYSTEMD_PAGERSECURE=maybe": "less||1|FRSXMK|utf-8",
        f"{IN_OWN_SESSION.replace('user-0', 'user-1500')} PAGER=chosen": "less||1|FRSXMK|utf-8",
    }.items():
        assert pager(environment) == expected, environment


def test_table_is_cut_only_where_it_cannot_be_scrolled(box):
    def widest(text):
        return max(len(row) for row in ESCAPE.sub("", text).splitlines())

    whole = on_pipes(box, "COLUMNS=40", "--mounts app")
    assert widest(whole) > 60
    assert widest(on_terminal(box, "PATH=/none", "--mounts app", columns=40)) == widest(whole)

    cut = on_terminal(box, "", "--no-pager --mounts app", columns=40)
    assert widest(cut) == 40
    assert "…" in cut

    cut = on_terminal(box, "COLUMNS=60 LC_ALL=C", "--no-pager --mounts app", columns=40)
    assert widest(cut) == 60
    assert "..." in cut

    assert re.match(r"\x1b\[(0;)?4mPATH", cut)
    assert on_terminal(box, "TERM=linux", "--no-pager --mounts app").startswith("PATH")


def test_messages(box):
    assert on_terminal(box, "", "nothing") == f"{RED}{NOT_FOUND}\x1b[0m\n"
    assert on_terminal(box, "SYSTEMD_LOG_COLOR=0", "nothing") == f"{NOT_FOUND}\n"

    message = re.escape(NOT_FOUND) + "\n"
    for environment, pattern in {
        "SYSTEMD_LOG_COLOR=1": message,
        "SYSTEMD_LOG_LEVEL=err": message,
        "SYSTEMD_LOG_LEVEL=2": "",
        "SYSTEMD_LOG_LEVEL=debug,console:crit": "",
        "SYSTEMD_LOG_LEVEL=info,journal:crit": message,
        "SYSTEMD_LOG_LEVEL=loud": "Failed to parse .*loud.*\n" + message,
        "SYSTEMD_LOG_TIME=1 TZ=UTC": r"\w{3} \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC " + message,
        "SYSTEMD_LOG_LOCATION=1": r"\S*sandbox-[\w-]+\.c:\d+: " + message,
        "SYSTEMD_LOG_TARGET=console": message,
        "SYSTEMD_LOG_TARGET=null": "",
        "SYSTEMD_LOG_TARGET=journal": "",
    }.items():
        assert re.fullmatch(pattern, on_pipes(box, environment, "nothing")), environment

    box.wait_until(f"journalctl --priority=err..err --output=cat | grep -Fx '{NOT_FOUND}'")


def test_answer_that_cannot_be_written_is_an_error(box):
    for option in "--print", "--print --json=short", "--explain=/srv", "--mounts":
        assert box.sh(f"sandbox-shell {option} app >/dev/full").status == 1, option
