# SPDX-License-Identifier: LGPL-2.1-or-later
"""Units are read as the manager reads them."""

import pytest

SHOW = "/usr/bin/printenv A B C D E"


def assert_same_as_service(box, name):
    """For units made by probe(). The manager's own reading is the reference."""
    inside = box.sandbox(name, *SHOW.split()).out
    box.start(name)
    assert inside == box.read("/run/seen")
    return inside.splitlines()


def probe(*lines):
    return ("Type=oneshot", "StandardOutput=file:/run/seen", f"ExecStart=-{SHOW}", *lines)


def test_all_kinds_of_drop_ins_apply_in_order(box):
    box.unit("web-app@.service", *probe("Environment=A=fragment B=fragment C=fragment D=fragment E=fragment"))
    box.unit("service.d/10-all.conf", "Environment=B=type C=type D=type E=type")
    box.unit("web-.service.d/20-prefix.conf", "Environment=C=prefix D=prefix E=prefix")
    box.unit("web-app@.service.d/30-template.conf", "Environment=D=template E=template")
    box.unit("web-app@one.service.d/40-instance.conf", "Environment=E=instance")

    assert assert_same_as_service(box, "web-app@one") == ["fragment", "type", "prefix", "template", "instance"]


def test_drop_ins_shadow_and_mask_each_other(box):
    box.unit("app.service", *probe("Environment=B=fragment"))
    box.write("/run/systemd/system/app.service.d/a.conf", "[Service]\nEnvironment=A=run C=run\n")
    box.write("/run/systemd/system/app.service.d/b.conf", "[Service]\nEnvironment=B=run\n")
    box.unit("app.service.d/a.conf", "Environment=A=etc")
    box.ok("ln -s /dev/null /etc/systemd/system/app.service.d/b.conf")

    assert assert_same_as_service(box, "app") == ["etc", "fragment"]


def test_alias_stands_for_the_unit(box):
    box.unit("app.service", *probe("Environment=A=%n"))
    box.unit("other.service.d/b.conf", "Environment=B=alias")
    box.ok("ln -s app.service /etc/systemd/system/other.service; systemctl daemon-reload")

    assert (
        box.sandbox("other", *SHOW.split()).out.splitlines()
        == assert_same_as_service(box, "app")
        == ["app.service", "alias"]
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        pytest.param("# Environment=A=1\n  ; Environment=B=2\n  Environment = C=3\n", ["3"], id="comments"),
        pytest.param("Environment=A=1 \\\n# note\n  B=2 \\\n\nEnvironment=C=3\n", ["1", "2", "3"], id="continuation"),
        pytest.param("Environment=A=1\nEnvironment=\nEnvironment=B=2\n", ["2"], id="reset"),
        pytest.param("Environment=A=1 \\\r\n B=2\r\nEnvironment=C=3\r\n", ["1", "2", "3"], id="crlf"),
        pytest.param("Environment=A=1", ["1"], id="no-final-newline"),
        pytest.param("Environment=A=1 \\", ["1"], id="final-backslash"),
        pytest.param(
            "[Unit]\nEnvironment=A=1\n[X-B]\nEnvironment=B=2\n[Service]\nEnvironment=C=3\n", ["3"], id="sections"
        ),
        pytest.param("Environment=\"A=a b\" 'B=\\x41' C=100%%\n", ["a b", "A", "100%"], id="quoting"),
    ],
)
def test_syntax(box, text, values):
    box.write("/etc/systemd/system/app.service", "\n".join(["[Service]", *probe(), text]))

    assert assert_same_as_service(box, "app") == values


def test_byte_order_mark(box):
    box.write("/etc/systemd/system/app.service", "\n".join(["\ufeff[Service]", *probe("Environment=A=1")]))

    assert assert_same_as_service(box, "app") == ["1"]


def test_transient_unit(box):
    box.ok("systemd-run --unit=app -p User=nobody -E 'A=a b' sleep infinity")

    assert box.sandbox("app", "sh", "-c", 'id -un; echo "$A"').ok() == "nobody\na b\n"


def test_generated_unit(box):
    generator = "#!/bin/sh\nprintf '[Service]\\nUser=nobody\\nExecStart=/bin/true\\n' >\"$1/app.service\"\n"
    box.write("/etc/systemd/system-generators/app", generator, 0o755)
    box.systemctl("daemon-reload").ok()

    assert box.sandbox("app", "id", "-un").ok() == "nobody\n"


def test_path_as_unit_is_named_after_the_file(box):
    box.write("/root/my units/new.service", "[Service]\nDynamicUser=yes\nEnvironment=A=%n\nExecStart=/bin/true\n")

    assert box.ok("cd '/root/my units'; sandbox-shell ./new.service sh -c 'id -un; echo $A'") == "new\nnew.service\n"


def test_files_are_read_in_order_under_the_given_name(box):
    first = box.write("/root/first.conf", "[Service]\nDynamicUser=yes\nEnvironment=A=1 B=%N\n")
    second = box.write("/root/second.conf", "[Service]\nEnvironment=A=2\n")

    result = box.sandbox(f"--file={first}", f"--file={second}", "--name=other", "sh", "-c", "id -un; echo $A $B")

    assert result.ok() == "other\n2 other\n"


def test_files_that_differ_from_the_loaded_unit_are_used_and_reported(box):
    box.unit("app.service", "Environment=A=old", "ExecStart=/bin/sleep infinity")
    box.start("app")
    assert "daemon-reload" not in box.sandbox("app", "true").err

    box.unit("app.service", "Environment=A=new", "ExecStart=/bin/sleep infinity")
    result = box.sandbox("app", "printenv", "A")

    assert result.ok() == "new\n"
    assert "daemon-reload" in result.err


# From 32 drop-ins on, the tool lists them itself where it can. Each script tries to make its list differ.
ODD_LAYOUTS = {
    "plain": ("true", ["39"]),
    "all-kinds": (
        "conf service.d/50.conf B=type; conf web-.service.d/51.conf C=prefix; conf service.d/39.conf A=shadowed",
        ["39", "type", "prefix"],
    ),
    "masks": (
        "ln -sf /dev/null web-app.service.d/39.conf; conf /run/systemd/system/web-app.service.d/39.conf B=masked",
        ["38"],
    ),
    "directory": ("mkdir web-app.service.d/50.conf", ["39"]),
    "hidden": ("conf web-app.service.d/.50.conf B=hidden; conf web-app.service.d/50.conf~ C=backup", ["39"]),
    "dangling": ("ln -s /missing web-app.service.d/50.conf", ["39"]),
    "alias": ("ln -s web-app.service a.service; ln -s a.service b.service; conf b.service.d/50.conf B=b", ["39", "b"]),
    "linked-directory": ("conf /opt/more/50.conf B=linked; ln -s /opt/more web-.service.d", ["39", "linked"]),
}


def install_many_drop_ins(box, script="true"):
    box.unit("web-app.service", *probe("RemainAfterExit=yes"))
    box.ok(
        'conf() { mkdir -p "$(dirname $1)"; printf "[Service]\\nEnvironment=$2\\n" >$1; }; cd /etc/systemd/system;'
        f"for n in {{00..39}}; do conf web-app.service.d/$n.conf A=$n; done; {script}"
    )
    # Files this new would count as changed since the reload.
    box.ok("sleep 0.02; systemctl daemon-reload")


@pytest.mark.parametrize(("script", "values"), ODD_LAYOUTS.values(), ids=ODD_LAYOUTS)
def test_many_drop_ins_apply_as_for_the_service(box, script, values):
    install_many_drop_ins(box, script)

    assert assert_same_as_service(box, "web-app") == values
    assert box.sandbox("web-app", *SHOW.split()).out.splitlines() == values


@pytest.mark.parametrize(
    ("change", "value"),
    [("sed -i s/=39/=new/ 39.conf", "new"), ("sed s/=39/=new/ 39.conf >40.conf", "new"), ("rm 39.conf", "38")],
)
def test_change_among_many_drop_ins_is_used_and_reported(box, change, value):
    install_many_drop_ins(box)
    box.start("web-app")
    assert box.sandbox("--print", "--json=short", "web-app").json()["notes"] == []

    box.ok(f"cd /etc/systemd/system/web-app.service.d; {change}")

    assert box.sandbox("web-app", "printenv", "A").ok() == f"{value}\n"
    assert "daemon-reload" in box.sandbox("--print", "web-app").ok()
