#!/usr/bin/env bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Usage: unshare --mount keep-container.sh LAYERS [NSPAWN-OPTION...]
#
# Boots a container on an overlay of LAYERS, and destroys it when standard input ends. So it goes away
# however its user dies. All that it writes is in memory that only this mount namespace holds.
set -eu

layers=$1
shift

# Writes to the cgroup v2 tree only, which a hybrid host has in another place.
hierarchy=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)
name=sandbox-shell-test-$$
cgroup=/sys/fs/cgroup/$name

destroy() {
    echo 1 >"$cgroup/cgroup.kill"
    wait
    while [[ $(<"$cgroup/cgroup.events") == *'populated 1'* ]]; do sleep 0.01; done
    find "$cgroup" -depth -type d -delete
}

# nspawn now sees a pure cgroup v2 host, and cannot reach the host's manager or bus.
mount --bind "$hierarchy" /sys/fs/cgroup
mount -t tmpfs tmpfs /run
mkdir -m 0755 /run/{upper,work,root}
mount -t overlay overlay -o "lowerdir=$layers,upperdir=/run/upper,workdir=/run/work" /run/root

mkdir "$cgroup"
trap destroy EXIT

(
    echo "$BASHPID" >"$cgroup/cgroup.procs"
    # Without nspawn's own filter, a service's filters are the only ones.
    SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 SYSTEMD_SECCOMP=0 exec systemd-nspawn --quiet --boot --directory=/run/root \
        --machine="$name" --register=no --keep-unit --notify-ready=yes --console=read-only --private-network \
        --link-journal=no --resolv-conf=off --timezone=off \
        --capability=all --drop-capability=CAP_SYS_MODULE,CAP_SYS_TIME "$@"
) </dev/null &

# Our user learns of nspawn's end from the end of its output.
exec >/dev/null 2>&1
read -r || true
