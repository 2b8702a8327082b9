/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>

#include "parse-util.h"
#include "sandbox-restriction.h"
#include "string-util.h"

#define SWITCH    SANDBOX_RESTRICTION_SWITCH
#define LIST      SANDBOX_RESTRICTION_LIST
#define NAMESPACE SANDBOX_RESTRICTION_NAMESPACE
#define SECCOMP   SANDBOX_RESTRICTION_SECCOMP
#define DYNAMIC   SANDBOX_RESTRICTION_DYNAMIC_USER

#define CAP(name) (UINT64_C(1) << CAP_##name)
#define HOMES "/home /root /run/user"

const SandboxRestriction sandbox_restrictions[] = {
        { "ProtectSystem",           "strict",    "no",       SWITCH|NAMESPACE|DYNAMIC, .read_only = "/" },
        { "ProtectSystem",           "full",      "no",       SWITCH|NAMESPACE,         .read_only = "/usr /boot /efi /etc" },
        { "ProtectSystem",           "yes",       "no",       SWITCH|NAMESPACE,         .read_only = "/usr /boot /efi" },
        { "ProtectHome",             "yes",       "no",       SWITCH|NAMESPACE,         .hidden = HOMES },
        { "ProtectHome",             "tmpfs",     "no",       SWITCH|NAMESPACE,         .replaced = HOMES, .read_only = HOMES },
        { "ProtectHome",             "read-only", "no",       SWITCH|NAMESPACE|DYNAMIC, .read_only = HOMES },
        { "PrivateTmp",              NULL,        "no",       SWITCH|NAMESPACE|DYNAMIC, .replaced = "/tmp /var/tmp" },
        { "PrivateDevices",          NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .replaced = "/dev", .read_only = "/dev", .no_exec = "/dev",
          .calls = "@raw-io", .capabilities = CAP(MKNOD)|CAP(SYS_RAWIO) },
        { "ProtectKernelTunables",   NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .read_only =
          "/sys /proc/sys /proc/sysrq-trigger /proc/acpi /proc/apm /proc/asound /proc/bus /proc/fs /proc/irq "
                       "/proc/latency_stats /proc/mtrr /proc/scsi /proc/timer_stats",
          .hidden = "/proc/kallsyms /proc/kcore", .calls = "_sysctl" },
        { "ProtectKernelModules",    NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .hidden = "/usr/lib/modules /lib/modules", .calls = "@module", .capabilities = CAP(SYS_MODULE) },
        { "ProtectKernelLogs",       NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .hidden = "/dev/kmsg /proc/kmsg", .calls = "syslog", .capabilities = CAP(SYSLOG) },
        { "ProtectControlGroups",    NULL,        "no",       SWITCH|NAMESPACE,
          .read_only = "/sys/fs/cgroup", .replaced = "/sys/fs/cgroup" },
        { "ProtectClock",            NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .calls = "@clock", .capabilities = CAP(SYS_TIME)|CAP(WAKE_ALARM) },
        { "ProtectHostname",         NULL,        "no",       SWITCH|NAMESPACE|SECCOMP,
          .read_only = "/proc/sys/kernel/hostname /proc/sys/kernel/domainname",
          .calls = "sethostname setdomainname" },
        { "ProcSubset",              NULL,        "all",      SWITCH,                   .replaced = "/proc" },
        { "ProtectProc",             NULL,        "default",  SWITCH,                   .replaced = "/proc" },
        { "PrivatePIDs",             NULL,        "no",       SWITCH|NAMESPACE,         .replaced = "/proc" },
        { "PrivateNetwork",          NULL,        "no",       SWITCH|NAMESPACE,         .replaced = "/sys" },
        { "PrivateIPC",              NULL,        "no",       SWITCH|NAMESPACE,         .replaced = "/dev/mqueue" },
        { "PrivateMounts",           NULL,        "no",       .flags = SWITCH|NAMESPACE },
        { "PrivateUsers",            NULL,        "no",       .flags = SWITCH },
        { "MountAPIVFS",             NULL,        NULL,       .flags = SWITCH|NAMESPACE },
        { "NetworkNamespacePath",    NULL,        "",         .flags = NAMESPACE },
        { "IPCNamespacePath",        NULL,        "",         .flags = NAMESPACE },

        { "ReadOnlyPaths",           NULL,        "",         LIST|NAMESPACE,           .read_only = "*" },
        { "InaccessiblePaths",       NULL,        "",         LIST|NAMESPACE,           .hidden = "*" },
        { "NoExecPaths",             NULL,        "",         LIST|NAMESPACE,           .no_exec = "*" },
        { "TemporaryFileSystem",     NULL,        "",         LIST|NAMESPACE,           .replaced = "*", .read_only = "*", .no_exec = "*" },
        { "ReadWritePaths",          NULL,        NULL,       LIST|NAMESPACE,           .writable = "*" },
        { "ExecPaths",               NULL,        NULL,       LIST|NAMESPACE,           .exec = "*" },
        { "BindPaths",               NULL,        NULL,       LIST|NAMESPACE,           .replaced = "*", .writable = "*" },
        { "BindReadOnlyPaths",       NULL,        NULL,       LIST|NAMESPACE,           .replaced = "*", .read_only = "*" },
        { "MountImages",             NULL,        NULL,       LIST|NAMESPACE,           .replaced = "*", .read_only = "*" },
        { "RootDirectory",           NULL,        NULL,       NAMESPACE,                .replaced = "/" },
        { "RootImage",               NULL,        NULL,       NAMESPACE,                .replaced = "/", .read_only = "/" },
        { "RootMStack",              NULL,        NULL,       NAMESPACE,                .replaced = "/", .read_only = "/" },

        { "NoNewPrivileges",         NULL,        "no",       .flags = SWITCH|DYNAMIC },
        { "CapabilityBoundingSet",   NULL,        "~",        .flags = 0 },
        { "SecureBits",              NULL,        "",         .flags = LIST },
        { "SystemCallFilter",        NULL,        "",         .flags = LIST|SECCOMP },
        { "SystemCallArchitectures", NULL,        "",         .flags = LIST|SECCOMP },
        { "RestrictAddressFamilies", NULL,        "",         LIST|SECCOMP,             .calls = "socket" },
        { "RestrictNamespaces",      NULL,        "no",       LIST|SECCOMP,             .calls = "unshare clone clone3 setns" },
        { "RestrictRealtime",        NULL,        "no",       SWITCH|SECCOMP,           .calls = "sched_setscheduler sched_setattr" },
        { "LockPersonality",         NULL,        "no",       SWITCH|SECCOMP,           .calls = "personality" },
        { "MemoryDenyWriteExecute",  NULL,        "no",       SWITCH|SECCOMP,           .calls = "mmap mmap2 mprotect pkey_mprotect shmat" },
        { "RestrictSUIDSGID",        NULL,        "no",       SWITCH|SECCOMP|DYNAMIC,
          .calls = "chmod fchmod fchmodat fchmodat2 mkdir mkdirat mknod mknodat creat open openat openat2" },

        { "DevicePolicy",            NULL,        "auto",     .flags = SWITCH },
        { "DeviceAllow",             NULL,        "",         .flags = LIST },
        { "IPAddressDeny",           NULL,        "",         .flags = LIST },
        { "SocketBindDeny",          NULL,        "",         .flags = LIST },
        { "RestrictNetworkInterfaces", NULL,      "",         .flags = LIST },
        { "RestrictFileSystems",     NULL,        "",         .flags = LIST },
        { "AppArmorProfile",         NULL,        "",         .flags = 0 },
        { "KeyringMode",             NULL,        "inherit",  .flags = 0 },
        { "UMask",                   NULL,        "0000",     .flags = 0 },

        { "LimitNOFILE",             NULL,        "524288",   .flags = 0 },
        { "LimitNPROC",              NULL,        "infinity", .flags = 0 },
        { "LimitAS",                 NULL,        "infinity", .flags = 0 },
        { "LimitDATA",               NULL,        "infinity", .flags = 0 },
        { "LimitSTACK",              NULL,        "infinity", .flags = 0 },
        { "LimitFSIZE",              NULL,        "infinity", .flags = 0 },
        { "LimitMEMLOCK",            NULL,        "infinity", .flags = 0 },
        { "LimitCPU",                NULL,        "infinity", .flags = 0 },
        { "LimitMSGQUEUE",           NULL,        "infinity", .flags = 0 },
        { "LimitSIGPENDING",         NULL,        "infinity", .flags = 0 },
        { "TasksMax",                NULL,        "infinity", .flags = 0 },
        { "MemoryMax",               NULL,        "infinity", .flags = 0 },
};

const size_t sandbox_n_restrictions = ELEMENTSOF(sandbox_restrictions);

static const SandboxLine* own_line(const SandboxUnit *u, const SandboxRestriction *restriction) {
        if (FLAGS_SET(restriction->flags, SWITCH))
                return sandbox_unit_switch(u, restriction->key);

        /* An empty value is the strictest one there, not a reset. */
        const SandboxLine *l = streq(restriction->key, "CapabilityBoundingSet") ?
                sandbox_unit_last_or_reset(u, restriction->key) : sandbox_unit_last(u, restriction->key);

        if (!l || streq_ptr(l->value, restriction->lifted))
                return NULL;

        return streq_ptr(restriction->lifted, "no") && parse_boolean(l->value) == 0 ? NULL : l;
}

const SandboxLine* sandbox_restriction_line(const SandboxUnit *u, const SandboxRestriction *restriction) {
        assert(restriction);

        const SandboxLine *l = own_line(u, restriction), *dynamic = NULL;

        /* DynamicUser= enforces this one; of ProtectHome= it only changes the default. */
        bool enforced = streq(restriction->key, "ProtectSystem");

        if (FLAGS_SET(restriction->flags, DYNAMIC) || enforced)
                dynamic = sandbox_unit_switch(u, "DynamicUser");

        if (dynamic && !FLAGS_SET(restriction->flags, DYNAMIC))
                return NULL;
        if (!l)
                return dynamic;
        if (!restriction->word || streq(restriction->word, parse_boolean(l->value) > 0 ? "yes" : l->value))
                return l;

        return enforced ? dynamic : NULL;
}

bool sandbox_restriction_exists(const char *key) {
        SANDBOX_FOREACH_RESTRICTION(i)
                if (streq(i->key, key))
                        return true;

        return false;
}

const SandboxRestriction* sandbox_restriction_find(const SandboxUnit *u, const char *key) {
        SANDBOX_FOREACH_RESTRICTION(i)
                if (streq(i->key, key) && sandbox_restriction_line(u, i))
                        return i;

        return NULL;
}

const SandboxLine* sandbox_restricted_by(const SandboxUnit *u, const char *key) {
        const SandboxRestriction *restriction = sandbox_restriction_find(u, key);

        return restriction ? sandbox_restriction_line(u, restriction) : NULL;
}
