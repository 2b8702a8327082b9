# SPDX-License-Identifier: LGPL-2.1-or-later
"""Installs a Debian package in a clean container, and does the main job with it. Started by tools/test-packages."""

import sys

from harness.container import boot

INSTALLED = (
    "/usr/bin/sandbox-shell",
    "/usr/share/man/man1/sandbox-shell.1.gz",
    "/usr/share/bash-completion/completions/sandbox-shell",
    "/usr/share/zsh/vendor-completions/_sandbox-shell",
    "/usr/share/fish/vendor_completions.d/sandbox-shell.fish",
)


def main(version: str, package: str) -> None:
    with boot(int(version), nspawn_options=[f"--bind-ro={package}:/root/package.deb"]) as box:
        box.ok("dpkg --install /root/package.deb")
        box.run("ls", *INSTALLED).ok()

        unit = box.unit(
            "app.service", "DynamicUser=yes", "StateDirectory=%N", "ReadWritePaths=/srv/uploads", "ExecStart=/bin/true"
        )
        failed = box.sandbox("app", "true")
        assert failed.status == 226, failed
        assert f"{unit}:4" in failed.err, failed

        box.ok("mkdir /srv/uploads")
        assert box.sandbox("app", "sh", "-c", "touch $STATE_DIRECTORY/file && id -un").ok() == "app\n"

        # These load libmount and libseccomp.
        assert "/srv/uploads" in box.sandbox("--mounts", "app").ok()
        answer = box.sandbox("--why", "--json=short", "-pSystemCallFilter=~@sync", "app", "sync").json()
        assert [line["key"] for line in answer["culprits"]] == ["SystemCallFilter"], answer

        box.ok("dpkg --purge sandbox-shell")
        assert not any(box.exists(path) for path in INSTALLED)


if __name__ == "__main__":
    main(*sys.argv[1:])
