# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's examples give what it shows, and the JSON answers have the fields that it lists."""

import re
from xml.etree import ElementTree

import pytest

from harness.cache import PROJECT
from harness.process import TIMEOUT

MANUAL = ElementTree.parse(PROJECT / "man/sandbox-shell.xml").getroot()
EXAMPLES = {example.findtext("title"): example.findtext("programlisting") for example in MANUAL.iter("example")}

PROMPT = r"(?m)^(?:# |\[app\.service\] \S+\$ )"
ESCAPE_SEQUENCE = r"\x1b(?:\[[0-9;?!]*[a-zA-Z]|\].*?(?:\x07|\x1b\\)|[78])"


@pytest.fixture(autouse=True)
def app(box):
    box.write("/etc/systemd/system/app.service", MANUAL.findtext(".//*[@id='example-unit']") + "\n")


def screen_pattern(transcript):
    """An ellipsis stands for any lines if it is alone on its line, and else for any part of that line."""
    lines = transcript.split("\n")
    return "".join("(?:.*\n)*?" if line == "…" else re.escape(line).replace("…", ".*") + "\n" for line in lines)


def screen(terminal):
    return re.sub(ESCAPE_SEQUENCE, "", terminal.output).replace("\r", "")


def wait_for_prompts(terminal, count):
    while len(re.findall(PROMPT, screen(terminal))) < count:
        assert terminal.read(TIMEOUT), screen(terminal)


@pytest.mark.parametrize("title", EXAMPLES)
def test_example(box, title):
    transcript = EXAMPLES[title]
    terminal = box.terminal("env", "--chdir=/root", "PS1=# ", "bash", "--norc", columns=200)
    wait_for_prompts(terminal, 1)

    for n_prompts, command in enumerate(re.findall(PROMPT + "(.*)", transcript), start=2):
        terminal.send(f"{command}\n")
        wait_for_prompts(terminal, n_prompts)

    assert re.fullmatch(screen_pattern(transcript) + "# ", screen(terminal)), screen(terminal)


def field_names(value):
    if isinstance(value, dict):
        return set(value) | field_names(list(value.values()))
    return set().union(*map(field_names, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("option", ["--print", "--why", "--bisect", "--explain=/srv", "--mounts"])
def test_json_fields(box, option):
    section = option.strip("-").partition("=")[0].replace("bisect", "why")
    documented = {literal.text for literal in MANUAL.findall(f".//*[@id='json-{section}']//term/literal")}
    if "culprits" in documented:
        # Their fields are described once, for --why.
        documented |= {"key", "value", "file", "line"}

    assert field_names(box.sandbox("--json=short", option, "app").json()) == documented
