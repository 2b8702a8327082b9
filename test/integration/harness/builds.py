# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ways to build the working tree. Each installs it into a given directory."""

from pathlib import Path

from .cache import BUILDS, PROJECT, SetupError, locked, run_step
from .container import boot
from .roots import OLDEST

MESON_SETUP = ("meson", "setup", "--prefix=/usr", "--buildtype=debugoptimized", "--auto-features=disabled")

# The roots lack the sanitizers' libraries, and gcc's shared UBSan ignores log_path beside ASan.
SANITIZER_LINK_FLAGS = "-static-libasan -static-libubsan"


def install_portable(tree: Path) -> None:
    """Builds in the oldest root, so that the program runs in all of them."""
    build = BUILDS / "portable"
    with locked(build):
        build.mkdir(exist_ok=True)
        binds = [f"--bind-ro={PROJECT}:/src", f"--bind={build}:/build", f"--bind={tree}:/tree"]
        with boot(OLDEST, nspawn_options=binds) as box:
            script = f"""[ -e /build/build.ninja ] || {" ".join(MESON_SETUP)} /build /src
                         DESTDIR=/tree meson install -C /build"""
            done = box.sh(script, timeout=900)
        if done.status != 0:
            raise SetupError(f"The build on Debian 11 failed:\n{done.out[-8000:]}{done.err}")


def install_from_host(name: str, tree: Path, *options: str) -> None:
    """Builds with the host's compiler. Only the newest root is sure to run the result."""
    build = BUILDS / name
    with locked(build):
        if not (build / "build.ninja").exists():
            run_step(*MESON_SETUP, *options, build, PROJECT)
        run_step("env", f"DESTDIR={tree}", "meson", "install", "-C", build)


def install_native(tree: Path) -> None:
    install_from_host("native", tree)


def install_sanitized(tree: Path) -> None:
    install_from_host("sanitized", tree, "-Db_sanitize=address,undefined", f"-Dc_link_args={SANITIZER_LINK_FLAGS}")


def install_verb(tree: Path) -> None:
    run_step(PROJECT / "tools/build-verb", tree)
