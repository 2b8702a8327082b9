# SPDX-License-Identifier: LGPL-2.1-or-later
"""Failures that no line is to be blamed for."""

from .case import DATA, REDIS, SHRUGS, WATCHES_PREPARATION, Case, python, sh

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
    Case(
        "status-notification-before-the-end",
        python("""
            import socket
            print("unknown option foo", file=sys.stderr, flush=True)
            try:
                socket.socket(socket.AF_UNIX).setsockopt(socket.SOL_SOCKET, 32, 1 << 23)  # SO_SNDBUFFORCE
            except OSError:
                os._exit(7)
        """),
        names="refused it nothing",
    ),
    Case(
        "state-file-that-names-a-hidden-file",
        python("""
            os.path.exists("/home/tester/.profile")
            with open("/tmp/state", "w") as state:
                print("/home/tester/.profile", file=state)
            for _ in range(5):
                os.stat("/etc/passwd")
            os._exit(1)
        """),
        unclear="a harmless refusal comes shortly before the end",
    ),
    Case(
        "script-without-an-interpreter-line",
        "true\n",
        names="#!",
        stage="setup",
    ),
    Case(
        "error-in-syslog",
        python("import syslog; syslog.syslog(syslog.LOG_ERR, 'bad option in line 3'); os._exit(1)"),
        names="bad option in line 3",
    ),
    Case(
        "missing-file-opened-for-update",
        python("open('/srv/data/zone.list', 'r+')"),
        setup=DATA,
        names="/srv/data/zone.list does not exist",
    ),
    Case(
        "file-that-cannot-be-polled",
        python("""
            import select
            try:
                select.epoll().register(open("/etc/passwd"))
            except PermissionError:
                os._exit(2)
        """),
        names="refused it nothing",
    ),
]
