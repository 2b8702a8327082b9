# SPDX-License-Identifier: LGPL-2.1-or-later
"""The main job from end to end: a broken service is explained, then entered."""

UPLOADS = "/srv/demo-app/uploads"


def write_demo_app(box):
    box.unit("demo-app.service.d/env.conf", "Environment=APP_ENV=production")
    return box.unit(
        "demo-app.service",
        "DynamicUser=yes",
        "StateDirectory=%N",
        "WorkingDirectory=%S/%N",
        f"ReadWritePaths={UPLOADS}",
        "ExecStart=/bin/sleep infinity",
    )


def test_missing_directory_is_explained(box):
    path = write_demo_app(box)

    result = box.sandbox("demo-app", "echo", "ran")

    assert (result.status, result.out) == (226, "")
    for fact in ("226/NAMESPACE", "No such file or directory", UPLOADS, f"{path}:5", "--drop"):
        assert fact in result.err


def test_stopped_service_is_entered_once_the_directory_exists(box):
    write_demo_app(box)
    box.ok(f"mkdir -p {UPLOADS}")

    shell = box.terminal("sandbox-shell", "demo-app")
    shell.expect_prompt()

    assert shell.ask("id -un") == "demo-app"
    assert shell.ask("pwd -P") == "/var/lib/private/demo-app"
    assert shell.ask("printenv APP_ENV") == "production"
    assert shell.ask("touch state && echo written") == "written"
    assert "Read-only file system" in shell.ask("touch /etc/x 2>&1")
    assert "Permission denied" in shell.ask(f"touch {UPLOADS}/x 2>&1")
    assert box.show("demo-app", "ActiveState") == "inactive"
    shell.send("exit\n")
    assert shell.wait() == 0


# Debian's unit has NoExecPaths=/, so only the host's programs can run in it.
def test_packaged_daemon_is_entered_while_it_runs(box):
    box.start("redis-server")
    pid = box.show("redis-server", "MainPID")
    privileges = ("grep", "-E", "^(Uid|Gid|Groups|Umask|Cap...|NoNewPrivs|Seccomp|Seccomp_filters):")

    inside = box.sandbox("--host-tools", "redis-server", *privileges, "/proc/self/status").ok()

    assert inside == box.run(*privileges, f"/proc/{pid}/status").ok()
    assert "Read-only file system" in box.sandbox("--host-tools", "redis-server", "touch", "/usr/x").err
    assert box.sandbox("--host-tools", "redis-server", "redis-cli", "ping").ok() == "PONG\n"
    assert box.show("redis-server", "MainPID") == pid
    assert box.exists("/run/redis")


def test_packaged_daemon_is_entered_while_it_is_stopped(box):
    assert (
        box.sandbox("--host-tools", "redis-server", "sh", "-c", "id -un; touch /var/lib/redis/x /run/redis/x").ok()
        == "redis\n"
    )
    assert box.show("redis-server", "ActiveState") == "inactive"
