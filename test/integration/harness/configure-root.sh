#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs inside a new root. Makes it boot quickly and leave the shared kernel alone.
set -eu

found=$(systemctl --version | sed -n '1s/^systemd \([0-9]*\).*/\1/p')
if [ "$found" != "$1" ]; then
    echo "Debian has moved past systemd $1: this suite now has $found." >&2
    exit 1
fi

# With an ID this is no first boot, which would enable the daemons again.
od -An -N16 -tx1 /dev/urandom | tr -d " " >/etc/machine-id
echo sandbox-test >/etc/hostname
echo '127.0.0.1 localhost sandbox-test' >/etc/hosts

# Only the journal and the sockets are started. The bus and logind come when they are called.
rm -rf /etc/systemd/system/*.wants /etc/systemd/user/*.wants /var/log/journal
for target in sysinit multi-user timers local-fs; do
    find "/lib/systemd/system/$target.target.wants" -type l \
        ! -name systemd-journald.service ! -name systemd-tmpfiles-setup.service -delete 2>/dev/null || true
done
rm -f /lib/systemd/system-generators/* /lib/tmpfiles.d/systemd-nologin.conf /usr/lib/tmpfiles.d/systemd-nologin.conf
ln -sf /lib/systemd/system/multi-user.target /etc/systemd/system/default.target
for unit in modprobe@.service systemd-modules-load.service systemd-binfmt.service systemd-sysctl.service; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
done

groupadd --gid 1500 tester
useradd --uid 1500 --gid 1500 --create-home --shell /bin/bash tester
install -d -m 1777 /var/log/sanitizer
