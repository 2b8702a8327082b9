# SPDX-License-Identifier: LGPL-2.1-or-later
"""Seen from outside, a command in the sandbox equals the service's main process.

A manager ignores the keys that are newer than it is, so the same units serve all versions.
"""

import os
import random
import re
import shlex

import pytest

from harness.cache import PROJECT
from harness.comparison import BUSYBOX, IDLE, Observer

# Settings are separated by line breaks or by " | ".
UNITS = {
    "bare": "",
    "identity": """
        User=tester | Group=daemon | SupplementaryGroups=adm 7 | SupplementaryGroups=mail | SetLoginEnvironment=no
        WorkingDirectory=~ | UMask=0137 | KeyringMode=shared | IgnoreSIGPIPE=no
        CapabilityBoundingSet=CAP_CHOWN CAP_KILL CAP_NET_RAW | CapabilityBoundingSet=CAP_NET_BIND_SERVICE
        CapabilityBoundingSet=~CAP_KILL | AmbientCapabilities=CAP_CHOWN | AmbientCapabilities=CAP_NET_RAW
        SecureBits=no-setuid-fixup-locked | NoNewPrivileges=yes
        SELinuxContext=-a:b:c | AppArmorProfile=-none | SmackProcessLabel=-none""",
    "process": """
        Nice=11 | OOMScoreAdjust=321 | CoredumpFilter=private-anonymous elf-headers | TimerSlackNSec=77us
        IOSchedulingClass=best-effort | IOSchedulingPriority=6 | CPUSchedulingPolicy=batch | CPUSchedulingPriority=0
        CPUSchedulingResetOnFork=yes | CPUAffinity=0 | NUMAPolicy=preferred | NUMAMask=0 | MemoryKSM=no
        MemoryTHP=disable | Personality=x86
        LimitCPU=1h | LimitFSIZE=1G:2G | LimitDATA=3G | LimitSTACK=4M | LimitCORE=0 | LimitRSS=5G | LimitNOFILE=66:77
        LimitAS=8G | LimitNPROC=9000 | LimitMEMLOCK=16K | LimitLOCKS=11 | LimitSIGPENDING=120 | LimitMSGQUEUE=13K
        LimitNICE=0 | LimitRTPRIO=0 | LimitRTTIME=14s""",
    "environment": r"""
        Environment=GONE=1 | Environment= | Environment=A=1 "B=two words" 'C=\x41\t$A %%' D=é UNSET=1 LANG=C
        EnvironmentFile=/srv/variables | EnvironmentFile=-/missing | PassEnvironment=container MISSING
        UnsetEnvironment=UNSET LANG=other | ExecSearchPath=/bin:/srv
        Environment=NAMES=%n:%N:%p:%j:%f MACHINE=%H:%m:%b:%v:%u:%U:%h:%s PLACES=%t:%S:%C:%L:%E:%T:%V
        Environment=FILE=%y DIRECTORY=%Y SECRETS=%d""",
    "logging": """
        SyslogIdentifier=%N | SyslogFacility=local3 | SyslogLevel=notice | SyslogLevelPrefix=no
        LogRateLimitIntervalSec=7s | LogRateLimitBurst=8 | LogExtraFields=OF=%n""",
    "allow-list": """
        User=nobody | SystemCallFilter=@system-service | SystemCallFilter=~@resources chown:EACCES
        SystemCallFilter=setrlimit | SystemCallErrorNumber=EPERM | SystemCallArchitectures=native
        RestrictAddressFamilies=AF_UNIX | RestrictAddressFamilies=AF_INET6 | RestrictNamespaces=net ipc""",
    "deny-list": """
        SystemCallFilter=~@mount @swap | SystemCallLog=@reboot | RestrictAddressFamilies=~AF_PACKET
        MemoryDenyWriteExecute=yes | RestrictNamespaces=~user | RestrictRealtime=yes | RestrictSUIDSGID=yes
        LockPersonality=yes | ProtectHostname=yes""",
    "protections": """
        User=nobody | ProtectSystem=strict | ProtectHome=tmpfs | PrivateTmp=yes | PrivateDevices=yes
        ProtectKernelTunables=yes | ProtectKernelModules=yes | ProtectKernelLogs=yes | ProtectClock=yes
        ProtectControlGroups=yes | ProtectProc=invisible | ProcSubset=pid | PrivateNetwork=yes | PrivateIPC=yes""",
    "paths": """
        ReadOnlyPaths=/srv "-/missing path" | ReadWritePaths=/srv/a | InaccessiblePaths=/srv/b -/missing
        ReadOnlyDirectories=/var | ReadWriteDirectories=/var/tmp | InaccessibleDirectories=/home
        NoExecPaths=/ | ExecPaths=/usr /bin | BindPaths=/srv/a:/mnt:norbind | BindReadOnlyPaths=/srv/c:/media -/missing
        TemporaryFileSystem=/opt:ro,size=1M,mode=0711 | MountFlags=slave""",
    "namespaces": """
        User=nobody | PrivateUsers=yes | PrivateMounts=yes | PrivatePIDs=yes | KillSignal=SIGKILL""",
    "own-network": "User=nobody | PrivateUsers=yes | PrivateNetwork=yes | DelegateNamespaces=net",
    "joined": "NetworkNamespacePath=/run/spaces/net | IPCNamespacePath=/run/spaces/ipc",
    "root": """
        RootDirectory=/srv/root | MountAPIVFS=yes | BindLogSockets=no | WorkingDirectory=/bin | User=tester
        RuntimeDirectory=rooted | StateDirectory=rooted""",
    "directories": """
        User=tester | ProtectSystem=strict | RuntimeDirectory=z/deep a | RuntimeDirectoryMode=0710
        StateDirectory=state/b state/a | StateDirectoryMode=0700 | CacheDirectory=cache | CacheDirectoryMode=0750
        LogsDirectory=logs | LogsDirectoryMode=2750 | ConfigurationDirectory=conf | ConfigurationDirectoryMode=0751""",
    "runtime": "User=tester | RuntimeDirectory=runtime",
    "preserved": "User=tester | RuntimeDirectory=preserved | RuntimeDirectoryPreserve=yes",
    "dynamic": "DynamicUser=yes | RuntimeDirectory=dyn | StateDirectory=dyn | CacheDirectory=dyn | LogsDirectory=dyn",
    "dynamic-preserved": "DynamicUser=yes | RuntimeDirectory=kept | RuntimeDirectoryPreserve=restart",
    "early": "DynamicUser=yes | [Unit] | DefaultDependencies=no | RequiresMountsFor=/srv | WantsMountsFor=/opt",
    "credentials": r"""
        User=tester | ProtectSystem=strict | SetCredential=set:a\nb %n | LoadCredential=loaded:/srv/variables
        ImportCredential=stored.* | Environment=KEY=%d/set""",
    "only-credentials": "User=tester | SetCredential=set:a",
    "resources": """
        Slice=work-hard.slice | AllowedCPUs=0 | StartupAllowedCPUs=0 | AllowedMemoryNodes=0
        StartupAllowedMemoryNodes=0 | CPUAccounting=yes | CPUWeight=20 | StartupCPUWeight=21 | CPUQuota=90%
        CPUQuotaPeriodSec=50ms | MemoryAccounting=yes | MemoryMin=1M | MemoryLow=2M | StartupMemoryLow=3M
        DefaultMemoryMin=1M | DefaultMemoryLow=2M | DefaultStartupMemoryLow=3M
        MemoryHigh=400M | StartupMemoryHigh=401M | MemoryMax=500M | StartupMemoryMax=501M | MemorySwapMax=6M
        StartupMemorySwapMax=7M | MemoryZSwapMax=8M | StartupMemoryZSwapMax=9M | MemoryZSwapWriteback=no
        TasksAccounting=yes | TasksMax=33 | IOAccounting=yes | IOWeight=40 | StartupIOWeight=41
        IODeviceWeight=/srv 42 | IOReadBandwidthMax=/srv 1G | IOWriteBandwidthMax=/srv 2G | IOReadIOPSMax=/srv 3M
        IOWriteIOPSMax=/srv 4M | IODeviceLatencyTargetSec=/srv 1s
        ManagedOOMSwap=auto | ManagedOOMMemoryPressure=auto | ManagedOOMMemoryPressureLimit=50%
        ManagedOOMMemoryPressureDurationSec=9s | ManagedOOMPreference=avoid
        MemoryPressureWatch=on | MemoryPressureThresholdSec=300ms | CPUPressureWatch=yes
        CPUPressureThresholdSec=400ms | IOPressureWatch=yes | IOPressureThresholdSec=500ms""",
    "old-resources": """
        CPUShares=100 | StartupCPUShares=101 | MemoryLimit=300M | BlockIOAccounting=yes | BlockIOWeight=50
        StartupBlockIOWeight=51 | BlockIODeviceWeight=/srv 52 | BlockIOReadBandwidth=/srv 1G
        BlockIOWriteBandwidth=/srv 2G""",
    "delegated": "User=tester | Delegate=yes | DelegateSubgroup=main | DisableControllers=io | CoredumpReceive=yes",
    "policies": """
        DevicePolicy=closed | DeviceAllow=char-pts r | IPAccounting=yes | IPAddressDeny=any | IPAddressAllow=localhost
        SocketBindDeny=any | SocketBindAllow=tcp:80 | RestrictNetworkInterfaces=lo | BindNetworkInterface=lo""",
}

NOT_EXERCISED = {
    "needs a loop device or a verity device": """
        RootImage RootImageOptions RootImagePolicy RootHash RootHashSignature RootVerity RootEphemeral RootMStack
        MountImages MountImagePolicy ExtensionImages ExtensionImagePolicy ExtensionDirectories""",
    "needs a BPF file system, security module or pinned program": """
        PrivateBPF BPFDelegateCommands BPFDelegateMaps BPFDelegatePrograms BPFDelegateAttachments BPFProgram
        IPIngressFilterPath IPEgressFilterPath RestrictFileSystems""",
    "needs project quotas": """
        StateDirectoryAccounting StateDirectoryQuota CacheDirectoryAccounting CacheDirectoryQuota
        LogsDirectoryAccounting LogsDirectoryQuota""",
    "needs systemd-oomd or nftables": "OOMRules NFTSet",
    "has a test of its own": "LogNamespace PAMName SetCredentialEncrypted LoadCredentialEncrypted UserNamespacePath",
}


def split(settings):
    return [line.strip() for line in re.split(r"\n| \| ", settings) if line.strip()]


def assert_none(found):
    """pytest would cut a comparison of this size short."""
    report = [f"{unit}: {key}: {pair}" for unit, facts in found.items() for key, pair in facts.items()]
    assert not report, "The service's value, then the twin's:\n" + "\n".join(report)


@pytest.fixture
def observer(box):
    box.ok(f"""
        mkdir -p /srv/{{a,b,c}} /srv/root/{{bin,usr/bin}} /run/spaces /etc/credstore
        cp {BUSYBOX} /srv/root/bin
        printf '%s\n' A=file 'E="of the file"' >/srv/variables
        echo stored >/etc/credstore/stored.one
        touch /run/spaces/{{net,ipc}}
        unshare --net=/run/spaces/net --ipc=/run/spaces/ipc true""")
    return Observer(box, box)


def test_every_carried_setting_is_covered():
    table = (PROJECT / "src/analyze-sandbox/sandbox-setting.c").read_text()
    carried = set(re.findall(r'"(\w+)", +SANDBOX_CARRY,', table))
    covered = {line.partition("=")[0] for settings in UNITS.values() for line in split(settings)}

    assert len(carried) > 150
    assert carried - covered == set(" ".join(NOT_EXERCISED.values()).split())


def test_comparison_sees_each_kind_of_difference(box, observer):
    box.unit("app.service", *IDLE, "SystemCallFilter=~@swap", "SetCredential=a:1", "ProtectHome=read-only")
    changes = {
        "User=nobody": "status Uid",
        "CapabilityBoundingSet=~CAP_KILL": "status CapBnd",
        "SystemCallFilter=~reboot": "seccomp",
        "ReadOnlyPaths=/srv": "mounts /srv",
        "PrivateNetwork=yes": "own namespace net",
        "Environment=A=1": "environment A",
        "LimitLOCKS=1": "file limits",
        "Nice=1": "scheduling nice",
        "WorkingDirectory=/srv": "link cwd",
        "Slice=other.slice": "cgroup",
        "SetCredential=b:2": "credential b",
        "TasksMax=9": "property TasksMax",
    }

    found = observer.compare("app.service", *(f"--property={line}" for line in changes), also_stopped=False)

    assert set(changes.values()) - set(found) == set()


def test_system_services(box, observer):
    for name, settings in UNITS.items():
        lines = [line for line in split(settings) if line != "Personality=x86" or os.uname().machine == "x86_64"]
        box.unit(f"{name}.service", *IDLE, *lines)

    assert_none({name: observer.compare(f"{name}.service") for name in UNITS})
    assert observer.unstartable == []


def test_user_services(box, user):
    units = {
        "plain": "UMask=0077 | Nice=3 | LimitNOFILE=99 | WorkingDirectory=%h | Environment=A=%t:%S:%C:%L:%E:%n",
        "filtered": "NoNewPrivileges=yes | SystemCallFilter=@system-service | RestrictAddressFamilies=AF_UNIX",
        "managed": "RuntimeDirectory=a | RuntimeDirectoryMode=0700 | StateDirectory=b | CacheDirectory=c",
        "implied": "PrivateTmp=yes | ProtectSystem=strict | RuntimeDirectory=d",
        "explicit": "PrivateUsers=yes | PrivateNetwork=yes | ProtectHome=read-only | InaccessiblePaths=/srv",
        "my-instance@one": "Environment=A=%i",
    }
    for name, settings in units.items():
        user.unit(f"{name}.service", *IDLE, *split(settings))
    observer = Observer(box, user)

    assert_none({name: observer.compare(f"{name}.service") for name in units})
    assert observer.unstartable == []


def test_log_namespace(box, observer):
    """The second twin starts while the jobs that follow the service's stop are still queued."""
    box.unit("app.service", *IDLE, "LogNamespace=%N")

    assert_none({"app": observer.compare("app.service")})
    assert observer.unstartable == []


def test_pam_session(box, observer):
    box.write("/etc/pam.d/app", "account required pam_permit.so\nsession required pam_umask.so umask=0007\n")
    box.unit("app.service", *IDLE, "Type=simple", "User=tester", "PAMName=%N")

    assert_none({"app": observer.compare("app.service")})
    assert observer.twin("app.service")["status"]["Umask"] == "0007"


@pytest.mark.since(252)
def test_encrypted_credentials(box, observer):
    encrypt = "echo hidden | systemd-creds encrypt --with-key=host"
    box.ok(f"{encrypt} --name=loaded - /srv/sealed")
    box.unit("app.service", *IDLE, "LoadCredentialEncrypted=loaded:/srv/sealed", box.ok(f"{encrypt} -p --name=set - -"))

    assert_none({"app": observer.compare("app.service")})
    assert box.sandbox("app", "sh", "-c", "cat $CREDENTIALS_DIRECTORY/*").ok() == "hidden\nhidden\n"


@pytest.mark.since(262)
def test_user_namespace_by_path(box, observer):
    holder = box.spawn("unshare", "--user", "sh", "-c", "echo pid $$; exec cat")
    pid = holder.expect(r"pid (\d+)\n")[1]
    box.ok(f"echo 0 0 65536 >/proc/{pid}/uid_map; echo 0 0 65536 >/proc/{pid}/gid_map")
    box.unit("app.service", *IDLE, f"UserNamespacePath=/proc/{pid}/ns/user")

    assert_none({"app": observer.compare("app.service")})
    assert observer.unstartable == []


ATTEMPTS = """
import socket
def attempt(action):
    try:
        action()
        return "allowed"
    except PermissionError:
        return "refused"
send = socket.socket(type=socket.SOCK_DGRAM).sendto
"""


@pytest.mark.parametrize(
    ("settings", "actions"),
    [
        ("IPAddressDeny=any | IPAddressAllow=127.0.0.1", 'send(b"", ("127.0.0.1", 9)) | send(b"", ("127.0.0.2", 9))'),
        ("DevicePolicy=strict | DeviceAllow=/dev/null rw", 'open("/dev/null") | open("/dev/zero")'),
    ],
    ids=["addresses", "devices"],
)
def test_policy_is_in_effect(box, settings, actions):
    script = box.write("/srv/try", ATTEMPTS + "".join(f"print(attempt(lambda: {a}))\n" for a in split(actions)))
    box.unit(
        "app.service", *split(settings), "Type=oneshot", "StandardOutput=file:/run/seen", f"ExecStart=python3 {script}"
    )
    box.start("app")
    if box.read("/run/seen") == "allowed\nallowed\n":
        pytest.skip("this kernel does not let the container's manager attach the policy's BPF program")

    assert box.sandbox("app", "python3", script).ok() == box.read("/run/seen") == "allowed\nrefused\n"


INSTANCES = {
    "a-b": "a/b",
    r"a\x20b": "a b",
    r"a\x25i\x25": "a%i%",
    r"a\x22b\x27c": "a\"b'c",
    r"a\x5cn\x5c": "a\\n\\",
    "a:b": "a:b",
    r"\x24A\x3b\x23\x3d": "$A;#=",
    r"\xc3\xa9\x09x": "é\tx",
    "a@b.c": "a@b.c",
}

# Whole values, words, C escapes, fields and credentials.
STURDY = r"""
    WorkingDirectory=-/srv/%I | EnvironmentFile=-/srv/%I/variables | SyslogIdentifier=%I
    ReadOnlyPaths=-/srv/%I/a "-/srv/%I/b" '-/srv/%i/c' | InaccessiblePaths=-/srv%f/d | PassEnvironment=%j
    Environment=A=%i B=%I "C=x %I y" 'D=%f' E=%n%%i%N F=%p:%P:%j:%J G=\x25i | LogExtraFields=OF=%I
    ExecSearchPath=/bin:/srv/%I | SetCredential=set:%I %i"""

# With some names, some releases cannot start the service itself. So each of these has a unit of its own.
FRAGILE = """
    BindReadOnlyPaths=/srv/%I/e:/mnt | TemporaryFileSystem=/opt/%I:ro | LoadCredential=loaded:/srv/%I/variables
    StateDirectory=s/%I | RuntimeDirectory=r/%I"""


@pytest.mark.parametrize("settings", [STURDY, *split(FRAGILE)], ids=["most", *re.findall(r"(\w+)=", FRAGILE)])
def test_specifiers_with_awkward_instances(box, observer, settings):
    box.unit(r"my-we\x2db@.service", *IDLE, *split(settings), "User=tester", "ProtectSystem=strict")
    directories = shlex.join(f"/srv/{name}" for pair in INSTANCES.items() for name in pair)
    box.ok(f'for d in {directories}; do mkdir -p "$d"/{{a,b,c,d,e}}; echo FOUND=1 >"$d/variables"; done')
    names = list(INSTANCES)
    if settings.startswith("RuntimeDirectory") and box.version == 257:
        # The twin needs a bind mount, and this manager cannot pass on one with these characters.
        names = [name for name in names if not set(INSTANCES[name]) & set('"\t')]

    assert_none({name: observer.compare(rf"my-we\x2db@{name}.service", also_stopped=False) for name in names})
    assert len(observer.unstartable) <= (0 if settings == STURDY else len(names) // 2)


SWITCHES = """
    NoNewPrivileges PrivateTmp PrivateDevices PrivateNetwork PrivateIPC PrivateMounts ProtectHome ProtectSystem
    ProtectClock ProtectHostname ProtectKernelLogs ProtectKernelModules ProtectKernelTunables ProtectControlGroups
    LockPersonality MemoryDenyWriteExecute RestrictRealtime RestrictSUIDSGID RestrictNamespaces IgnoreSIGPIPE
    DynamicUser"""

CHOICES = {
    **{key: ["yes", "true", "on", "1", "Y", "no", "0", "off", "yes # note"] for key in SWITCHES.split()},
    "ProtectSystem": ["strict", "full", "yes", "no"],
    "User": ["tester", "daemon", "1500", ""],
    "Group": ["adm", "8", ""],
    "SupplementaryGroups": ["mail news", "4", ""],
    "UMask": ["077", "0002", "999"],
    "Nice": ["5", "+19", "", "high"],
    "LimitNOFILE": ["100", "200:300", "many"],
    "WorkingDirectory": ["/srv", "-/missing", "%T", ""],
    "Slice": ["a.slice", "a-b.slice"],
    "Environment": ["A=1 B=2", '"A=x y" C=%n', "'B=%i' D=%j", r"E=\x41\\", "", "invalid F=1"],
    "EnvironmentFile": ["/srv/variables", "-/missing", ""],
    "UnsetEnvironment": ["A", "B=2 PATH", ""],
    "CapabilityBoundingSet": ["CAP_CHOWN CAP_KILL", "cap_net_raw", "~CAP_KILL CAP_SYS_ADMIN", "", "~", "CAP_NONE"],
    "SystemCallFilter": ["@system-service", "~@mount @swap", "~chroot:EPERM", "~@resources", ""],
    "SystemCallErrorNumber": ["EPERM", "13", ""],
    "RestrictAddressFamilies": ["AF_UNIX AF_INET", "~AF_INET", "none", ""],
    "ReadOnlyPaths": ["/srv /var", '"/srv/a"', "-/missing", "relative", ""],
    "ReadWriteDirectories": ["/srv/a", "+/srv/c", ""],
    "InaccessiblePaths": ["/srv/b", "-/boot /media", ""],
    "BindPaths": ["/srv/a:/mnt", "/srv/c", ""],
    "BindReadOnlyPaths": ["/srv/c:/mnt:rbind", ""],
    "TemporaryFileSystem": ["/opt", "/opt:ro", ""],
    "RuntimeDirectory": ["%p", "%p-1 %p-2/", "./%p//deep", "/absolute", ""],
    "RuntimeDirectoryMode": ["0700", "775", "rwx"],
    "RuntimeDirectoryPreserve": ["yes", "no", "restart"],
    "StateDirectory": ["%p", '"%p-1" %p-2', ""],
    "StateDirectoryMode": ["0700", "0770"],
    "SetCredential": ["a:1", "b:%n", ""],
    "LoadCredential": ["c:/srv/variables", ""],
    "TasksMax": ["50", "10%", "infinity"],
    "ProtectKernelLog": ["yes"],
}


def spell(chance, key, value):
    space = chance.choice([" ", " ", "\t", " \\\n  ", " \\\n# a comment within\n"])
    form = chance.choice(["{}={}", "{}={}", "  {} = {}  ", "{}=\\\n{}", "{}={}\r", "; A=\n{}={}"])
    section = chance.choice([""] * 8 + ["[Unit]\nUser=games\n[Service]\n", "[X-Other]\nNice=9\n[Service]\n"])
    return section + form.format(key, value.replace(" ", space) if "#" not in value else value) + "\n"


def random_unit(seed):
    """Returns the unit's name and its files."""
    chance = random.Random(seed)
    stem = f"r{seed}-app"
    name, fragment = chance.choice([(stem, stem), (f"{stem}@x-y", f"{stem}@")])
    drop_ins = [
        f"/{base}/systemd/system/{owner}.service.d/{number}.conf"
        for base in ("etc", "run", "usr/lib")
        for owner in (name, fragment, f"r{seed}-")
        for number in (1, 2)
    ]
    files = {f"/etc/systemd/system/{fragment}.service": "\n".join(["[Service]", *IDLE, ""])}
    files.update(dict.fromkeys(chance.sample(drop_ins, chance.randint(0, 4)), "[Service]\n"))

    for key in chance.sample(sorted(CHOICES), chance.randint(4, 24)):
        for _ in range(chance.choice([1, 1, 2, 3])):
            files[chance.choice(list(files))] += spell(chance, key, chance.choice(CHOICES[key]))
    return f"{name}.service", files


def test_random_combinations(box, observer):
    """SANDBOX_SHELL_SEEDS=FIRST:END tries others."""
    first, end = map(int, os.environ.get("SANDBOX_SHELL_SEEDS", "0:24").split(":"))
    found = {}

    for seed in range(first, end):
        name, files = random_unit(seed)
        script = [f"mkdir -p {os.path.dirname(path)}; printf %s {shlex.quote(files[path])} >{path}" for path in files]
        box.ok("\n".join(script))

        found[name] = observer.compare(name, also_stopped=seed % 2 == 0)

    assert_none(found)
    assert len(observer.unstartable) < (end - first) / 3
