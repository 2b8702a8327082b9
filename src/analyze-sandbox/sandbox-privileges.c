/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "fd-util.h"
#include "fileio.h"
#include "format-util.h"
#include "pidref.h"
#include "process-util.h"
#include "sandbox-privileges.h"
#include "stdio-util.h"
#include "string-util.h"

#define EXIT_CANNOT_ASK 255

void sandbox_privileges_done(SandboxPrivileges *c) {
        assert(c);

        free(c->groups);
        *c = (SandboxPrivileges) {};
}

bool sandbox_has_own_namespace(pid_t pid, const char *kind) {
        char theirs[64], ours[64];
        struct stat a, b;

        xsprintf(theirs, "/proc/" PID_FMT "/ns/%s", pid, kind);
        xsprintf(ours, "/proc/self/ns/%s", kind);

        return stat(theirs, &a) >= 0 && stat(ours, &b) >= 0 && a.st_ino != b.st_ino;
}

/* Returns false at the end of the line. */
static bool next_number(const char **p, int base, uint64_t *ret) {
        char *end;

        *p += strspn(*p, " \t");
        if (**p == '\n')
                return false;

        *ret = strtoull(*p, &end, base);
        if (end == *p)
                return false;

        *p = end;
        return true;
}

static const char* find_field(const char *status, const char *name) {
        const char *p = strstr(status, name);

        return p ? p + strlen(name) : "";
}

static uint64_t last_number(const char *status, const char *name, int base) {
        uint64_t last = 0, n;

        for (const char *p = find_field(status, name); next_number(&p, base, &n); )
                last = n;

        return last;
}

static int read_id_map(const char *path, SandboxIdMap *map) {
        _cleanup_free_ char *text = NULL;
        uint64_t inside, first, count;

        int r = read_full_file(path, &text, /* ret_size= */ NULL);
        if (r < 0)
                return r;

        for (const char *p = text;
             map->n < SANDBOX_ID_RANGES_MAX && next_number(&p, 10, &inside) && next_number(&p, 10, &first) &&
                     next_number(&p, 10, &count);
             p += strspn(p, NEWLINE)) {
                map->ranges[map->n].first = first;
                map->ranges[map->n++].count = count;
        }

        return 0;
}

int sandbox_privileges_read(SandboxPrivileges *c, pid_t pid) {
        _cleanup_free_ char *status = NULL;
        uint64_t gid;
        int r;

        assert(c);

        r = read_full_file(procfs_file_alloca(pid, "status"), &status, /* ret_size= */ NULL);
        if (r < 0)
                return r;

        sandbox_privileges_done(c);

        /* The last of the four IDs is the one for files. */
        *c = (SandboxPrivileges) {
                .uid = last_number(status, "\nUid:", 10),
                .gid = last_number(status, "\nGid:", 10),
                .effective = last_number(status, "\nCapEff:", 16),
                .no_new_privileges = last_number(status, "\nNoNewPrivs:", 10),
                .in_user_namespace = sandbox_has_own_namespace(pid, "user"),
        };

        for (const char *p = find_field(status, "\nGroups:"); next_number(&p, 10, &gid); ) {
                if (!GREEDY_REALLOC(c->groups, c->n_groups + 1))
                        return -ENOMEM;

                c->groups[c->n_groups++] = gid;
        }

        if (!c->in_user_namespace)
                return 0;

        r = read_id_map(procfs_file_alloca(pid, "uid_map"), &c->uids);
        if (r < 0)
                return r;

        return read_id_map(procfs_file_alloca(pid, "gid_map"), &c->gids);
}

bool sandbox_privileges_have(const SandboxPrivileges *c, int capability) {
        return c->effective & (UINT64_C(1) << capability);
}

static bool maps(const SandboxIdMap *map, uint32_t id) {
        FOREACH_ARRAY(range, map->ranges, map->n)
                if (id >= range->first && id - range->first < range->count)
                        return true;

        return false;
}

bool sandbox_privileges_map(const SandboxPrivileges *c, const struct stat *st) {
        return !c->in_user_namespace || (maps(&c->uids, st->st_uid) && maps(&c->gids, st->st_gid));
}

bool sandbox_has_acl(int fd) {
        return getxattr(FORMAT_PROC_FD_PATH(fd), "system.posix_acl_access", /* value= */ NULL, /* size= */ 0) > 0;
}

static bool assume(const SandboxPrivileges *c, uint64_t capabilities) {
        struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
        struct __user_cap_data_struct data[2];

        /* With this bit, neither the change of user nor access() touches the capabilities. */
        if (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) < 0 || setgroups(c->n_groups, c->groups) < 0 ||
            setresgid(c->gid, c->gid, c->gid) < 0 || setresuid(c->uid, c->uid, c->uid) < 0 ||
            syscall(__NR_capget, &header, data) < 0)
                return false;

        data[0].effective &= (uint32_t) capabilities;
        data[1].effective &= (uint32_t) (capabilities >> 32);

        return syscall(__NR_capset, &header, data) >= 0;
}

int sandbox_privileges_access(const SandboxPrivileges *c, int fd, const struct stat *st, int mode) {
        _cleanup_(pidref_done) PidRef child = PIDREF_NULL;
        int r;

        assert(c);
        assert(st);

        mode_t everyone = (mode_t) mode * 0111;
        if (mode != W_OK && (st->st_mode & everyone) == everyone && !sandbox_has_acl(fd))
                return 0;

        /* A user's services are that user. */
        if (geteuid() != 0)
                return RET_NERRNO(access(FORMAT_PROC_FD_PATH(fd), mode));

        r = pidref_safe_fork("(access)", /* flags= */ 0, &child);
        if (r < 0)
                return r;
        if (r == 0) {
                /* Capabilities in a user namespace only count for files whose owner is mapped. */
                if (!assume(c, sandbox_privileges_map(c, st) ? c->effective : 0))
                        _exit(EXIT_CANNOT_ASK);

                _exit(access(FORMAT_PROC_FD_PATH(fd), mode) < 0 ? errno : 0);
        }

        r = pidref_wait_for_terminate_and_check(/* name= */ NULL, &child, /* flags= */ 0);
        return r < 0 || r == EXIT_CANNOT_ASK ? -ENOTRECOVERABLE : -r;
}
