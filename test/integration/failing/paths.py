# SPDX-License-Identifier: LGPL-2.1-or-later
"""Refused for a path."""

from .case import DATA, PROGRAM, SHRUGS, WATCHES_PREPARATION, Case, python, sh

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
        fix=r"ExecPaths=/opt/app/convert\nBindReadOnlyPaths=/opt/app/convert",
        since=248,
    ),
    Case(
        "plugin-not-mappable",
        python("import ctypes; ctypes.CDLL('/opt/app/plugin.so')"),
        ("NoExecPaths=/opt",),
        setup="install -D /usr/lib/*/libuuid.so.1 /opt/app/plugin.so",
        culprits=("NoExecPaths",),
        names="/opt/app/plugin.so",
        fix=r"ExecPaths=/opt/app/plugin.so",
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
    Case(
        "data-directory-below-home",
        sh("cd /home/data; echo state >file"),
        setup="install -d -o www-data /home/data",
        culprits=("ProtectHome",),
        names="/home/data",
        fix=r"ProtectHome=tmpfs\nBindPaths=/home/data|ProtectHome=read-only\nReadWritePaths=/home/data",
    ),
    Case(
        "own-bind-mount-is-read-only",
        sh("echo state >/mnt/file"),
        ("BindReadOnlyPaths=/srv/data:/mnt /srv/spool",),
        setup=DATA,
        culprits=("BindReadOnlyPaths",),
        names="/mnt",
        fix=r"BindPaths=\nBindPaths=/srv/data:/mnt\nBindReadOnlyPaths=/srv/spool",
    ),
    Case(
        "interpreter-linked-from-home",
        lines=("ExecStart=/home/venv/bin/python -c 'import sys; assert sys.prefix == \"/home/venv\"'",),
        setup="mkdir -p /home/venv/bin; cd /home/venv; ln -s /usr/bin/python3 bin/python; touch pyvenv.cfg",
        culprits=("ProtectHome",),
        names="/home/venv",
        fix=r"ProtectHome=tmpfs\nBindReadOnlyPaths=/home/venv|ProtectHome=read-only",
        stage="setup",
    ),
    Case(
        "error-and-then-a-long-shutdown",
        python("""
            try:
                open("/srv/data/state", "w")
            except OSError as error:
                print("[ERROR] cannot save:", error.strerror, file=sys.stderr, flush=True)
                with open("/tmp/dump", "w", buffering=1) as dump:
                    for page in range(200):
                        print(page, os.stat("/etc/passwd").st_size, file=dump)
                sys.exit(1)
        """),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=/srv/data",
        once=True,
    ),
    Case(
        "certificate-linked-within-home",
        sh("cat /home/certs/live/cert.pem"),
        setup="mkdir -p /home/certs/live; cd /home/certs; touch 1.pem; ln -s ../1.pem live/cert.pem",
        culprits=("ProtectHome",),
        names="/home/certs/live/cert.pem",
        fix=r"ProtectHome=tmpfs\nBindReadOnlyPaths=/home/certs/live/cert.pem|ProtectHome=read-only",
    ),
    Case(
        "second-command-of-a-oneshot",
        sh("echo state >/srv/data/state"),
        ("ExecStart=/bin/echo first", "ExecStart=-/bin/false", f"ExecStart={PROGRAM}"),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data/state",
        fix=r"ReadWritePaths=/srv/data",
        since=WATCHES_PREPARATION,
    ),
    Case(
        "first-run-creates-what-later-ones-find",
        sh("test -d /srv/spool/new || mkdir /srv/spool/new; echo state >>/srv/data/state"),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/spool",
        fix=r"ReadWritePaths=/srv/spool /srv/data",
    ),
    Case(
        "library-on-a-noexec-mount",
        python("import ctypes; ctypes.CDLL('/opt/plugin.so')"),
        ("NoExecPaths=/", "ExecPaths=/usr"),
        setup="install -m 0644 /usr/lib/*/libz.so.1 /opt/plugin.so",
        culprits=("NoExecPaths",),
        names="/opt/plugin.so",
        fix=r"ExecPaths=/opt/plugin.so\nBindReadOnlyPaths=/opt/plugin.so",
        since=252,
    ),
    Case(
        "own-file-unreadable-for-its-helper",
        sh("echo state >/tmp/state; setpriv --reuid=nobody --regid=nogroup --clear-groups cat /tmp/state"),
        ("User", "CapabilityBoundingSet", "UMask=0077"),
        culprits=("UMask",),
        names="/tmp/state",
        fix=r"UMask=0022",
    ),
    Case(
        "child-hands-its-error-to-the-parent",
        python("""
            ours, theirs = os.pipe()
            if os.fork() == 0:
                try:
                    open("/srv/data/state", "w")
                except OSError as error:
                    os.write(theirs, str(error).encode())
                os._exit(0)
            os.close(theirs)
            os.wait()
            message = os.read(ours, 999).decode()
            sys.exit(message + "\\nFAILED to start up" if message else 0)
        """),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data/state",
        fix=r"ReadWritePaths=/srv/data",
    ),
    Case(
        "error-and-then-a-panic",
        python("""
            try:
                open("/srv/data/state", "w")
            except OSError as error:
                sys.exit(f"level=ERROR {error}\\npanic: unable to create the log\\ngoroutine 1 [running]:")
        """),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data/state",
        fix=r"ReadWritePaths=/srv/data",
        once=True,
    ),
    Case(
        "clean-up-job",
        sh("find /srv/spool -name '*.old' -delete"),
        setup=f"{DATA}; touch /srv/spool/a.old",
        culprits=("ProtectSystem",),
        names="/srv/spool/a.old",
        fix=r"ReadWritePaths=/srv/spool",
        once=True,
    ),
    Case(
        "refusal-before-thousands-of-probes",
        sh("mkdir -p /srv/data/x || failed=1; for n in $(seq 1500); do test -e /no/$n || :; done; exit ${failed:-0}"),
        setup=DATA,
        culprits=("ProtectSystem",),
        names="/srv/data",
        fix=r"ReadWritePaths=/srv/data",
        unclear="it goes on for long, and says nothing at the end",
        once=True,
    ),
]
