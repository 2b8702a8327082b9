# SPDX-License-Identifier: LGPL-2.1-or-later
"""--exec-start and --exec-start-pre run the service's own commands, and never beside it unasked."""

import signal

import pytest

ARGUMENTS = '#!/bin/sh\nprintf "<%s>" "$@"; echo\n'

# Notes whether another copy is alive, by a lock that it holds for as long as it runs.
EXCLUSIVE = """#!/bin/sh
exec 9>>/srv/lock
flock --nonblock 9 || echo overlap >>/srv/events
trap 'sleep 0.1; echo stopped >>/srv/events; exit 0' TERM
echo started >>/srv/events
echo up
sleep infinity 9>&- &
wait
"""


@pytest.fixture(params=["system", "user"])
def session(request, box):
    return box.as_user() if request.param == "user" else box


def stand_in(session, *arguments):
    return session.spawn("sandbox-shell", session.scope, "--exec-start", *arguments)


def test_commands_get_the_words_that_the_service_gets(box, session):
    show = box.write("/usr/local/bin/show", ARGUMENTS, 0o755)
    session.unit(
        "app@.service",
        "Type=oneshot",
        "StandardOutput=append:%t/seen",
        'Environment="TWO=a b" EMPTY=',
        f"ExecCondition={show} condition %i",
        "ExecStartPre=-/bin/false",
        f"ExecStartPre=:{show} $TWO ${{TWO}}",
        f"""ExecStart={show} $TWO ${{TWO}} $EMPTY ${{EMPTY}} "c  d" 'e"f' \\x41 $$ %% %n %I \\;""",
        """ExecStart=@/bin/sh other-name -c 'echo $$0'""",
    )
    session.start("app@x-y")

    assert session.sandbox("--exec-start", "app@x-y").ok() == session.ok("cat ${XDG_RUNTIME_DIR:-/run}/seen")


def test_further_arguments_are_appended_literally(box):
    show = box.write("/usr/local/bin/show", ARGUMENTS, 0o755)
    box.unit("app.service", f"ExecStartPre={show} pre", f"ExecStart={show} own")

    result = box.sandbox("--exec-start", "app", "--", "--flag", "a b", "$HOME", "%n", ";", "")

    assert result.ok() == "<pre>\n<own><--flag><a b><$HOME><%n><;><>\n"


def test_privileged_prefixes(box):
    script = "/bin/sh -c 'id -un; test -w /etc; echo $$?'"
    box.unit(
        "app.service",
        "User=nobody",
        "ProtectSystem=full",
        f"ExecStartPre=+{script}",
        f"ExecStartPre=!{script}",
        f"ExecStart={script}",
    )

    assert box.sandbox("--exec-start", "app").ok().split() == ["root", "0", "root", "1", "nobody", "1"]


@pytest.mark.parametrize(
    ("key", "status", "said"), [("ExecCondition", 1, "ExecCondition="), ("ExecStartPre", 7, "/bin/sh")]
)
def test_failed_preparation_runs_nothing_more(box, key, status, said):
    box.unit("app.service", f"{key}=/bin/sh -c 'exit 7'", "ExecStart=/bin/echo main")

    for result in box.sandbox("--exec-start", "app"), box.sandbox("--exec-start-pre", "app", "echo", "given"):
        assert (result.status, result.out) == (status, "")
        assert said in result.err


def test_status_is_the_main_commands_and_nothing_restarts(box):
    box.unit(
        "app.service", "Restart=always", "ExecStart=/bin/sh -c 'echo ran; exit 5'", "ExecStopPost=/bin/touch /srv/x"
    )

    result = box.sandbox("--exec-start", "app")

    assert (result.status, result.out) == (5, "ran\n")
    assert box.show("app", "ActiveState") == "inactive"


def test_oneshot_that_remains_after_exit_returns(box):
    box.unit("app.service", "Type=oneshot", "RemainAfterExit=yes", "ExecStart=/bin/echo 1", "ExecStart=/bin/echo 2")

    assert box.sandbox("--exec-start", "app").ok() == "1\n2\n"


def test_preparation_and_command_share_their_directories(session):
    session.unit(
        "app.service",
        "RuntimeDirectory=app",
        "ExecStartPre=/bin/sh -c 'echo made >%t/app/config'",
        "ExecStart=/bin/echo main",
    )

    assert session.sandbox("--exec-start-pre", "app", "sh", "-c", 'cat "$RUNTIME_DIRECTORY/config"').ok() == "made\n"


def test_preparation_before_a_shell(box):
    box.unit("app.service", "PrivateTmp=yes", "ExecStartPre=/bin/touch /tmp/prepared", "ExecStart=/bin/false")
    shell = box.terminal("sandbox-shell", "--exec-start-pre", "app")
    shell.expect_prompt()

    assert shell.ask("ls /tmp") == "prepared"


def test_ctrl_c_stops_it_as_the_manager_would(box, session):
    script = "#!/bin/sh\ntrap 'echo clean end; exit 0' USR1\necho up\nwhile :; do sleep 0.05; done\n"
    program = box.write("/usr/local/bin/app", script, 0o755)
    session.unit("app.service", "KillSignal=SIGUSR1", "KillMode=mixed", "RuntimeDirectory=app", f"ExecStart={program}")
    terminal = session.terminal("sandbox-shell", session.scope, "--exec-start", "app")
    terminal.expect(r"up\r\n")

    terminal.send("\x03")

    terminal.expect("clean end")
    assert terminal.wait() in (0, 128 + signal.SIGINT)
    assert terminal.modes_are_restored()
    box.wait_for_tool_to_end()
    assert session.ok("ls ${XDG_RUNTIME_DIR:-/run}").split().count("app") == 0


def test_running_service_takes_force(session):
    session.unit(
        "app.service", "Type=exec", "RuntimeDirectory=app", "Environment=T=infinity", "ExecStart=/bin/sleep $T"
    )
    session.start("app")
    pid = session.show("app", "MainPID")

    for arguments in (
        ["--exec-start", "app"],
        ["--exec-start-pre", "app", "true"],
        ["--why", "app"],
        ["--bisect", "app"],
    ):
        refused = session.sandbox(*arguments)
        assert refused.status == 1
        assert "--force" in refused.err

    session.sandbox("--exec-start", "--force", "-E", "T=0", "app").ok()
    assert session.show("app", "MainPID") == pid
    session.ok("test -d ${XDG_RUNTIME_DIR:-/run}/app")


def test_second_stand_in_is_refused(box):
    box.unit("app.service", "RuntimeDirectory=app", "ExecStart=/bin/sh -c 'echo up; exec sleep infinity'")
    stand_in(box, "app").expect("up\n")

    result = box.sandbox("--exec-start", "app")

    assert (result.status, result.out) == (1, "")
    assert "app" in result.err


@pytest.mark.parametrize("trigger", ["start", "timer"])
def test_stand_in_gives_way_to_the_service(box, session, trigger):
    box.ok("chmod 777 /srv")
    program = box.write("/usr/local/bin/app", EXCLUSIVE, 0o755)
    session.unit("app.service", "RuntimeDirectory=app", f"ExecStart={program}")
    session.write(f"{session.unit_directory}/app.timer", "[Timer]\nOnActiveSec=1ms\nAccuracySec=1ms\n")
    process = stand_in(session, "app")
    process.expect("up\n")

    session.start("app.timer" if trigger == "timer" else "app")

    assert process.wait() != 0
    process.expect(r"app\.service")
    box.wait_until("test $(grep -c started /srv/events) = 2")
    box.wait_for_tool_to_end()
    assert box.read("/srv/events").split() == ["started", "stopped", "started"]
    assert session.show("app", "ActiveState") == "active"
    session.ok("test -d ${XDG_RUNTIME_DIR:-/run}/app")


def test_pending_restart_is_neither_lost_nor_overlapped(box):
    program = box.write("/usr/local/bin/app", EXCLUSIVE, 0o755)
    box.unit("app.service", "Restart=always", "RestartSec=1", "RuntimeDirectory=app", f"ExecStart={program}")
    box.start("app")
    box.wait_until("test -s /srv/events")
    box.systemctl("kill", "--signal=KILL", "app").ok()
    box.wait_until("systemctl show app | grep -E 'SubState=auto-restart|NRestarts=1'")

    result = box.sandbox("--exec-start", "app")

    assert result.status != 0
    box.wait_until("systemctl is-active app && ! flock --nonblock /srv/lock true")
    box.wait_for_tool_to_end()
    assert "overlap" not in box.read("/srv/events")
    assert box.show("app", "NRestarts") == "1"
    assert box.exists("/run/app")


def test_stand_in_leaves_the_dependencies_alone(box):
    box.unit("other.service", "ExecStart=/bin/sleep infinity")
    box.unit("alarm.service", "ExecStart=/bin/touch /srv/alarm")
    box.unit("app.service", "ExecStart=/bin/false", "[Unit]", "Conflicts=other.service", "OnFailure=alarm.service")
    box.start("other")

    assert box.sandbox("--exec-start", "app").status == 1

    assert box.show("other", "ActiveState") == "active"
    assert not box.exists("/srv/alarm")
