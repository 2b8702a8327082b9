# SPDX-License-Identifier: LGPL-2.1-or-later
"""Debian's own services: redis-server notifies, nginx forks, and uuidd is activated by a socket."""

import re
import signal

import pytest

GET = "busybox wget -qO- http://127.0.0.1/"


def test_redis_stands_in_and_saves_at_ctrl_c(box):
    terminal = box.terminal("sandbox-shell", "--exec-start", "redis-server", "--", "--unixsocket", "/run/redis/s")
    box.wait_until("redis-cli -s /run/redis/s set key kept | grep OK")

    terminal.send("\x03")

    assert terminal.wait() in (0, 128 + signal.SIGINT)
    box.start("redis-server")
    assert box.ok("redis-cli -h 127.0.0.1 get key") == "kept\n"


def test_redis_takes_over_from_its_stand_in(box):
    process = box.spawn("sandbox-shell", "--exec-start", "redis-server")
    box.wait_until("redis-cli -h 127.0.0.1 set key kept | grep OK")

    box.start("redis-server")

    process.wait()
    box.wait_for_tool_to_end()
    assert box.ok("redis-cli -h 127.0.0.1 get key") == "kept\n"
    assert box.show("redis-server", "NRestarts") == "0"
    assert box.exists("/run/redis")


def test_nginx_stays_in_the_foreground_until_ctrl_c(box):
    terminal = box.terminal("sandbox-shell", "--exec-start", "nginx")
    box.wait_until(GET)
    assert box.show("nginx", "ActiveState") == "inactive"

    terminal.send("\x03")

    assert terminal.wait() in (0, 128 + signal.SIGINT)
    assert box.run("pgrep", "nginx").out == ""
    box.start("nginx")
    assert "nginx" in box.ok(GET)


def test_running_nginx_keeps_its_pid_file_beside_a_forced_copy(box):
    box.start("nginx")
    pid = box.read("/run/nginx.pid")

    box.sandbox("--exec-start", "--force", "nginx", "--", "-v")

    box.wait_for_tool_to_end()
    assert box.read("/run/nginx.pid") == pid
    assert box.show("nginx", "MainPID") == pid.strip()
    assert "nginx" in box.ok(GET)


def test_uuidd_serves_its_socket(box):
    process = box.spawn("sandbox-shell", "--exec-start", "--sockets", "uuidd")
    box.wait_until("pgrep -x uuidd")

    assert re.fullmatch(r"[0-9a-f-]{36}\n", box.ok("uuidd --random"))
    assert box.show("uuidd", "ActiveState") == "inactive"

    process.signal(signal.SIGINT)
    process.wait()
    box.wait_for_tool_to_end()
    assert box.show("uuidd.socket", "ActiveState") == "inactive"


@pytest.mark.parametrize("daemon", ["redis-server", "nginx", "uuidd"])
def test_healthy_daemon_is_found_to_work_and_is_stopped_again(box, daemon):
    answer = box.sandbox("--why", "--settle=0.3", "--json=short", daemon).json()

    assert (answer["verdict"], answer["culprits"], answer["runs"]) == ("ok", [], 1), answer
    box.wait_for_tool_to_end()
    assert box.run("pgrep", daemon).out == ""
    box.start(daemon)
