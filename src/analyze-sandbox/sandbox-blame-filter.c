/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sched.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "af-list.h"
#include "alloc-util.h"
#include "parse-util.h"
#include "sandbox-blame.h"
#include "sandbox-filter.h"
#include "string-util.h"
#include "strv.h"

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

bool sandbox_blame_filter(const SandboxRefusal *refusal, SandboxFinding *f) {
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

static const char* what_is_refused(const char *key, int error) {
        if (error == ENOSYS)
                return "that call altogether, as it cannot read the arguments";
        if (streq(key, "MemoryDenyWriteExecute"))
                return "to make memory executable that is or was writable";
        if (streq(key, "RestrictSUIDSGID"))
                return "to set a set-ID bit";
        if (streq(key, "RestrictRealtime"))
                return "realtime scheduling";

        return "that call";
}

bool sandbox_blame_implied_filter(const SandboxRefusal *refusal, SandboxFinding *f) {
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
                        sandbox_finding_say(f, "%s= refuses %s.",
                                            i->key, what_is_refused(i->key, refusal->error));
                        return sandbox_finding_lift(f, i->key);
                }
        }

        return false;
}
