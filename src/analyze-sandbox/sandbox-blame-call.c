/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>
#include <unistd.h>

#include "af-list.h"
#include "alloc-util.h"
#include "errno-util.h"
#include "parse-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "string-util.h"
#include "strv.h"

#define DEFAULT_MASK ((mode_t) 0022)

static const char* failure_verb(int error) {
        return IN_SET(error, EPERM, EACCES, EROFS, ENOSYS, EAFNOSUPPORT) ? "was refused" : "failed in";
}

void sandbox_describe_refusal(const SandboxRefusal *refusal, SandboxFinding *f) {
        const char *object = refusal->path, *verb;
        _cleanup_free_ char *address = NULL;

        if (refusal->kind == SANDBOX_RAN_SET_ID)
                return;

        if (refusal->type->kind == SANDBOX_CALL_SOCKET)
                object = af_to_name((int) refusal->call.args[0]);
        else if (refusal->type->kind == SANDBOX_CALL_ADDRESS && !object)
                object = address = sandbox_address_to_string(refusal);

        bool failed = refusal->kind == SANDBOX_CALL_FAILED && refusal->error != EINPROGRESS;

        if (refusal->kind == SANDBOX_CALL_KILLED)
                verb = "was killed with SIGSYS for";
        else
                verb = failed ? failure_verb(refusal->error) : "called";

        sandbox_finding_say(f, "%s %s %s(%s%s%s)%s%s",
                            refusal->program ?: "It", verb, refusal->name,
                            strempty(object), refusal->second_path ? ", " : "", strempty(refusal->second_path),
                            failed ? ": " : ".", failed ? STRERROR(refusal->error) : "");
}

static void blame_set_id(const SandboxRefusal *refusal, SandboxFinding *f) {
        f->advice = mfree(f->advice);
        sandbox_finding_say(f, "%s has a set-ID bit, which NoNewPrivileges= turns off.",
                            strna(refusal->program));

        if (sandbox_finding_lift(f, "NoNewPrivileges") && f->unit->specifiers.scope == RUNTIME_SCOPE_SYSTEM &&
            f->unit->specifiers.version >= SANDBOX_VERSION_FILTERING_AS_ROOT)
                return;

        SANDBOX_FOREACH_RESTRICTION(i)
                if (FLAGS_SET(i->flags, SANDBOX_RESTRICTION_SECCOMP) && sandbox_unit_last(f->unit, i->key) &&
                    sandbox_finding_lift(f, i->key))
                        sandbox_finding_say(f, "Without CAP_SYS_ADMIN, %s= implies NoNewPrivileges=yes.",
                                            i->key);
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

/* Whether only the file is missing, on the host too. Then the call was not to create it. */
static bool is_missing_anyway(const SandboxScene *s, const char *path) {
        _cleanup_(sandbox_access_done) SandboxAccess inside = {};

        return sandbox_access_check(&inside, s->view->root_fd, /* c= */ NULL, path, SANDBOX_SEE) >= 0 &&
                inside.obstacle == SANDBOX_MISSING && path_equal(inside.at, inside.resolved) &&
                access(path, F_OK) < 0;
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

        if (refusal->error == ENOENT && is_missing_anyway(s, refusal->path))
                operation = SANDBOX_SEE;

        /* A hard link leaves the first path's directory alone. */
        bool links = startswith(refusal->name, "link");

        r = sandbox_blame_path(s, c, refusal->path, links ? SANDBOX_SEE : operation, f);
        if (r == 0 && refusal->second_path)
                r = sandbox_blame_path(s, c, refusal->second_path, operation, f);

        return r;
}

static void say_masked(SandboxFinding *f, const SandboxLine *l) {
        sandbox_finding_say(f, "It had created that file, with fewer permissions for UMask=%s.", l->written);
}

/* It was refused a file that it had created, and the default mask would have left that open to read. */
static bool blame_mask(SandboxFinding *f) {
        const SandboxLine *l = sandbox_unit_last(f->unit, "UMask");
        mode_t mask;

        if (!l || parse_mode(l->value, &mask) < 0 || (mask & ~DEFAULT_MASK) == 0)
                return false;

        sandbox_finding_done(f);
        sandbox_finding_blame(f, l);
        say_masked(f, l);
        sandbox_finding_fix(f, "UMask=%04o", mask & DEFAULT_MASK);
        return true;
}

static int blame_failed_call(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f) {
        const SandboxPrivileges *c = sandbox_refusal_privileges(s, refusal);
        int r = 0;

        /* In the order in which the kernel asks. */
        if (sandbox_blame_filter(refusal, f) || sandbox_blame_implied_filter(refusal, f) ||
            sandbox_blame_limits(refusal, f) || blame_hidden_process(refusal, f))
                return 1;

        if (refusal->path)
                r = blame_paths(s, refusal, c, f);
        else if (refusal->type->kind == SANDBOX_CALL_ADDRESS)
                r = sandbox_blame_network(s, refusal, f);
        if (r < 0 || sandbox_finding_blames_unit(f))
                return r;

        if (refusal->error == EACCES && refusal->own_file && refusal->operation == SANDBOX_READ && blame_mask(f))
                return 0;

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

int sandbox_blame_refusal(const SandboxScene *s, const SandboxRefusal *refusal, SandboxFinding *f) {
        int r = 0;

        assert(s);
        assert(refusal);

        if (refusal->kind == SANDBOX_CALL_FAILED)
                r = blame_failed_call(s, refusal, f);
        else if (refusal->kind == SANDBOX_CALL_KILLED)
                (void) sandbox_blame_filter(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_OWN_FILE && sandbox_finding_lift(f, "UMask"))
                say_masked(f, sandbox_unit_last(f->unit, "UMask"));
        else if (refusal->kind == SANDBOX_RAN_SET_ID)
                blame_set_id(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_LIMIT)
                sandbox_blame_seen_limit(refusal, f);
        else if (refusal->kind == SANDBOX_SAW_OWNER && refusal->path)
                r = sandbox_blame_unmapped(s, refusal->path, f);
        else if (refusal->kind == SANDBOX_SAW_LISTING && refusal->path)
                r = sandbox_blame_replaced(s, refusal->path, f);
        if (r < 0)
                return r;

        if (refusal->kind == SANDBOX_CALL_FAILED && refusal->path &&
            IN_SET(refusal->operation, SANDBOX_WRITE, SANDBOX_CHANGE_ENTRY)) {
                r = sandbox_finding_set_unwritten(f, refusal->path);
                if (r < 0)
                        return r;
        }

        return sandbox_finding_result(f);
}
