/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/resource.h>

#include "alloc-util.h"
#include "parse-util.h"
#include "sandbox-blame.h"
#include "string-util.h"
#include "strv.h"

#define LIMIT_GROWTH 2U
#define LIMIT_GROWTH_AGAIN 8U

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
                        sandbox_finding_advise(f, "It asked for more than the default limit. %s= raises that.",
                                               key);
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

bool sandbox_blame_limits(const SandboxRefusal *refusal, SandboxFinding *f) {
        int error = refusal->error;

        if (error == EPERM && refusal->type->kind == SANDBOX_CALL_LIMIT)
                return blame_raised_limit(refusal, f);
        if (error == EMFILE && !sandbox_restricted_by(f->unit, "LimitNOFILE"))
                sandbox_finding_advise(f, "It has reached the default limit of open files. LimitNOFILE= raises that.");
        if (error == EMFILE)
                return sandbox_blame_limit("LimitNOFILE", f);
        if (error == EFBIG)
                return sandbox_blame_limit("LimitFSIZE", f);
        if (error == EAGAIN && refusal->type->kind == SANDBOX_CALL_FORK)
                return sandbox_blame_limit("TasksMax", f) || sandbox_blame_limit("LimitNPROC", f);
        if ((startswith(refusal->name, "mlock") && IN_SET(error, ENOMEM, EPERM)) ||
            (refusal->type->kind == SANDBOX_CALL_MAP && error == EAGAIN))
                return sandbox_blame_limit("LimitMEMLOCK", f);

        return error == ENOMEM && (sandbox_blame_limit("LimitAS", f) || sandbox_blame_limit("LimitDATA", f));
}

void sandbox_blame_seen_limit(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *key = refusal->type->kind == SANDBOX_CALL_LIMIT ? limit_key(refusal) : "UMask";

        if (key && sandbox_finding_lift(f, key))
                sandbox_finding_say(f, "That showed it %s=%s.", key, sandbox_unit_last(f->unit, key)->written);
}
