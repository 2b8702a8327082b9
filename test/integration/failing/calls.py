# SPDX-License-Identifier: LGPL-2.1-or-later
"""Refused by a filter, for the network or for lack of a privilege."""

from .case import DATA, HARDENING, REDIS, Case, key, python, sh

CALLS = [
    Case(
        "child-killed-by-the-filter",
        sh("nice -n 5 true"),
        ("SystemCallFilter=@system-service", "SystemCallFilter=~@resources"),
        culprits=("SystemCallFilter=~@resources",),
        names="setpriority",
        fix=r"SystemCallFilter=setpriority",
    ),
    Case(
        "call-with-its-own-error",
        python("open('/tmp/x', 'w'); os.chown('/tmp/x', os.getuid(), -1)"),
        ("SystemCallFilter=~@chown:EACCES",),
        culprits=("SystemCallFilter",),
        names="chown",
        fix=r"SystemCallFilter=f?chown(at)?",
    ),
    Case(
        "call-missing-from-the-allow-list",
        python("""
            import ctypes, mmap
            page = mmap.mmap(-1, 4096)
            address = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(page)))
            if ctypes.CDLL(None).mincore(address, 4096, ctypes.create_string_buffer(1)):
                sys.exit("cannot probe the page cache")
        """),
        ("SystemCallErrorNumber=ENOSYS",),
        culprits=("SystemCallFilter",),
        names="mincore",
        fix=r"SystemCallFilter=mincore",
    ),
    Case(
        "personality",
        sh("setarch --addr-no-randomize true"),
        culprits=("LockPersonality",),
        names="personality",
        fix=r"LockPersonality=no",
    ),
    Case(
        "shared-directory-with-set-gid",
        sh("mkdir -p /tmp/shared; chmod 2775 /tmp/shared"),
        culprits=("RestrictSUIDSGID",),
        names="chmod",
        fix=r"RestrictSUIDSGID=no",
    ),
    Case(
        "executable-memory",
        python("import mmap; mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)"),
        culprits=("MemoryDenyWriteExecute",),
        names="mmap",
        fix=r"MemoryDenyWriteExecute=no",
    ),
    Case(
        "own-user-namespace",
        sh("unshare --user true"),
        culprits=("RestrictNamespaces",),
        names="unshare",
        fix=r"RestrictNamespaces=user",
    ),
    Case(
        "thread-killed-by-the-filter",
        python("""
            import threading
            thread = threading.Thread(target=os.sync)
            thread.start()
            thread.join()
        """),
        ("SystemCallFilter=~@sync",),
        culprits=("SystemCallFilter",),
        names="sync",
        fix=r"SystemCallFilter=sync",
    ),
    Case(
        "killed-inside-a-pipeline",
        sh("""
            name=$(uname -n | tr a-z A-Z | sort)
            [ "$name" ] || { echo "no host name" >&2; exit 1; }
        """),
        ("SystemCallFilter=~uname",),
        culprits=("SystemCallFilter",),
        names="uname",
        fix=r"SystemCallFilter=uname",
    ),
    Case(
        "filter-too-tight-for-the-loader",
        lines=("SystemCallFilter=@basic-io", "ExecStart=/bin/ls /"),
        culprits=("SystemCallFilter",),
        fix=r"(SystemCallFilter=.+\n?)+",
    ),
]

NETWORK = [
    Case(
        "interfaces-through-netlink",
        sh("busybox ip address"),
        culprits=("RestrictAddressFamilies",),
        names="AF_NETLINK",
        fix=r"RestrictAddressFamilies=AF_NETLINK",
    ),
    Case(
        "denied-family",
        sh("redis-cli -h 127.0.0.1 ping"),
        ("RestrictAddressFamilies=~AF_PACKET", "RestrictAddressFamilies=~AF_INET"),
        setup=REDIS,
        culprits=("RestrictAddressFamilies=~AF_INET",),
        names="AF_INET",
        fix=r"RestrictAddressFamilies=AF_INET",
    ),
    Case(
        "database-in-the-hosts-network",
        sh("redis-cli -h localhost ping"),
        ("PrivateNetwork=yes",),
        setup=REDIS,
        culprits=("PrivateNetwork",),
        names="6379",
        fix=r"PrivateNetwork=no",
    ),
    Case(
        "denied-address",
        python("import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'hits:1|c', ('127.0.0.1', 8125))"),
        ("IPAddressDeny=any",),
        setup="systemd-run --socket-property=ListenDatagram=127.0.0.1:8125 sleep infinity",
        culprits=("IPAddressDeny",),
        names="127.0.0.1",
        fix=r"IPAddressAllow=(127.0.0.1(/32)?|localhost)",
    ),
    Case(
        "connection-that-times-out",
        python("import socket; socket.create_connection(('127.0.0.1', 6379), timeout=0.2)"),
        ("IPAddressDeny=any", "IPAddressAllow=127.0.0.2"),
        setup=REDIS,
        culprits=("IPAddressDeny",),
        names="127.0.0.1",
        fix=r"IPAddressAllow=(127.0.0.1(/32)?|localhost)",
        unclear="a timeout has many causes",
    ),
]

PRIVILEGES = [
    Case(
        "root-without-dac-override",
        sh("cat /srv/data/private"),
        ("User",),
        setup=f"{DATA}; install -m 600 -o www-data /etc/hostname /srv/data/private",
        culprits=("CapabilityBoundingSet",),
        names="/srv/data/private",
        fix=r"CapabilityBoundingSet=CAP_DAC_READ_SEARCH",
    ),
    Case(
        "dropping-privileges",
        python("os.setgroups([]); os.setgid(33); os.setuid(33)"),
        ("User", "CapabilityBoundingSet=CAP_NET_BIND_SERVICE"),
        culprits=("CapabilityBoundingSet",),
        names="CAP_SETGID",
        fix=r"(CapabilityBoundingSet=(CAP_SET[UG]ID ?)+\n?)+",
    ),
    Case(
        "raw-socket",
        python("import socket; socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)"),
        ("User", "CapabilityBoundingSet=~CAP_SYS_ADMIN", "CapabilityBoundingSet=~CAP_NET_RAW"),
        culprits=("CapabilityBoundingSet=~CAP_NET_RAW",),
        names="CAP_NET_RAW",
        fix=r"CapabilityBoundingSet=CAP_NET_RAW",
    ),
    Case(
        "chown-to-an-unmapped-user",
        sh("touch /tmp/x; chown www-data /tmp/x"),
        ("User", "CapabilityBoundingSet=CAP_CHOWN", "PrivateUsers=yes"),
        culprits=("PrivateUsers",),
        names="chown",
        fix=r"PrivateUsers=(no|identity|full)",
    ),
    Case(
        "set-gid-mail-helper",
        sh("/usr/local/bin/enqueue /var/spool/queue/mail"),
        (*map(key, HARDENING[3:]), "NoNewPrivileges=yes", "ReadWritePaths=/var/spool/queue"),
        setup="install -d -m 770 -g mail /var/spool/queue; install -m 2755 -g mail /bin/touch /usr/local/bin/enqueue",
        culprits=("NoNewPrivileges",),
        names="/usr/local/bin/enqueue",
        fix=r"NoNewPrivileges=no",
    ),
    Case(
        "set-uid-helper-that-checks-itself",
        sh('[ "$(/usr/local/bin/euid -u)" = 0 ] || { echo "effective uid is not 0" >&2; exit 1; }'),
        (*map(key, HARDENING[3:]), "NoNewPrivileges=yes"),
        setup="install -m 4755 /usr/bin/id /usr/local/bin/euid",
        culprits=("NoNewPrivileges",),
        fix=r"NoNewPrivileges=no",
        unclear="no call fails",
    ),
    # The node is another name for /dev/null, so that no real device is touched.
    Case(
        "hidden-device",
        sh("[ -c /dev/sensor0 ] || { echo 'no sensor at /dev/sensor0' >&2; exit 1; }"),
        setup="mknod -m 666 /dev/sensor0 c 1 3",
        culprits=("PrivateDevices",),
        names="/dev/sensor0",
        fix=r"Bind(ReadOnly)?Paths=-?/dev/sensor0(\nDeviceAllow=/dev/sensor0.*)?",
    ),
    Case(
        "device-policy",
        sh("head -c 16 /dev/urandom >/tmp/seed"),
        ("PrivateDevices", "DevicePolicy=strict", "DeviceAllow=/dev/null rw"),
        culprits=("DevicePolicy",),
        names="/dev/urandom",
        fix=r"DeviceAllow=/dev/urandom r",
    ),
    Case(
        "ambient-capability-outside-the-bounding-set",
        python("import socket; socket.socket().bind(('127.0.0.1', 443))"),
        ("AmbientCapabilities=CAP_NET_BIND_SERVICE",),
        culprits=("CapabilityBoundingSet",),
        names="CAP_NET_BIND_SERVICE",
        fix=r"CapabilityBoundingSet=CAP_NET_BIND_SERVICE",
    ),
    Case(
        "signal-to-another-user",
        sh("kill -0 $(cat /run/worker.pid)"),
        ("User",),
        setup="systemd-run -u worker -p Type=exec --uid=nobody sleep infinity;"
        "systemctl show --value -p MainPID worker >/run/worker.pid",
        culprits=("CapabilityBoundingSet",),
        names="CAP_KILL",
        fix=r"CapabilityBoundingSet=CAP_KILL",
    ),
]
