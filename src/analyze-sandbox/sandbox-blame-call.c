/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include "af-list.h"
#include "alloc-util.h"
#include "errno-util.h"
#include "parse-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "sandbox-filter.h"
#include "string-util.h"
#include "strv.h"

#define LIMIT_GROWTH 2U
#define LIMIT_GROWTH_AGAIN 8U

static const struct {
        unsigned flag;
        const char *name;
} namespaces[] = {
        { CLONE_NEWCGROUP, "cgroup" },
        { CLONE_NEWIPC,    "ipc"    },
        { CLONE_NEWNET,    "net"    },
        { CLONE_NEWNS,     "mnt"    },
        { CLONE_NEWPID,    "pid"    },
        { CLONE_NEWUSER,   "user"   },
        { CLONE_NEWUTS,    "uts"    },
};

void sandbox_describe_refusal(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *program = refusal->program ?: "It", *object = refusal->path;
        _cleanup_free_ char *address = NULL;

        if (refusal->type->kind == SANDBOX_CALL_SOCKET)
                object = af_to_name((int) refusal->call.args[0]);
        else if (refusal->type->kind == SANDBOX_CALL_ADDRESS && !object)
                object = address = sandbox_address_to_string(refusal);

        if (refusal->kind == SANDBOX_RAN_SET_ID)
                return;

        bool failed = refusal->kind == SANDBOX_CALL_FAILED && refusal->error != EINPROGRESS;

        sandbox_finding_say(f, "%s %s %s(%s%s%s)%s%s", program,
                            refusal->kind == SANDBOX_CALL_KILLED ? "was killed with SIGSYS for" :
                            !failed ? "called" :
                            IN_SET(refusal->error, EPERM, EACCES, EROFS, ENOSYS, EAFNOSUPPORT) ?
                            "was refused" : "failed in",
                            refusal->name, strempty(object), refusal->second_path ? ", " : "",
                            strempty(refusal->second_path),
                            failed ? ": " : ".", failed ? STRERROR(refusal->error) : "");
}

static void fix_limit(SandboxFinding *f, const char *key, uint64_t limit, const char *hard) {
        const char *suffix = "";

        if (STR_IN_SET(key, "LimitAS", "LimitDATA", "LimitFSIZE", "LimitMEMLOCK", "LimitSTACK", "MemoryMax"))
                FOREACH_STRING(larger, "K", "M", "G")
                        if (limit > 0 && limit % 1024 == 0) {
                                limit /= 1024;
                                suffix = larger;
                        }

        sandbox_finding_fix(f, "%s=%" PRIu64 "%s%s", key, limit, suffix, strempty(hard));
}

bool sandbox_blame_limit(const char *key, SandboxFinding *f) {
        uint64_t limit;

        const SandboxLine *l = sandbox_restricted_by(f->unit, key);
        if (!l)
                return false;

        sandbox_finding_blame(f, l);
        if (l->origin != SANDBOX_FROM_TRIAL)
                sandbox_finding_say(f, "It has reached the limit %s=%s.", key, l->written);

        /* The soft limit is the one that was hit, and the hard one must not come down. */
        _cleanup_free_ char *soft = strndup(l->value, strcspn(l->value, ":"));
        const char *hard = strchr(l->value, ':');
        uint64_t hard_limit = UINT64_MAX;

        if (!soft || streq(key, "LimitCPU") || parse_size(soft, 1024, &limit) < 0 || limit == 0 ||
            limit > UINT64_MAX / LIMIT_GROWTH_AGAIN) {
                sandbox_finding_lift(f, key);
                return true;
        }

        limit *= l->origin == SANDBOX_FROM_TRIAL ? LIMIT_GROWTH_AGAIN : LIMIT_GROWTH;

        if (hard && parse_size(hard + 1, 1024, &hard_limit) >= 0 && hard_limit <= limit)
                hard = NULL;

        fix_limit(f, key, limit, hard);
        return true;
}

static const char* limit_key(const SandboxRefusal *refusal) {
        static const char* const table[] = {
                [RLIMIT_CPU] = "LimitCPU", [RLIMIT_FSIZE] = "LimitFSIZE", [RLIMIT_DATA] = "LimitDATA",
                [RLIMIT_STACK] = "LimitSTACK", [RLIMIT_CORE] = "LimitCORE", [RLIMIT_NPROC] = "LimitNPROC",
                [RLIMIT_NOFILE] = "LimitNOFILE", [RLIMIT_MEMLOCK] = "LimitMEMLOCK", [RLIMIT_AS] = "LimitAS",
                [RLIMIT_SIGPENDING] = "LimitSIGPENDING", [RLIMIT_MSGQUEUE] = "LimitMSGQUEUE",
                [RLIMIT_RTPRIO] = "LimitRTPRIO",
        };
        unsigned resource = refusal->call.args[refusal->type->path];

        return resource < ELEMENTSOF(table) ? table[resource] : NULL;
}

/* It asked for more than its hard limit. Saying so in the unit is better than giving it the capability. */
static bool blame_raised_limit(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *key = limit_key(refusal);
        const SandboxLine *l = key ? sandbox_unit_last(f->unit, key) : NULL;

        if (!l) {
                if (key)
                        sandbox_finding_advise(f, "It asked for more than the default limit. %s= raises that.", key);
                return false;
        }

        sandbox_finding_blame(f, l);
        if (l->origin != SANDBOX_FROM_TRIAL)
                sandbox_finding_say(f, "It asked for more than the limit %s=%s.", key, l->written);

        if (refusal->limit == UINT64_MAX)
                sandbox_finding_fix(f, "%s=infinity", key);
        else
                fix_limit(f, key, refusal->limit, /* hard= */ NULL);

        return true;
}

static bool blame_limits(const SandboxRefusal *refusal, SandboxFinding *f) {
        int error = refusal->error;

        if (error == EPERM && refusal->type->kind == SANDBOX_CALL_LIMIT)
                return blame_raised_limit(refusal, f);
        if (error == EMFILE)
                return sandbox_blame_limit("LimitNOFILE", f);
        if (error == EFBIG)
                return sandbox_blame_limit("LimitFSIZE", f);
        if (error == EAGAIN && refusal->type->kind == SANDBOX_CALL_FORK)
                return sandbox_blame_limit("TasksMax", f) || sandbox_blame_limit("LimitNPROC", f);
        if (startswith(refusal->name, "mlock") ? IN_SET(error, ENOMEM, EPERM) :
            error == EAGAIN && refusal->type->kind == SANDBOX_CALL_MAP)
                return sandbox_blame_limit("LimitMEMLOCK", f);

        return error == ENOMEM && (sandbox_blame_limit("LimitAS", f) || sandbox_blame_limit("LimitDATA", f));
}

static bool blame_filter(const SandboxRefusal *refusal, SandboxFinding *f) {
        int error;

        if (refusal->kind == SANDBOX_CALL_KILLED && !sandbox_arch_is_native(refusal->call.arch) &&
            sandbox_finding_lift(f, "SystemCallArchitectures")) {
                sandbox_finding_say(f, "That is a system call of another architecture.");
                return true;
        }

        /* Looking up the groups is costly, so rule out what we can without. */
        const SandboxLine *number = sandbox_unit_last(f->unit, "SystemCallErrorNumber"), *l;
        if (refusal->error == ENOENT && !(number && STR_IN_SET(number->value, "ENOENT", "2")))
                return false;

        l = sandbox_filter_refuses(f->unit, refusal->name, &error);
        if (!l || (error != refusal->error && refusal->error != ENOSYS))
                return false;

        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "The system call filter does not allow %s.", refusal->name);

        /* This adds to an allow-list, and takes away from a deny-list. */
        sandbox_finding_fix(f, "SystemCallFilter=%s", refusal->name);
        return true;
}

static bool blame_address_family(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *family = af_to_name((int) refusal->call.args[0]);
        const SandboxLine *refusing = NULL;
        bool first = true, none = false;

        if (refusal->error != EAFNOSUPPORT || !family)
                return false;

        SANDBOX_FOREACH_LINE(l, f->unit, "RestrictAddressFamilies") {
                _cleanup_strv_free_ char **words = strv_split(l->value + (l->value[0] == '~'), WHITESPACE "\"'");
                bool denies = l->value[0] == '~';

                none = streq(l->value, "none");
                if (none || (first && !denies))
                        refusing = l;
                first = false;

                if (strv_contains(words, family) || (streq(family, "AF_UNIX") && strv_contains(words, "AF_LOCAL")))
                        refusing = denies ? l : NULL;
        }
        if (!refusing)
                return false;

        sandbox_finding_blame(f, refusing);
        sandbox_finding_say(f, "The address family %s is not allowed.", family);

        if (none)
                sandbox_finding_fix(f, "RestrictAddressFamilies=");
        sandbox_finding_fix(f, "RestrictAddressFamilies=%s", family);
        return true;
}

static bool blame_namespaces(const SandboxRefusal *refusal, const SandboxLine *l, SandboxFinding *f) {
        uint64_t flags = refusal->call.args[streq(refusal->name, "setns")];
        _cleanup_free_ char *names = NULL;

        /* A filter cannot read the flags of clone3(), so it is refused whole, for the caller to use clone(). */
        if (streq(refusal->name, "clone3"))
                return refusal->error == ENOSYS && sandbox_finding_lift(f, "RestrictNamespaces");

        if (refusal->error != EPERM)
                return false;

        FOREACH_ELEMENT(i, namespaces) {
                bool allowed = false, first = true;

                SANDBOX_FOREACH_LINE(line, f->unit, "RestrictNamespaces") {
                        bool denies = line->value[0] == '~';
                        int all = parse_boolean(line->value);

                        if (all >= 0 || first || strstr(line->value, i->name))
                                allowed = all >= 0 ? !all : !!strstr(line->value, i->name) != denies;
                        first = false;
                }

                if ((flags & i->flag) && !allowed && !strextend_with_separator(&names, " ", i->name))
                        f->out_of_memory = true;
        }

        if (!names)
                return flags == 0 && sandbox_finding_lift(f, "RestrictNamespaces");

        sandbox_finding_blame(f, l);
        sandbox_finding_say(f, "It may not use these namespaces: %s.", names);
        sandbox_finding_fix(f, "RestrictNamespaces=%s", names);
        return true;
}

/* The settings that filter a call by its arguments. */
static bool arguments_are_refused(const char *key, const SandboxRefusal *refusal) {
        const uint64_t *args = refusal->call.args;
        const SandboxCallType *type = refusal->type;

        if (streq(key, "MemoryDenyWriteExecute")) {
                if (!IN_SET(refusal->error, EPERM, EACCES))
                        return false;
                if (streq(refusal->name, "shmat"))
                        return args[2] & SHM_EXEC;

                return type->kind == SANDBOX_CALL_MAP ?
                        FLAGS_SET(args[2], (uint64_t) (PROT_WRITE|PROT_EXEC)) : args[2] & PROT_EXEC;
        }

        if (streq(key, "RestrictSUIDSGID")) {
                if (streq(refusal->name, "openat2"))
                        return refusal->error == ENOSYS;

                return refusal->error == EPERM &&
                        (args[type->path + 1 + (type->kind == SANDBOX_CALL_OPEN)] & (S_ISUID|S_ISGID));
        }

        if (streq(key, "RestrictRealtime") && streq(refusal->name, "sched_setscheduler") &&
            IN_SET(args[1] & 0xff, SCHED_OTHER, SCHED_BATCH, SCHED_IDLE))
                return false;

        return refusal->error == EPERM;
}

static bool blame_restriction(const SandboxRefusal *refusal, SandboxFinding *f) {
        if (!IN_SET(refusal->error, EPERM, EACCES, ENOSYS, EAFNOSUPPORT))
                return false;

        SANDBOX_FOREACH_RESTRICTION(i) {
                const SandboxLine *l = i->calls ? sandbox_restriction_line(f->unit, i) : NULL;

                if (!l || (i->calls[0] == '@' && refusal->error != EPERM) ||
                    !sandbox_calls_contain(i->calls, refusal->name))
                        continue;

                if (streq(i->key, "RestrictAddressFamilies"))
                        return blame_address_family(refusal, f);
                if (streq(i->key, "RestrictNamespaces"))
                        return blame_namespaces(refusal, l, f);

                if (arguments_are_refused(i->key, refusal)) {
                        sandbox_finding_say(f, "%s= refuses %s.", i->key,
                                            refusal->error == ENOSYS ?
                                            "that call altogether, as it cannot read the arguments" :
                                            streq(i->key, "MemoryDenyWriteExecute") ?
                                            "to make memory executable that is or was writable" :
                                            streq(i->key, "RestrictSUIDSGID") ? "to set a set-ID bit" :
                                            streq(i->key, "RestrictRealtime") ? "realtime scheduling" :
                                            "that call");
                        return sandbox_finding_lift(f, i->key);
                }
        }

        return false;
}

static void blame_set_id(const SandboxRefusal *refusal, SandboxFinding *f) {
        f->advice = mfree(f->advice);
        sandbox_finding_say(f, "%s has a set-ID bit, which NoNewPrivileges= turns off.", strna(refusal->program));

        if (sandbox_finding_lift(f, "NoNewPrivileges") && f->unit->specifiers.scope == RUNTIME_SCOPE_SYSTEM &&
            f->unit->specifiers.version >= SANDBOX_VERSION_FILTERING_AS_ROOT)
                return;

        SANDBOX_FOREACH_RESTRICTION(i)
                if (FLAGS_SET(i->flags, SANDBOX_RESTRICTION_SECCOMP) && sandbox_unit_last(f->unit, i->key) &&
                    sandbox_finding_lift(f, i->key))
                        sandbox_finding_say(f, "Without CAP_SYS_ADMIN, %s= implies NoNewPrivileges=yes.", i->key);
}

/* We see other users' processes where the service does not. */
static bool blame_hidden_process(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *rest = refusal->path ? path_startswith(refusal->path, "/proc") : NULL;

        if (!rest || !ascii_isdigit(rest[0]) || !IN_SET(refusal->error, ENOENT, EPERM) ||
            access(refusal->path, F_OK) < 0 ||
            !(sandbox_finding_lift(f, "PrivatePIDs") || sandbox_finding_lift(f, "ProtectProc")))
                return false;

        sandbox_finding_say(f, "%s exists on the host, but that process is hidden inside.", refusal->path);
        return true;
}

static int blame_paths(
                const SandboxScene *s,
                const SandboxRefusal *refusal,
                const SandboxPrivileges *c,
                SandboxFinding *f) {

        int r = 0;

        if (refusal->error == ENOSPC)
                return sandbox_blame_full(s, refusal->path, f);

        if (refusal->error == EXDEV)
                return refusal->second_path ?
                        sandbox_blame_crossing(s, refusal->path, refusal->second_path, f) : 0;

        if (refusal->error == EPERM && IN_SET(refusal->type->kind, SANDBOX_CALL_OPEN, SANDBOX_CALL_ACCESS)) {
                r = sandbox_blame_device(s, refusal->path, refusal->operation, f);
                if (r == 0 && sandbox_finding_lift(f, "RestrictFileSystems"))
                        r = 1;
        }

        if (r != 0 || !(IN_SET(refusal->error, ENOENT, EACCES, EROFS, ENOTDIR, ELOOP) ||
                        refusal->type->kind == SANDBOX_CALL_MAP))
                return r;

        /* Of a file that is missing, the mode of its directory is not the point. */
        SandboxOperation operation = refusal->operation;
        if (refusal->error == ENOENT && (refusal->type->kind == SANDBOX_CALL_ACCESS ||
                                         streq(refusal->name, "connect") || streq(refusal->name, "sendto")))
                operation = SANDBOX_SEE;

        /* A hard link leaves the first path's directory alone. */
        r = sandbox_blame_path(s, c, refusal->path, startswith(refusal->name, "link") ? SANDBOX_SEE :
                               operation, f);
        if (r == 0 && refusal->second_path)
                r = sandbox_blame_path(s, c, refusal->second_path, operation, f);

        if (r > 0 && IN_SET(operation, SANDBOX_WRITE, SANDBOX_CHANGE_ENTRY)) {
                struct stat st;

                f->modified = lstat(refusal->path, &st) < 0 ? (struct timespec) {} : st.st_mtim;
                return strdup_to(&f->unwritten, refusal->path) < 0 ? -ENOMEM : r;
        }

        return r;
}

static int blame_failed_call(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f) {
        const SandboxPrivileges *c = refusal->has_privileges ? &refusal->privileges : &s->view->privileges;
        int r = 0;

        /* In the order in which the kernel asks. */
        if (blame_filter(refusal, f) || blame_restriction(refusal, f) || blame_limits(refusal, f) ||
            blame_hidden_process(refusal, f))
                return 1;

        if (refusal->path)
                r = blame_paths(s, refusal, c, f);
        else if (refusal->type->kind == SANDBOX_CALL_ADDRESS)
                r = sandbox_blame_network(s, refusal, f);
        if (r < 0 || f->n_culprits > 0 || f->fix)
                return r;

        if (r == 0 && refusal->error == EPERM && refusal->type->capability >= 0)
                sandbox_blame_capability(c, refusal->type->capability, f);

        if (refusal->error == EINVAL && c->in_user_namespace &&
            IN_SET(refusal->type->capability, CAP_CHOWN, CAP_SETUID, CAP_SETGID)) {
                sandbox_finding_say(f, "That ID is not mapped into the service's user namespace (PrivateUsers=).");
                sandbox_finding_lift_user_namespace(f);
        }

        if (f->n_culprits == 0 && refusal->set_id && IN_SET(refusal->error, EPERM, EACCES))
                blame_set_id(refusal, f);

        return 0;
}

static void blame_seen_limit(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *key = refusal->type->kind == SANDBOX_CALL_LIMIT ? limit_key(refusal) : "UMask";

        if (key && sandbox_finding_lift(f, key))
                sandbox_finding_say(f, "That showed it %s=%s.", key, sandbox_unit_last(f->unit, key)->written);
}

int sandbox_blame_refusal(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f) {
        int r = 0;

        assert(s);
        assert(refusal);

        if (refusal->kind == SANDBOX_CALL_FAILED)
                r = blame_failed_call(s, refusal, f);
        else if (refusal->kind == SANDBOX_CALL_KILLED)
                (void) blame_filter(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_OWN_FILE && sandbox_finding_lift(f, "UMask"))
                sandbox_finding_say(f, "It had created that file, with fewer permissions for UMask=%s.",
                                    sandbox_unit_last(f->unit, "UMask")->written);
        else if (refusal->kind == SANDBOX_RAN_SET_ID)
                blame_set_id(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_LIMIT)
                blame_seen_limit(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_OWNER && refusal->path)
                r = sandbox_blame_unmapped(s, refusal->path, f);
        else if (refusal->kind == SANDBOX_SAW_LISTING && refusal->path)
                r = sandbox_blame_replaced(s, refusal->path, f);

        return r < 0 ? r : sandbox_finding_result(f);
}
