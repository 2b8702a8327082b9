# SPDX-License-Identifier: LGPL-2.1-or-later
"""--why and --bisect on each of the failing cases. The real unit is the judge of the case and of the fix."""

import re

import pytest

from failing import CASES
from failing.case import key


def blamed(session, case, answer):
    """The culprits in the case's own terms, after checking that each is where the answer says."""
    found = set()
    for culprit in answer["culprits"]:
        line = f"{culprit['key']}={culprit['value']}"
        assert session.read(culprit["file"]).splitlines()[culprit["line"] - 1] == line
        found.add(key(line) if key(line) in case.culprits else line)
    return found


def check_why(session, case, answer):
    culprits = blamed(session, case, answer)

    assert culprits <= set(case.culprits), f"--why blames an innocent line: {answer}"
    assert answer["runs"] <= 1
    assert not answer["fix_verified"]
    if answer["verdict"] == "unknown" and case.unclear:
        return
    assert answer["verdict"] == ("settings" if case.culprits else "elsewhere"), f"--why: {answer}"
    assert bool(culprits) == bool(case.culprits)
    assert answer["stage"] == case.stage
    assert case.names in "\n".join(answer["evidence"]), f"--why: {answer}"


def check_bisect(session, case, answer):
    assert answer["verdict"] == ("settings" if case.culprits else "elsewhere"), f"--bisect: {answer}"
    assert blamed(session, case, answer) == set(case.culprits), f"--bisect: {answer}"
    assert case.names in "\n".join(answer["evidence"]), f"--bisect: {answer}"

    if case.fix:
        assert answer["fix_verified"], f"--bisect: {answer}"
        assert re.fullmatch(case.fix, answer["fix"].removeprefix("[Service]\n").strip())
    elif case.culprits:
        assert answer["advice"] or answer["fix_verified"]
    else:
        assert answer["fix"] is None


@pytest.mark.parametrize("case", [pytest.param(c, id=c.name, marks=pytest.mark.since(c.since)) for c in CASES])
def test_case(box, case):
    session = box.as_user() if case.user else box
    case.install(box, session)
    assert session.systemctl("start", case.unit).status != 0, "the case does not fail"

    why = session.sandbox("--why", "--json=short", case.unit).json()
    bisect = session.sandbox("--bisect", "--json=short", "--settle=0.3", case.unit).json()

    check_why(session, case, why)
    check_bisect(session, case, bisect)

    if bisect["fix_verified"]:
        assert case.once or session.systemctl("start", case.unit).status != 0, "the search has changed the service"
        session.write(f"{session.unit_directory}/{case.unit}.d/override.conf", bisect["fix"])
        session.systemctl("daemon-reload").ok()
        session.start(case.unit)
