# SPDX-License-Identifier: LGPL-2.1-or-later
"""Limits, failed set-ups and implied settings."""

from .case import DATA, DYNAMIC, Case, python, sh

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
