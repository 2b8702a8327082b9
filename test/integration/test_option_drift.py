# SPDX-License-Identifier: LGPL-2.1-or-later
"""Both front ends, both manuals and all completions offer the same options."""

import re

import pytest

from harness.cache import PROJECT

# Each front end's --help is compared with the same documents, and so with the other's.
pytestmark = pytest.mark.targets("262", "verb")

OPTION = r"(?<![\w-])(--[a-z][a-z-]*|-[a-zA-Z])(?![\w-])"


def read(pattern):
    (path,) = PROJECT.glob(pattern)
    return path.read_text()


def added_by_patch(path):
    section = read("patches/0002-*.patch").partition(f"+++ b/{path}\n")[2].partition("\ndiff --git")[0]
    return "".join(re.findall(r"(?m)^\+(.*\n)", section))


def long_only(options):
    return {option for option in options if option.startswith("--")}


def in_docbook_terms(text):
    terms = re.findall(r"(?s)<term>\s*<option>(.*?)</term>", text)
    return {match[1] for term in terms if (match := re.match(OPTION, term))}


def in_zsh(text):
    """Takes the names that stand right before a description."""
    pairs = re.findall(r"\{(-\w)\+?,(--[a-z-]+)=?\}'\[", text)
    return {name for pair in pairs for name in pair} | set(re.findall(r"(--[a-z][a-z-]*?)(?:=-?)?\[", text))


def completed_by_bash(box, script, *words):
    """What the registered function offers for "--". The stand-in does what bash-completion would do here."""
    box.write("/root/completion", script)
    offered = box.run(
        "bash",
        "-c",
        """_init_completion() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=-- prev=${words[-2]}; }
           . /root/completion
           COMP_WORDS=("$@" --) COMP_CWORD=$# COMP_LINE="$* --"
           COMP_POINT=${#COMP_LINE}
           [[ $(complete -p "$1") =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}" "$1" -- "${!#}"
           echo "${COMPREPLY[@]}" """,
        "bash",
        *words,
    ).ok()
    return set(re.findall(OPTION, offered))


@pytest.fixture
def offered(box):
    """The short and long options in --help."""
    lines = re.findall(r"(?m)^ +(?:(-\w),? +)?(--[a-z-]+)", box.sandbox("--help").ok())
    return {name for pair in lines for name in pair if name}


def test_help_has_the_modules_options(offered):
    rows = re.findall(r"""X\(\w+, +(?:0|'(\w)'), +"([\w-]+)",""", read("src/analyze-sandbox/sandbox-options.h"))

    assert rows
    assert {f"--{name}" for _, name in rows} | {f"-{letter}" for letter, _ in rows if letter} <= offered


def test_manual(offered):
    assert in_docbook_terms(read("man/sandbox-shell.xml")) == offered


def test_bash_completion(box, offered):
    script = read("shell-completion/bash/*sandbox-shell*")

    assert long_only(completed_by_bash(box, script, "sandbox-shell")) == long_only(offered)


def test_zsh_completion(offered):
    assert in_zsh(read("shell-completion/zsh/_sandbox-shell*")) == offered


def test_fish_completion(offered):
    declarations = re.findall(r"(?m)^\w.*?(?: -s (\w))? -l ([\w-]+)", read("shell-completion/fish/*.fish"))

    assert {f"--{name}" for _, name in declarations} | {f"-{short}" for short, _ in declarations if short} == offered


def test_manual_section_in_the_patch(offered):
    section = added_by_patch("man/systemd-analyze.xml")
    general = re.search(r"(?s)Of the general options(.*?)</para>", section)[1]
    own = in_docbook_terms(section)

    assert long_only(own) | set(re.findall(OPTION, general)) == long_only(offered)
    # systemd-analyze(1) describes the general ones, with their short forms, elsewhere.
    assert own - long_only(own) == offered - long_only(offered) - {"-h", "-q", "-A"}


def test_bash_completion_in_the_patch(offered):
    words = re.search(r"comps='(--help[^']*)'", added_by_patch("shell-completion/bash/systemd-analyze"))[1]

    assert set(words.split()) == long_only(offered)


def test_zsh_completion_in_the_patch(offered):
    assert in_zsh(added_by_patch("shell-completion/zsh/_systemd-analyze")) == offered
