# SPDX-License-Identifier: LGPL-2.1-or-later
"""What is carried over from the service, and what is not."""

import pytest


def test_execution_settings_are_carried(box):
    box.unit(
        "app.service",
        *("User=nobody", "UMask=0027", "LimitNOFILE=123", "Nice=7", "WorkingDirectory=/usr", "PrivateTmp=yes"),
        "ExecStart=/bin/true",
    )
    box.write("/tmp/of-the-host", "")

    result = box.sandbox("app", "sh", "-c", "id -un; umask; ulimit -n; nice; pwd; ls /tmp")

    assert result.ok().split() == ["nobody", "0027", "123", "7", "/usr"]


def test_repeated_lines_are_merged_by_the_manager(box):
    box.unit("app.service", "CapabilityBoundingSet=CAP_CHOWN", "CapabilityBoundingSet=CAP_KILL", "ExecStart=/bin/true")

    assert int(box.sandbox("app", "grep", "CapBnd", "/proc/self/status").ok().split()[1], 16) == 1 << 0 | 1 << 5


def test_lifecycle_settings_are_left_out(box):
    hooks = ("ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecStop", "ExecStopPost")
    box.unit(
        "app.service",
        *(f"{hook}=/bin/touch /srv/{hook}" for hook in hooks),
        *("Type=notify", "Restart=always", "RestartSec=0", "RuntimeMaxSec=1ms", "StandardOutput=null"),
    )

    result = box.sandbox("app", "sh", "-c", "sleep 0.1; echo ran | tee -a /srv/runs; exit 3")
    box.wait_for_tool_to_end()

    assert (result.status, result.out) == (3, "ran\n")
    assert box.ok("ls /srv; cat /srv/runs") == "runs\nran\n"


def test_failure_action_does_not_fire(box):
    box.unit("app.service", "FailureAction=exit-force", "ExecStart=/bin/true")

    assert box.sandbox("app", "false").status == 1
    box.wait_for_tool_to_end()
    assert box.systemctl("is-system-running").out == "running\n"


@pytest.mark.parametrize("name", ["my-web@one.service", r"my-web@srv-a\x2db\x20c\x25i.service"])
def test_specifiers_name_the_original_unit(box, name):
    letters = "nNpPiIjJft"
    variables = [f"V{number}" for number in range(len(letters))]
    box.unit(
        "my-web@.service",
        *(f"Environment={variable}=%{letter}" for variable, letter in zip(variables, letters)),
        *("Type=oneshot", "StandardOutput=file:/run/seen", f"ExecStart=/usr/bin/printenv {' '.join(variables)}"),
    )
    box.start(name)

    assert box.sandbox(name, "printenv", *variables).ok() == box.read("/run/seen")


@pytest.mark.parametrize("stem", ["plain", "org.example.App", "9lives", "long" * 10])
def test_dynamic_user_is_the_services_own(box, stem):
    path = box.unit(f"{stem}.service", "DynamicUser=yes", "Type=exec", "ExecStart=/bin/sleep infinity")
    box.ok(f"cp {path} /root/copy.conf")
    who = ("sh", "-c", "id -un; id -u")

    # From a file the tool has to derive the name by itself.
    derived = box.sandbox("--file=/root/copy.conf", f"--name={stem}", "id", "-un").ok()
    box.start(f"{stem}.service")

    user, uid = box.show(f"{stem}.service", "User"), box.show(f"{stem}.service", "UID")
    assert derived == f"{user}\n"
    assert box.sandbox(f"{stem}.service", *who).ok().split() == [user, uid]


def test_runtime_directory_is_the_running_services_and_survives(box):
    box.unit("app.service", "DynamicUser=yes", "RuntimeDirectory=app", "Type=exec", "ExecStart=/bin/sleep infinity")
    box.start("app")
    box.write("/run/app/of-the-service", "")
    before = box.ok("stat -c '%i %u %a %F' /run/app")

    result = box.sandbox("app", "sh", "-c", 'echo "$RUNTIME_DIRECTORY"; touch /run/app/ours; ls /run/app')
    box.wait_for_tool_to_end()

    assert result.ok().split() == ["/run/app", "of-the-service", "ours"]
    assert box.ok("stat -c '%i %u %a %F' /run/app") == before


def test_another_user_does_not_take_over_the_state(box):
    box.unit("app.service", "User=nobody", "StateDirectory=app", "Type=exec", "ExecStart=/bin/sleep infinity")
    box.start("app")

    assert box.sandbox("app", "-p", "User=tester", "id", "-un").ok() == "tester\n"
    assert box.ok("stat -c %U /var/lib/app") == "nobody\n"


def test_credentials_are_at_the_services_path(box):
    box.write("/root/key", "loaded", 0o600)
    box.unit("app.service", "User=nobody", "SetCredential=a:set", "LoadCredential=b:/root/key", "ExecStart=/bin/true")

    result = box.sandbox("app", "sh", "-c", 'cd "$CREDENTIALS_DIRECTORY"; pwd; cat a b')

    assert result.ok() == "/run/credentials/app.service\nsetloaded"


@pytest.mark.parametrize(
    ("file", "lines", "name", "expected"),
    [
        ("app.service", ["Slice=work.slice"], "app", "/work.slice/"),
        ("web@.service", [], "web@one", "/system.slice/system-web.slice/"),
    ],
)
def test_slice_is_the_services(box, file, lines, name, expected):
    box.unit(file, *lines, "ExecStart=/bin/true")

    assert f"0::{expected}" in box.sandbox(name, "cat", "/proc/self/cgroup").ok()


def test_property_is_a_last_line(box):
    box.unit("app.service", "User=nobody", "Environment=A=1 B=1", "ExecStart=/bin/true")

    result = box.sandbox("-p", "Environment=B=%N", "app", "--property=User=tester", "sh", "-c", "id -un; echo $A $B")

    assert result.ok() == "tester\n1 app\n"


def test_drop_leaves_out_every_line_of_the_key(box):
    box.unit("app.service", "User=nobody", "Environment=A=1", "ExecStart=/bin/true")
    box.unit("app.service.d/b.conf", "Environment=B=2")

    assert box.sandbox("--drop=Environment", "app", "sh", "-c", 'id -un; echo "[$A$B]"').ok() == "nobody\n[]\n"


def test_setenv_is_literal_and_may_copy_from_the_caller(box):
    box.unit("app.service", "Environment=A=unit", "ExecStart=/bin/true")
    value = "a \"b\" 'c' \\n $HOME %n\nd"

    result = box.run("env", "B=caller", "sandbox-shell", "-E", f"A={value}", "-E", "B", "app", "printenv", "A", "B")

    assert result.ok() == f"{value}\ncaller\n"


def test_callers_environment_stays_outside(box):
    box.unit("app.service", "ExecStart=/bin/true")

    inside = box.run("env", "OF_THE_CALLER=1", "sandbox-shell", "app", "env").ok()

    assert "INVOCATION_ID=" in inside
    assert "OF_THE_CALLER" not in inside
