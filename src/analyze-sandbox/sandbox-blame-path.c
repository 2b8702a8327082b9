/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <linux/capability.h>
#include <unistd.h>

#include "alloc-util.h"
#include "errno-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "stat-util.h"
#include "string-util.h"
#include "strv.h"
#include "uid-classification.h"
#include "user-util.h"

static int describe_permissions(
                const SandboxPrivileges *c,
                const SandboxAccess *a,
                const char *tail,
                SandboxFinding *f) {

        _cleanup_free_ char *owner = NULL, *group = NULL, *user = NULL, *quoted = NULL;
        bool directory = S_ISDIR(a->st.st_mode);
        const char *verb;

        owner = uid_to_name(a->st.st_uid);
        group = gid_to_name(a->st.st_gid);
        user = uid_to_name(c->uid);
        quoted = sandbox_quote_shell(a->at);
        if (!owner || !group || !user || !quoted)
                return -ENOMEM;

        if (a->mode == X_OK)
                verb = directory ? "enter" : "execute";
        else
                verb = a->mode == W_OK ? "write to" : "read";

        sandbox_finding_say(f, "%s belongs to %s:%s and has mode %04o%s, so user %s may not %s it.%s",
                            a->at, owner, group, a->st.st_mode & 07777,
                            sandbox_has_acl(a->fd) ? " and an ACL" : "", user, verb, tail);

        if (path_startswith(a->at, "/proc") || path_startswith(a->at, "/sys"))
                return 0;

        if (a->mode == W_OK && sandbox_advise_place(a->at, f))
                return 0;

        if (a->mode == X_OK && !directory && !(a->st.st_mode & 0111))
                sandbox_finding_advise(f, "Make it executable: chmod +x %s", quoted);
        else if (a->st.st_gid != 0 && !streq(owner, group) && (a->st.st_mode & ((mode_t) a->mode << 3)))
                sandbox_finding_advise(f, "SupplementaryGroups=%s would give it access.", group);
        else if (uid_is_dynamic(c->uid))
                sandbox_finding_advise(f, "A dynamic user cannot own files. Give a group access to %s "
                                          "and name it in SupplementaryGroups=, or use StateDirectory=.",
                                       a->at);
        else if (directory && a->mode == X_OK && streq(a->at, "/root"))
                sandbox_finding_advise(f, "Move what it needs out of /root, or hand a file in with LoadCredential=.");
        else if (directory && a->mode == W_OK && !path_equal(a->at, a->resolved))
                sandbox_finding_advise(f, "Give user %s a directory of its own in %s, or write access to that.",
                                       user, a->at);
        else
                sandbox_finding_advise(f, "Give user %s access to %s, through its owner, group, mode or ACL.",
                                       user, a->at);

        return 0;
}

static int describe_obstacle(
                const SandboxPrivileges *c,
                const SandboxAccess *a,
                bool same_on_host,
                SandboxFinding *f) {

        const char *tail = same_on_host ? " It is the same on the host." : "";

        f->explained = true;

        if (endswith(a->at, "\r"))
                sandbox_finding_advise(f, "The name ends in a carriage return. Save the script with Unix line ends.");

        if (a->obstacle == SANDBOX_MISSING)
                sandbox_finding_say(f, "%s does not exist.%s", a->at, tail);
        else if (IN_SET(a->obstacle, SANDBOX_READ_ONLY, SANDBOX_NO_EXEC))
                sandbox_finding_say(f, "%s is on a %s mount.%s", a->at,
                                    a->obstacle == SANDBOX_READ_ONLY ? "read-only" : "noexec", tail);
        else if (a->obstacle == SANDBOX_BROKEN)
                sandbox_finding_say(f, "%s: %s.%s", a->at, STRERROR(a->error), tail);
        else
                return describe_permissions(c, a, tail, f);

        return 0;
}

/* Root passes by the mode of a file only through a capability. */
static int blame_missing_override(
                const SandboxScene *s,
                const SandboxPrivileges *c,
                const SandboxAccess *a,
                SandboxFinding *f) {

        _cleanup_(sandbox_finding_done) SandboxFinding lack = { .unit = s->unit };

        if (a->error != EACCES || (a->mode == X_OK && !S_ISDIR(a->st.st_mode) && !(a->st.st_mode & 0111)))
                return 0;

        bool reads = a->mode == R_OK || (a->mode == X_OK && S_ISDIR(a->st.st_mode));

        if (reads && !sandbox_privileges_have(c, CAP_DAC_OVERRIDE))
                sandbox_blame_capability(c, CAP_DAC_READ_SEARCH, &lack);
        if (lack.n_culprits == 0) {
                sandbox_finding_done(&lack);

                if (!sandbox_privileges_have(c, CAP_DAC_OVERRIDE) || !sandbox_privileges_map(c, &a->st))
                        sandbox_blame_capability(c, CAP_DAC_OVERRIDE, &lack);
        }

        if (lack.n_culprits > 0)
                sandbox_finding_merge(f, &lack);

        return lack.n_culprits > 0;
}

static int blame_obstacle(
                const SandboxScene *s,
                const SandboxPrivileges *c,
                const SandboxAccess *inside,
                const char *path,
                SandboxOperation operation,
                SandboxFinding *f) {

        _cleanup_(sandbox_access_done) SandboxAccess host = {};
        _cleanup_(sandbox_finding_done) SandboxFinding lack = { .unit = s->unit };
        int r;

        r = sandbox_access_check(&host, s->host_fd, c, path, operation);
        if (r < 0)
                return r;

        bool same = host.obstacle == inside->obstacle && streq(host.at, inside->at) &&
                (inside->obstacle != SANDBOX_NOT_PERMITTED || stat_inode_same(&host.st, &inside->st));

        if (!same && IN_SET(inside->obstacle, SANDBOX_READ_ONLY, SANDBOX_NO_EXEC))
                r = sandbox_blame_mount_flag(s, inside, f);
        else if (!same && host.obstacle != SANDBOX_MISSING)
                r = sandbox_blame_hidden(s, inside, &host, operation, f);
        else if (!same)
                /* Whatever hides it, there is nothing to find. */
                return describe_obstacle(c, &host, /* same_on_host= */ true, f);
        if (r < 0)
                return r;

        if (r > 0) {
                f->insufficient = host.obstacle == SANDBOX_NOT_PERMITTED;
                return f->insufficient ? describe_obstacle(c, &host, /* same_on_host= */ false, f) : 0;
        }

        if (inside->obstacle == SANDBOX_NOT_PERMITTED && blame_missing_override(s, c, inside, &lack) > 0)
                same = false;

        r = describe_obstacle(c, inside, same, f);

        if (lack.n_culprits > 0) {
                f->advice = mfree(f->advice);
                sandbox_finding_advise(f, "Or change the owner or mode of %s, so that it takes no capability.",
                                       inside->at);
        }

        sandbox_finding_merge(f, &lack);
        return r;
}

int sandbox_blame_path(
                const SandboxScene *s,
                const SandboxPrivileges *c,
                const char *path,
                SandboxOperation operation,
                SandboxFinding *f) {

        _cleanup_free_ char *interpreter = NULL;
        int r;

        assert(s);
        assert(f);

        /* A script, its interpreter, and that one's loader. */
        for (unsigned depth = 0; path && depth < 4; depth++) {
                _cleanup_(sandbox_access_done) SandboxAccess inside = {};

                r = sandbox_access_check(&inside, s->view->root_fd, c, path, operation);
                if (r < 0)
                        return r;

                if (inside.obstacle != SANDBOX_NO_OBSTACLE) {
                        if (depth > 0)
                                sandbox_finding_say(f, "It is run by the interpreter %s.", path);

                        r = blame_obstacle(s, c, &inside, path, operation, f);
                        if (r < 0)
                                return r;

                        return sandbox_finding_result(f);
                }

                if (operation != SANDBOX_EXECUTE)
                        break;

                interpreter = mfree(interpreter);
                r = sandbox_access_interpreter(&inside, &interpreter);
                if (r < 0)
                        return r;

                path = interpreter;
        }

        return 0;
}

int sandbox_blame_unmapped(const SandboxScene *s, const char *path, SandboxFinding *f) {
        _cleanup_(sandbox_access_done) SandboxAccess a = {};

        int r = sandbox_access_check(&a, s->view->root_fd, /* c= */ NULL, path, SANDBOX_SEE);
        if (r < 0 || a.obstacle != SANDBOX_NO_OBSTACLE || sandbox_privileges_map(&s->view->privileges, &a.st))
                return MIN(r, 0);

        _cleanup_free_ char *owner = uid_to_name(a.st.st_uid), *group = gid_to_name(a.st.st_gid);

        sandbox_finding_say(f, "%s belongs to %s:%s, "
                               "which is not mapped into the service's user namespace (PrivateUsers=) and appears as nobody.",
                            a.at, strna(owner), strna(group));
        sandbox_finding_lift_user_namespace(f);
        return sandbox_finding_result(f);
}
