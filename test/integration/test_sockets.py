# SPDX-License-Identifier: LGPL-2.1-or-later
"""--sockets passes the service's listening sockets, and leaves their units as it found them."""

import signal

import pytest

SERVER = """#!/usr/bin/python3 -u
import os, socket
print("up")
while True:
    socket.fromfd(3, socket.AF_UNIX, socket.SOCK_STREAM).accept()[0].sendall(os.environ["WHO"].encode())
"""
CLIENT = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.recv(99).decode())"
REPORT = ("sh", "-c", 'test "$LISTEN_PID" = $$ && test -S /proc/self/fd/3 && echo $LISTEN_FDS $LISTEN_FDNAMES')


def socket_unit(session, name, *lines):
    session.write(f"{session.unit_directory}/{name}.socket", "\n".join(["[Socket]", *lines, ""]))


def install_server(box):
    box.unit("app.service", "Environment=WHO=service", f"ExecStart={box.write('/srv/server', SERVER, 0o755)}")
    socket_unit(box, "app", "ListenStream=/run/app.sock")


def ask(box):
    return box.run("python3", "-c", CLIENT, "/run/app.sock").ok().strip()


@pytest.mark.parametrize("state", ["inactive", "active"])
@pytest.mark.parametrize("scope", ["system", "user"])
def test_sockets_are_passed_and_left_as_found(box, scope, state):
    session = box.as_user() if scope == "user" else box
    session.unit("app.service", "ExecStart=/bin/true")
    socket_unit(session, "app", "ListenStream=%t/app.sock", "ListenStream=127.0.0.1:8080", "FileDescriptorName=web")
    if state == "active":
        session.start("app.socket")

    assert session.sandbox("--sockets", "app", *REPORT).ok() == "2 web:web\n"

    box.wait_for_tool_to_end()
    assert session.show("app.socket", "ActiveState") == state
    assert session.show("app.socket", "Triggers") == "app.service"
    assert session.show("app.service", "ActiveState") == "inactive"


def test_sockets_of_other_names_are_found(box):
    box.unit("app.service", "Sockets=named.socket", "ExecStart=/bin/true")
    socket_unit(box, "named", "ListenStream=/run/named.sock", "Service=app.service")
    socket_unit(box, "admin", "ListenStream=/run/admin.sock", "Service=app.service")
    box.start("admin.socket")

    count, names = box.sandbox("--sockets", "app", *REPORT).ok().split()

    assert (count, sorted(names.split(":"))) == ("2", ["admin.socket", "named.socket"])
    box.wait_for_tool_to_end()
    assert [box.show(unit, "ActiveState") for unit in ("admin.socket", "named.socket")] == ["active", "inactive"]


def test_no_socket_is_passed_unasked(box):
    box.unit("app.service", "Sockets=app.socket", "ExecStart=/bin/sh -c 'echo $${LISTEN_FDS-none}'")
    socket_unit(box, "app", "ListenStream=/run/app.sock")

    assert box.sandbox("--exec-start", "app").ok() == "none\n"
    assert box.show("app.socket", "ActiveState") == "inactive"


def test_service_without_sockets_is_refused(box):
    box.unit("app.service", "ExecStart=/bin/true")

    result = box.sandbox("--sockets", "app", "echo", "ran")

    assert (result.status, result.out) == (1, "")
    assert "no listening sockets" in result.err


def test_stand_in_answers_and_then_activation_works_again(box):
    install_server(box)
    box.start("app.socket")
    process = box.spawn("sandbox-shell", "--exec-start", "--sockets", "-E", "WHO=stand-in", "app")
    process.expect("up\n")

    assert [ask(box), ask(box)] == ["stand-in", "stand-in"]
    assert box.show("app", "ActiveState") == "inactive"

    process.signal(signal.SIGINT)
    process.wait()
    assert ask(box) == "service"


def test_socket_is_stopped_again_when_the_tool_is_killed(box):
    install_server(box)
    process = box.spawn("sandbox-shell", "--exec-start", "--sockets", "app")
    process.expect("up\n")

    process.signal(signal.SIGKILL)

    box.wait_for_tool_to_end()
    assert box.show("app.socket", "ActiveState") == "inactive"


def test_service_that_starts_meanwhile_keeps_its_socket(box):
    install_server(box)
    box.unit("app.service.d/socket.conf", "[Unit]", "Requires=app.socket")
    process = box.spawn("sandbox-shell", "--exec-start", "--sockets", "-E", "WHO=stand-in", "app")
    process.expect("up\n")

    box.start("app")

    process.wait()
    box.wait_for_tool_to_end()
    assert box.show("app", "ActiveState") == "active"
    assert ask(box) == "service"
