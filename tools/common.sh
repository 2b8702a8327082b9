# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# What the scripts in this directory share. To be sourced.

PROJECT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

if ((EUID == 0)); then
    CACHE=${SANDBOX_SHELL_CACHE:-/var/cache/sandbox-shell}
else
    CACHE=${SANDBOX_SHELL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sandbox-shell}
fi
CACHE=$(realpath --canonicalize-missing "$CACHE")
export SANDBOX_SHELL_CACHE=$CACHE

# Build directories belong to one checkout, since meson records the path of the source.
# shellcheck disable=SC2034
BUILDS=$CACHE/builds/$(printf %s "$PROJECT" | sha256sum | head -c 12)

# shellcheck disable=SC2034
BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config libsystemd-dev libmount-dev libseccomp-dev check)
# shellcheck disable=SC2034
CONTAINER_PACKAGES=(python3 mmdebstrap systemd-container debian-archive-keyring util-linux mount)
# shellcheck disable=SC2034
VERB_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config gperf python3-jinja2 libmount-dev libseccomp-dev
               libzstd-dev liblz4-dev liblzma-dev git rsync debian-archive-keyring)

say() {
    echo "${0##*/}: $*" >&2
}

die() {
    say "$@"
    exit 1
}

# Prints the comment that follows the script's licence line.
usage() {
    sed -n '3,/^[^#]/s/^# \?//p' "$0"
}

# Runs a command and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || echo "$output" >&2
    return "$status"
}

# Builds as much as it can, and shows only the diagnostics.
run_ninja() {
    ninja -j "$(nproc)" -k 0 -C "$@" |
        sed -E '/^(\[[0-9]+\/[0-9]+\]|ninja: (Entering|no work)|(cc|gcc|clang) )/d' >&2
}

become_root() {
    ((EUID != 0)) || return 0
    say "containers need root, asking sudo."
    exec sudo -- "$(realpath "$0")" "$@"
}

# Debian's Python, since another one earlier in $PATH would lack Debian's modules.
exec_with_harness() {
    PYTHONPATH=$PROJECT/test/integration PYTHONDONTWRITEBYTECODE=1 PATH=$PATH:/usr/sbin:/sbin exec /usr/bin/python3 "$@"
}

install_missing() {
    local package missing=() as_root=()

    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian; assuming that the equivalents of these packages are installed: $*"
        return
    fi

    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    say "installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One unreachable third-party source must not keep us from Debian's.
    "${as_root[@]}" apt-get update -qq 2>/dev/null || say "some package lists could not be updated, continuing."
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}
