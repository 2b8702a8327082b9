# SPDX-License-Identifier: LGPL-2.1-or-later
"""Services that fail, with the lines to blame. The labels are model-labelled, and checked against the real unit."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from harness.session import Session

PROGRAM = "/usr/local/bin/app"

# What every case has besides its own lines, so that there are many innocent ones to blame.
FILTERS = (
    "NoNewPrivileges=yes",
    "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6",
    "RestrictNamespaces=yes",
    "RestrictRealtime=yes",
    "RestrictSUIDSGID=yes",
    "LockPersonality=yes",
    "MemoryDenyWriteExecute=yes",
    "SystemCallArchitectures=native",
    "SystemCallFilter=@system-service",
    "UMask=0027",
)
HARDENING = (
    "User=www-data",
    "ProtectSystem=strict",
    "ProtectHome=yes",
    "PrivateTmp=yes",
    "PrivateDevices=yes",
    "ProtectHostname=yes",
    "ProtectKernelTunables=yes",
    "ProtectKernelModules=yes",
    "ProtectKernelLogs=yes",
    "ProtectControlGroups=yes",
    "ProtectProc=invisible",
    "CapabilityBoundingSet=",
    *FILTERS,
)


def key(line: str) -> str:
    return line.partition("=")[0]


def sh(script: str) -> str:
    return "#!/bin/sh\nset -e\n" + textwrap.dedent(script) + "\n"


def python(script: str) -> str:
    return "#!/usr/bin/python3\nimport os, sys\n" + textwrap.dedent(script) + "\n"


# An older manager loads no credential for ExecStartPre=, so the tool cannot attach to that.
WATCHES_PREPARATION = 252


@dataclass(frozen=True)
class Case:
    name: str
    program: str = sh("true")
    lines: tuple[str, ...] = ()  # Each replaces the hardening of its key. A bare key only removes that.
    setup: str = ""
    culprits: tuple[str, ...] = ()  # Keys, or whole lines where a key has several. Empty if the unit is innocent.
    names: str = ""  # What the evidence must name.
    fix: str | None = None  # A pattern for a narrow fix, or None if no drop-in can help.
    stage: str = "run"
    unclear: str = ""  # Why a single run may not be able to tell.
    daemon: str = ""  # A packaged service, for which the lines are a drop-in.
    once: bool = False  # After one good run, it no longer needs what it was refused.
    user: bool = False
    since: int = 0

    @property
    def unit(self) -> str:
        return f"{self.daemon or 'app'}.service"

    def install(self, box: Session, session: Session) -> None:
        if self.daemon:
            session.unit(f"{self.unit}.d/local.conf", "Restart=no", *self.lines)
        else:
            defaults = ("Type=oneshot", f"ExecStart={PROGRAM}", *(FILTERS if self.user else HARDENING))
            own = {key(line) for line in self.lines}
            box.write(PROGRAM, self.program, 0o755)
            session.unit(
                self.unit,
                *(line for line in defaults if key(line) not in own),
                *(line for line in self.lines if "=" in line),
            )
        if self.setup:
            box.ok(self.setup)


DATA = "install -d -o www-data -g www-data /srv/data /srv/spool"
REDIS = "systemctl start redis-server"
DYNAMIC = (
    "User",
    "ProtectSystem",
    "ProtectHome",
    "PrivateTmp",
    "NoNewPrivileges",
    "RestrictSUIDSGID",
    "DynamicUser=yes",
)

# Refusals that a program does without.
SHRUGS = """
cat /home/tester/.apprc 2>/dev/null || true
touch /var/lib/app.stamp 2>/dev/null || true
unshare --user true 2>/dev/null || true
"""

PATHS = [
    Case(
        "log-file-read-only",
        sh("echo started >>/var/log/app/app.log"),
        setup="install -d -o www-data /var/log/app",
        culprits=("ProtectSystem",),
        names="/var/log/app",
        fix=r"ReadWritePaths=-?/var/log/app\S*|LogsDirectory=app",
    ),
    Case(
        "sed-in-place-below-etc",
        sh("sed -i s/old/new/ /etc/app/app.conf"),
        ("ProtectSystem=full",),
        setup="install -d -o www-data /etc/app; echo old >/etc/app/app.conf",
        culprits=("ProtectSystem",),
        names="/etc/app",
        fix=r"ReadWritePaths=-?/etc/app/?",
    ),
    Case(
        "database-with-a-vague-error",
        python("""
            import sqlite3
            sqlite3.connect("/srv/data/app.db").execute("create table if not exists t (x)")
        """),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data/?",
        once=True,
    ),
    Case(
        "relative-path-in-a-thread",
        python("""
            from concurrent.futures import ThreadPoolExecutor
            ThreadPoolExecutor().submit(os.makedirs, "cache/thumbnails", exist_ok=True).result()
        """),
        ("WorkingDirectory=/srv/data",),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data/?",
        once=True,
    ),
    Case(
        "second-of-two-read-only-paths",
        sh("date >/srv/data/a; date >/srv/data/uploads/b"),
        ("ReadWritePaths=/srv/data", "ReadOnlyPaths=/srv/spool", "ReadOnlyPaths=/srv/data/uploads"),
        setup=f"{DATA} /srv/data/uploads",
        culprits=("ReadOnlyPaths=/srv/data/uploads",),
        names="/srv/data/uploads",
        fix=r"(ReadOnlyPaths=.*\n?|ReadWritePaths=.*/srv/data/uploads.*\n?)+",
    ),
    Case(
        "symlink-into-a-home",
        sh("cat /etc/site.conf"),
        setup="chmod 755 /home/tester; touch /home/tester/site.conf; ln -s /home/tester/site.conf /etc",
        culprits=("ProtectHome",),
        names="site.conf",
        fix=r"ProtectHome=read-only|ProtectHome=tmpfs\nBindReadOnlyPaths=-?/home/tester\S*",
    ),
    Case(
        "inaccessible-certificate",
        python("""
            try:
                open("/etc/certs/site.pem").read()
            except OSError:
                sys.exit("TLS initialization failed")
        """),
        ("InaccessiblePaths=-/boot", "InaccessiblePaths=/etc/certs /media"),
        setup="mkdir /etc/certs; echo x >/etc/certs/site.pem",
        culprits=("InaccessiblePaths=/etc/certs /media",),
        names="/etc/certs",
        fix=r"(?s)InaccessiblePaths=\n.*/media.*",
    ),
    Case(
        "hidden-by-a-tmpfs",
        sh("tar -cf /dev/null -C /var/lib/reports ."),
        ("TemporaryFileSystem=/var/lib:ro",),
        setup="mkdir /var/lib/reports",
        culprits=("TemporaryFileSystem",),
        names="/var/lib/reports",
        fix=r"Bind(ReadOnly)?Paths=-?/var/lib/reports/?",
    ),
    Case(
        "file-dropped-in-tmp",
        sh('[ -f /var/tmp/import.csv ] || { echo "nothing to import" >&2; exit 1; }'),
        setup="echo x >/var/tmp/import.csv",
        culprits=("PrivateTmp",),
        names="/var/tmp/import.csv",
        fix=r"Bind(ReadOnly)?Paths=-?/var/tmp/import.csv",
    ),
    Case(
        "empty-glob",
        python("""
            import glob
            if not glob.glob("/tmp/*.job"):
                sys.exit("no jobs found")
        """),
        setup="touch /tmp/1.job",
        culprits=("PrivateTmp",),
        fix=r"PrivateTmp=no|Bind(ReadOnly)?Paths=-?/tmp\S*",
        unclear="no call fails",
    ),
    Case(
        "helper-not-executable",
        sh("/opt/app/convert"),
        ("NoExecPaths=/", "ExecPaths=/usr -/lib -/lib64 -/bin"),
        setup="install -D /bin/true /opt/app/convert",
        culprits=("NoExecPaths",),
        names="/opt/app/convert",
        fix=r"ExecPaths=-?/opt/app\S*",
        since=248,
    ),
    Case(
        "plugin-not-mappable",
        python("import ctypes; ctypes.CDLL('/opt/app/plugin.so')"),
        ("NoExecPaths=/opt",),
        setup="install -D /usr/lib/*/libuuid.so.1 /opt/app/plugin.so",
        culprits=("NoExecPaths",),
        names="/opt/app/plugin.so",
        fix=r"ExecPaths=-?/opt/app\S*",
        since=248,
    ),
    Case(
        "hard-link-across-binds",
        sh("touch /srv/spool/mail; ln -f /srv/spool/mail /srv/data/mail"),
        ("ReadWritePaths=/srv/spool /srv/data",),
        setup=DATA,
        culprits=("ReadWritePaths",),
        names="/srv/data/mail",
        fix=r"(ReadWritePaths=\n)?ReadWritePaths=-?/srv/?",
    ),
    Case(
        "memory-size-from-proc",
        sh("free -m"),
        ("ProcSubset=pid",),
        culprits=("ProcSubset",),
        names="/proc/",
        fix=r"ProcSubset=all",
    ),
    Case(
        "other-users-process",
        sh("pgrep -x systemd-journal"),
        culprits=("ProtectProc",),
        fix=r"ProtectProc=default",
        unclear="the process is only absent from a listing",
    ),
    Case(
        "failing-preparation",
        lines=("ExecStartPre=/bin/mkdir -p /srv/data/sessions",),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data/?",
        once=True,
        since=WATCHES_PREPARATION,
    ),
    Case(
        "complaint-long-before-the-end",
        sh("""
            status=0
            cp /etc/hostname /srv/data/copy || status=1
            for i in 1 2 3; do ls /usr >/dev/null; done
            echo "finished with errors" >&2
            exit $status
        """),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data/?",
        unclear="it goes on long after the refusal",
    ),
    Case(
        "real-refusal-among-harmless-ones",
        sh(f"trap 'rm /var/lib/dpkg/app.lock 2>/dev/null || true' EXIT{SHRUGS}date >/srv/data/out"),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data/?",
    ),
    Case(
        "no-temporary-directory",
        python("import tempfile; tempfile.TemporaryFile()"),
        ("PrivateTmp",),
        culprits=("ProtectSystem",),
        names="tmp",
        fix=r"PrivateTmp=yes|ReadWritePaths=-?(/var)?/tmp/?",
        unclear="the exception has another error",
    ),
    Case(
        "replacing-a-writable-file",
        sh("sed -i s/a/b/ /srv/data/state"),
        ("ReadWritePaths=/srv/data/state",),
        setup=f"{DATA}; install -o www-data /etc/hostname /srv/data/state",
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"(ReadWritePaths=\n)?ReadWritePaths=-?/srv/data/?",
    ),
    Case(
        "name-with-spaces-and-percent",
        sh('date >"/srv/My 100% Files/out"'),
        setup='install -d -o www-data "/srv/My 100% Files"',
        culprits=("ProtectSystem",),
        names="/srv/My 100% Files",
        fix=r"ReadWritePaths=.*Files.*",
    ),
    Case(
        "socket-in-the-hosts-tmp",
        sh("redis-cli -s /tmp/cache.sock ping"),
        setup="systemd-run -p Type=notify redis-server --port 0 --supervised systemd"
        " --unixsocket /tmp/cache.sock --unixsocketperm 777",
        culprits=("PrivateTmp",),
        names="/tmp/cache.sock",
        fix=r"Bind(ReadOnly)?Paths=-?/tmp/cache.sock",
    ),
    Case(
        "module-in-a-home",
        python("import plugin"),
        ("Environment=PYTHONPATH=/home/tester/lib",),
        setup="chmod 755 /home/tester; install -D /dev/null /home/tester/lib/plugin.py",
        culprits=("ProtectHome",),
        names="/home/tester/lib",
        fix=r"ProtectHome=read-only|ProtectHome=tmpfs\nBindReadOnlyPaths=-?/home/tester\S*",
        unclear="the error names no path",
    ),
    Case(
        "file-missing-from-the-root",
        lines=(
            "RootDirectory=/srv/root",
            "BindReadOnlyPaths=/usr -/bin -/lib -/lib64",
            "ExecStart=/bin/cat /etc/app.conf",
        ),
        setup="mkdir /srv/root; touch /etc/app.conf",
        culprits=("RootDirectory",),
        names="/etc/app.conf",
        fix=r"BindReadOnlyPaths=-?/etc/app.conf",
    ),
    Case(
        "error-only-in-its-log",
        python("""
            import logging
            logging.basicConfig(filename="/var/log/app/log")
            try:
                open("/srv/data/index", "w")
            except OSError:
                logging.exception("cannot start")
                sys.exit(1)
        """),
        ("LogsDirectory=app",),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data\S*",
    ),
]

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

LIMITS = [
    Case(
        "too-many-threads",
        python("""
            import threading
            done = threading.Event()
            for _ in range(12):
                threading.Thread(target=done.wait, daemon=True).start()
        """),
        # TasksMax= would need a controller that a hybrid host keeps to itself.
        ("LimitNPROC=8",),
        culprits=("LimitNPROC",),
        names="LimitNPROC",
        fix=r"LimitNPROC=\d+",
        unclear="the exception has neither the error nor an object",
    ),
    Case(
        "file-too-large",
        sh("head -c 3000000 /dev/zero >/tmp/dump"),
        ("LimitFSIZE=1M", "LimitCORE=0"),
        culprits=("LimitFSIZE",),
        names="LimitFSIZE",
        fix=r"LimitFSIZE=\d+\w?",
    ),
    Case(
        "address-space",
        python("import mmap; mmap.mmap(-1, 1 << 30)"),
        ("LimitAS=256M", "LimitNOFILE=64"),
        culprits=("LimitAS",),
        names="LimitAS",
        fix=r"LimitAS=\d+\w?",
    ),
    Case(
        "raising-the-descriptor-limit",
        sh("ulimit -n 900"),
        ("LimitNOFILE=256",),
        culprits=("LimitNOFILE",),
        names="LimitNOFILE",
        fix=r"LimitNOFILE=[\d:]+",
    ),
    Case(
        "full-tmpfs",
        sh("head -c 200000 /dev/zero >/var/cache/blob"),
        ("TemporaryFileSystem=/var/cache:size=64K,mode=1777",),
        culprits=("TemporaryFileSystem",),
        fix=r"(?s).*TemporaryFileSystem=.*",
        unclear="a write names no path",
    ),
    Case(
        "locked-memory",
        python("""
            import ctypes
            if ctypes.CDLL(None).mlock(ctypes.create_string_buffer(100000), 100000):
                sys.exit("cannot keep the keys out of swap")
        """),
        ("LimitMEMLOCK=64K",),
        culprits=("LimitMEMLOCK",),
        names="LimitMEMLOCK",
        fix=r"LimitMEMLOCK=\d+\w?",
    ),
]

SETUP = [
    Case(
        "missing-group",
        lines=("Group=app",),
        culprits=("Group",),
        names="app",
        stage="setup",
    ),
    Case(
        "missing-bind-source",
        sh("date >/srv/data/out"),
        # A fix that empties one of these lists empties the other too.
        ("BindPaths=/srv/data", "BindReadOnlyPaths=/etc/hosts", "BindReadOnlyPaths=/etc/hostname /srv/media:/mnt"),
        setup=DATA,
        culprits=("BindReadOnlyPaths=/etc/hostname /srv/media:/mnt",),
        names="/srv/media",
        fix=r"(?s).*-/srv/media:/mnt.*",
        stage="setup",
    ),
    Case(
        "second-credential-missing",
        lines=("LoadCredential=host:/etc/hostname", "LoadCredential=token:/etc/app/token"),
        culprits=("LoadCredential=token:/etc/app/token",),
        names="/etc/app/token",
        stage="setup",
    ),
    Case(
        "program-in-a-home",
        lines=("ExecStart=/home/tester/bin/app",),
        setup="chmod 755 /home/tester; install -D /bin/true /home/tester/bin/app",
        culprits=("ProtectHome",),
        names="/home/tester/bin/app",
        fix=r"ProtectHome=read-only|ProtectHome=tmpfs\nBindReadOnlyPaths=-?/home/tester\S*",
        stage="setup",
    ),
    Case(
        "working-directory-in-tmp",
        lines=("WorkingDirectory=/tmp/build",),
        setup="mkdir /tmp/build",
        culprits=("PrivateTmp",),
        names="/tmp/build",
        fix=r"Bind(ReadOnly)?Paths=-?/tmp/build/?",
        stage="setup",
    ),
    Case(
        "log-in-a-missing-directory",
        lines=("StandardOutput=append:/var/log/app/out.log",),
        culprits=("StandardOutput",),
        names="/var/log/app",
        stage="setup",
    ),
    Case(
        "missing-input-file",
        lines=("StandardInput=file:/etc/app/answers", "StandardError=append:/var/log/app.err"),
        culprits=("StandardInput",),
        names="/etc/app/answers",
        stage="setup",
    ),
    Case(
        "private-working-directory",
        lines=("WorkingDirectory=/srv/private",),
        setup="mkdir -m 700 /srv/private",
        names="/srv/private",
        stage="setup",
    ),
    Case(
        "interpreter-hidden",
        "#!/opt/runtime/bin/sh\n",
        ("InaccessiblePaths=/opt",),
        setup="install -D /bin/dash /opt/runtime/bin/sh",
        culprits=("InaccessiblePaths",),
        names="/opt/runtime/bin/sh",
        fix=r"InaccessiblePaths=",
        stage="setup",
    ),
    Case(
        "two-missing-paths",
        lines=("ReadWritePaths=/srv/old", "ReadOnlyPaths=/etc /opt/gone"),
        culprits=("ReadWritePaths", "ReadOnlyPaths"),
        names="/srv/old",
        fix=r"(?s).*-/srv/old.*",
        stage="setup",
    ),
]

IMPLIED = [
    Case(
        "dynamic-user-reads-from-tmp",
        sh("cat /tmp/handover"),
        DYNAMIC,
        setup="echo x >/tmp/handover",
        culprits=("DynamicUser",),
        names="PrivateTmp",
        fix=r"(PrivateTmp=yes\n)?Bind(ReadOnly)?Paths=-?/tmp/handover",
    ),
    Case(
        "dynamic-user-writes-to-a-spool",
        sh("mktemp -p /var/spool/app"),
        (*DYNAMIC, "StateDirectory=app"),
        setup="install -d -m 1777 /var/spool/app",
        culprits=("DynamicUser",),
        names="ProtectSystem",
        fix=r"ReadWritePaths=-?/var/spool/app/?",
    ),
    Case(
        "user-unit-family",
        python("import socket; socket.if_nameindex()"),
        user=True,
        culprits=("RestrictAddressFamilies",),
        names="AF_NETLINK",
        fix=r"RestrictAddressFamilies=AF_NETLINK",
    ),
    Case(
        "user-unit-read-only-home",
        sh("date >>$HOME/notes/log"),
        ("PrivateUsers=yes", "ProtectHome=read-only", "PrivateTmp=yes"),
        setup="install -d -o tester /home/tester/notes",
        user=True,
        culprits=("ProtectHome",),
        names="/home/tester/notes",
        fix=r"ReadWritePaths=-?/home/tester/notes\S*",
    ),
    Case(
        "user-unit-killed",
        sh("ionice -c 3 true"),
        ("SystemCallFilter=@system-service", "SystemCallFilter=~@resources"),
        user=True,
        culprits=("SystemCallFilter=~@resources",),
        names="ioprio_set",
        fix=r"SystemCallFilter=ioprio_set",
    ),
    Case(
        "user-unit-loses-a-group",
        sh("touch $HOME/report; chgrp users $HOME/report"),
        ("ProtectSystem=full",),
        setup="usermod -aG users tester; systemctl restart user@1500",
        user=True,
        culprits=("ProtectSystem",),
        names="PrivateUsers",
        fix=r"ProtectSystem=no",
        since=254,
    ),
]

SEVERAL = [
    Case(
        "path-and-family",
        python("import socket; open('/srv/data/state', 'w'); socket.if_nameindex()"),
        setup=DATA,
        culprits=("ProtectSystem", "RestrictAddressFamilies"),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data\S*\nRestrictAddressFamilies=AF_NETLINK",
    ),
    Case(
        "one-path-refused-twice",
        sh("date >/srv/data/state"),
        ("ReadOnlyPaths=/srv",),
        setup=DATA,
        culprits=("ProtectSystem", "ReadOnlyPaths"),
        names="/srv/data",
        fix=r"ReadWritePaths=-?/srv/data\S*",
    ),
    Case(
        "realtime-refused-twice",
        sh("chrt --fifo 1 true"),
        ("User", "CapabilityBoundingSet", "SystemCallFilter=~@resources:EPERM"),
        culprits=("SystemCallFilter", "RestrictRealtime"),
        names="sched_set",
        fix=r"((RestrictRealtime=no|SystemCallFilter=sched_set\w+)\n?)+",
    ),
    Case(
        "two-silent-checks",
        sh('[ "$(umask)" != 0077 ] && [ "$(ulimit -n)" -ge 512 ]'),
        ("UMask=0077", "LimitNOFILE=128"),
        culprits=("UMask", "LimitNOFILE"),
        fix=r"((UMask=0027|LimitNOFILE=[\d:]+)\n?)+",
        unclear="no call fails",
    ),
    Case(
        "set-up-and-then-a-path",
        sh("date >/srv/data/state"),
        ("ReadWritePaths=/srv/dta",),
        setup=DATA,
        culprits=("ReadWritePaths", "ProtectSystem"),
        names="/srv/dta",
        fix=r"ReadWritePaths=\nReadWritePaths=-/srv/dta /srv/data",
        stage="setup",
    ),
]

DAEMONS = [
    Case(
        "nginx-read-only-logs",
        lines=("ReadOnlyPaths=/var/log",),
        daemon="nginx",
        culprits=("ReadOnlyPaths",),
        names="/var/log/nginx",
        fix=r"(ReadWritePaths=-?/var/log/nginx\S*\n?)+",
        since=WATCHES_PREPARATION,
    ),
    Case(
        "nginx-without-its-port",
        lines=("CapabilityBoundingSet=~CAP_NET_BIND_SERVICE",),
        daemon="nginx",
        culprits=("CapabilityBoundingSet",),
        names="CAP_NET_BIND_SERVICE",
        fix=r"CapabilityBoundingSet=CAP_NET_BIND_SERVICE",
        since=WATCHES_PREPARATION,
    ),
    Case(
        "nginx-without-ipv6",
        lines=("RestrictAddressFamilies=AF_UNIX AF_INET",),
        daemon="nginx",
        culprits=("RestrictAddressFamilies",),
        names="AF_INET6",
        fix=r"RestrictAddressFamilies=AF_INET6",
        since=WATCHES_PREPARATION,
    ),
    Case(
        "redis-without-its-configuration",
        lines=("InaccessiblePaths=/etc/redis",),
        daemon="redis-server",
        culprits=("InaccessiblePaths",),
        names="/etc/redis",
        fix=r"InaccessiblePaths=",
    ),
    Case(
        "redis-cannot-listen",
        lines=("SystemCallFilter=~listen",),
        daemon="redis-server",
        culprits=("SystemCallFilter=~listen",),
        names="listen",
        fix=r"SystemCallFilter=listen",
    ),
    Case(
        "redis-with-few-descriptors",
        lines=("LimitNOFILE=16",),
        daemon="redis-server",
        culprits=("LimitNOFILE=16",),
        names="LimitNOFILE",
        fix=r"LimitNOFILE=[\d:]+",
    ),
    Case(
        "nginx-all-read-only",
        lines=("ProtectSystem=strict",),
        daemon="nginx",
        culprits=("ProtectSystem",),
        fix=r"ReadWritePaths=(/(run|var/log/nginx|var/lib/nginx)\S* ?)+",
        since=WATCHES_PREPARATION,
    ),
]

INNOCENT = [
    Case(
        "bad-configuration",
        sh(f"{SHRUGS}echo 'app.conf:3: unknown directive' >&2; exit 78"),
        names="unknown directive",
        unclear="harmless refusals come just before the end",
    ),
    Case(
        "exception-after-a-warning",
        python("""
            import json
            try:
                open("/srv/data/cache", "w")
            except OSError as error:
                print(f"warning: running without a cache: {error}", file=sys.stderr)
            json.loads("{,}")
        """),
        setup=DATA,
        names="JSONDecodeError",
        unclear="it complains of a refusal just before the end",
    ),
    Case(
        "file-missing-everywhere",
        sh(f"{SHRUGS}cat /etc/app/app.conf"),
        names="/etc/app/app.conf",
    ),
    Case(
        "file-missing-in-a-protected-home",
        sh("cat /home/tester/absent.conf"),
        setup="chmod 755 /home/tester",
        names="/home/tester/absent.conf",
    ),
    Case(
        "file-of-root",
        sh(f"{SHRUGS}cat /etc/app.key"),
        setup="install -m 600 /etc/hostname /etc/app.key",
        names="/etc/app.key",
    ),
    Case(
        "database-is-down",
        sh(f"{SHRUGS}redis-cli -h 127.0.0.1 ping"),
        names="6379",
    ),
    Case(
        "port-is-taken",
        python("import socket; socket.socket().bind(('127.0.0.1', 6379))"),
        setup=REDIS,
        names="6379",
    ),
    Case(
        "crash",
        python("""
            import contextlib, ctypes, socket
            with contextlib.suppress(OSError):
                socket.if_nameindex()
            ctypes.string_at(0)
        """),
        ("LimitCORE=0",),
        names="SEGV",
        unclear="a crash may come of an unchecked refusal",
    ),
    Case(
        "misspelt-command",
        sh(f"{SHRUGS}rsyncc -a /srv /mnt"),
        names="rsyncc",
    ),
    Case(
        "nginx-syntax-error",
        lines=("ProtectSystem=full", "ProtectHome=yes", "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6"),
        setup="echo 'lisen 80;' >/etc/nginx/conf.d/site.conf",
        daemon="nginx",
        names="nginx",
        since=WATCHES_PREPARATION,
    ),
    Case(
        "redis-bad-directive",
        setup="echo 'maxmemry 1gb' >>/etc/redis/redis.conf",
        daemon="redis-server",
        names="maxmemry",
    ),
    Case(
        "warning-and-then-a-bad-option",
        sh("""
            mkdir /var/cache/app || echo "continuing without a cache" >&2
            exec sort --no-such-option
        """),
        names="sort",
        unclear="it complains of a refusal just before the end",
    ),
    Case(
        "port-that-takes-a-capability",
        python("import socket; socket.socket().bind(('127.0.0.1', 443))"),
        ("CapabilityBoundingSet",),
        names="CAP_NET_BIND_SERVICE",
    ),
    Case(
        "unset-variable",
        python("""
            import getpass, socket, uuid
            uuid.getnode(), getpass.getuser(), socket.getfqdn()
            os.environ["DATABASE_URL"]
        """),
        names="DATABASE_URL",
        unclear="harmless refusals come just before the end",
    ),
    Case(
        "private-network-and-nothing-to-reach",
        sh("redis-cli -h 127.0.0.1 ping"),
        ("PrivateNetwork=yes",),
        names="6379",
    ),
    Case(
        "script-with-dos-line-ends",
        "#!/bin/sh\r\ntrue\r\n",
        names="/bin/sh",
        stage="setup",
    ),
]

CASES = [*PATHS, *CALLS, *NETWORK, *PRIVILEGES, *LIMITS, *SETUP, *IMPLIED, *SEVERAL, *DAEMONS, *INNOCENT]
