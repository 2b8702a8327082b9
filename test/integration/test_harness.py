# SPDX-License-Identifier: LGPL-2.1-or-later
"""The harness keeps its own promises."""

import os
import select
import signal
import subprocess
import sys

import pytest

from harness.builds import SANITIZER_LINK_FLAGS
from harness.cache import PROJECT
from harness.process import TIMEOUT

FAULTY_CHILDREN = """
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char *argv[]) {
        close(2);
        if (fork() == 0) {
                char *volatile bytes = malloc(1);
                free(bytes);
                _exit(bytes[0]);
        }
        if (fork() == 0) {
                volatile int sum = INT_MAX;
                sum += argc;
                _exit(0);
        }
        while (wait(NULL) > 0);
}
"""


def test_container_has_its_version_no_network_and_no_running_daemon(box):
    assert box.systemctl("--version").ok().split()[1] == str(box.version)
    assert box.ok("tail -n +2 /proc/net/route") == ""
    for unit in ("redis-server.service", "nginx.service", "uuidd.socket"):
        assert (box.show(unit, "LoadState"), box.show(unit, "ActiveState")) == ("loaded", "inactive")


@pytest.mark.targets("asan")
def test_sanitizer_reports_of_forked_children_are_found(box, tmp_path):
    program = tmp_path / "faulty"
    flags = ["-fsanitize=address,undefined", *SANITIZER_LINK_FLAGS.split()]
    subprocess.run(["gcc", *flags, "-x", "c", "-o", program, "-"], input=FAULTY_CHILDREN, text=True, check=True)
    box.write("/root/faulty", program.read_bytes().decode(errors="surrogateescape"), 0o755)

    box.ok("/root/faulty")
    reports = box.sanitizer_reports()
    box.ok("rm /var/log/sanitizer/*")

    assert "heap-use-after-free" in reports
    assert "signed integer overflow" in reports
    assert "__asan_init" in box.ok("grep --text --only-matching __asan_init /usr/bin/sandbox-shell")


@pytest.mark.targets("262")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_container_ends_with_its_user(number):
    script = "from harness.container import boot\nwith boot(262) as box:\n print(box.leader, flush=True)\n input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}

    with subprocess.Popen([sys.executable, "-B", "-c", script], cwd=PROJECT / "test/integration", **pipes) as child:
        manager = os.pidfd_open(int(child.stdout.readline()))
        child.send_signal(number)
        ended = select.select([manager], [], [], TIMEOUT)[0]
        os.close(manager)

    assert ended
