/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <sys/stat.h>

#include "forward.h"

#define SANDBOX_ID_RANGES_MAX 8U

typedef struct SandboxIdMap {
        struct {
                uint32_t first, count; /* Our IDs */
        } ranges[SANDBOX_ID_RANGES_MAX];
        size_t n;
} SandboxIdMap;

/* What the kernel judges a process by, in our terms. */
typedef struct SandboxPrivileges {
        uid_t uid;
        gid_t gid;
        gid_t *groups;
        size_t n_groups;
        uint64_t effective;
        bool no_new_privileges;

        bool in_user_namespace;
        SandboxIdMap uids, gids;
} SandboxPrivileges;

void sandbox_privileges_done(SandboxPrivileges *c);
int sandbox_privileges_read(SandboxPrivileges *c, pid_t pid);

bool sandbox_privileges_have(const SandboxPrivileges *c, int capability);

/* Whether the file's owner and group exist for the process. Otherwise it sees "nobody". */
bool sandbox_privileges_map(const SandboxPrivileges *c, const struct stat *st);

/* Asks the kernel, as access() would for such a process. Returns 0 or the refusal. */
int sandbox_privileges_access(const SandboxPrivileges *c, int fd, const struct stat *st, int mode);

bool sandbox_has_acl(int fd);

/* Whether the process is in another namespace of that kind than we are. */
bool sandbox_has_own_namespace(pid_t pid, const char *kind);
