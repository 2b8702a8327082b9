/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/statvfs.h>

#include "alloc-util.h"
#include "path-util.h"
#include "sandbox-blame.h"
#include "stat-util.h"
#include "string-util.h"
#include "strv.h"

/* Before it, the directories above a mount point get the unit's UMask=, and may keep the service out. */
#define VERSION_WITH_OPEN_MOUNT_POINTS 252U

static void fix_hidden(const SandboxMountRule *rule, const char *path, bool reads, SandboxFinding *f) {
        const char *key = rule->restriction ? rule->restriction->key : "";
        bool below = !path_equal(path, rule->path);

        if (streq(key, "InaccessiblePaths"))
                sandbox_finding_fix_list(f, key, STRV_MAKE(rule->written), /* prefix= */ NULL);
        else if (streq(key, "ProtectHome") &&
                 (!below || f->unit->specifiers.version < VERSION_WITH_OPEN_MOUNT_POINTS)) {
                sandbox_finding_fix(f, "ProtectHome=%s", reads || below ? "read-only" : "no");

                if (!reads && below)
                        sandbox_finding_fix_word(f, "ReadWritePaths", /* prefix= */ NULL, path,
                                                 /* suffix= */ NULL);
        } else if (!rule->restriction || !rule->restriction->lifted ||
                   STR_IN_SET(key, "ProtectHome", "PrivateTmp", "PrivateDevices", "TemporaryFileSystem")) {
                /* Nothing can be mounted below a directory that is inaccessible. */
                if (rule->effects & SANDBOX_HIDES)
                        sandbox_finding_fix(f, "%s=tmpfs", key);

                sandbox_finding_fix_word(f, reads ? "BindReadOnlyPaths" : "BindPaths", /* prefix= */ NULL, path,
                                         /* suffix= */ NULL);
        } else
                sandbox_finding_lift(f, key);
}

/* What has to be brought in, at the path where the program looks for it. */
static char* hidden_part(const SandboxMountRule *rule, const SandboxAccess *inside, const SandboxAccess *host) {
        _cleanup_free_ char *directory = NULL;

        /* They differ if a symlink on the way is hidden too. */
        if (path_equal(inside->resolved, host->resolved) || !path_startswith(inside->resolved, rule->path))
                return strdup(host->at);

        if (path_extract_directory(inside->resolved, &directory) < 0)
                return NULL;

        /* A program that is linked into bin/, as in a Python environment, finds its files from there. */
        char *suffix = endswith(directory, "/bin");
        if (suffix && (size_t) (suffix - directory) > strlen(rule->path))
                *suffix = '\0';
        else if (path_equal(host->at, host->resolved))
                return strdup(inside->resolved);

        return TAKE_PTR(directory);
}

int sandbox_blame_hidden(
                const SandboxScene *s,
                const SandboxAccess *inside,
                const SandboxAccess *host,
                SandboxOperation operation,
                SandboxFinding *f) {

        const SandboxMountRule *rule = sandbox_mount_rule_find(&s->rules, inside->at,
                                                               SANDBOX_HIDES|SANDBOX_REPLACES);
        if (!rule)
                return 0;

        _cleanup_free_ char *path = hidden_part(rule, inside, host);
        if (!path)
                return -ENOMEM;

        if (rule->line->origin == SANDBOX_FROM_TRIAL)
                sandbox_finding_say(f, "It needs %s too.", path);
        else if (!(rule->effects & SANDBOX_HIDES))
                sandbox_finding_say(f, "%s exists on the host, but the sandbox has its own %s.", path,
                                    streq(rule->path, "/") ? "root directory" : rule->path);
        else if (path_equal(path, rule->path))
                sandbox_finding_say(f, "The sandbox makes %s inaccessible.", path);
        else
                sandbox_finding_say(f, "%s exists on the host, but the sandbox makes %s inaccessible.",
                                    path, rule->path);

        bool reads = !IN_SET(operation, SANDBOX_WRITE, SANDBOX_CHANGE_ENTRY) &&
                !S_ISCHR(host->st.st_mode) && !S_ISBLK(host->st.st_mode);

        sandbox_finding_blame_restriction(f, rule->restriction, rule->line);
        fix_hidden(rule, path, reads, f);

        int r = sandbox_blame_device(s, host->at, operation == SANDBOX_SEE ? SANDBOX_READ : operation, f);
        if (r < 0)
                return r;

        return 1;
}

/* Other lines that would keep the path read-only if this one were gone. */
static bool blame_other_read_only(
                const SandboxScene *s,
                const SandboxMountRule *first,
                const char *path,
                SandboxFinding *f) {

        const SandboxMountRule *exception =
                sandbox_mount_rule_find(&s->rules, path, SANDBOX_MAKES_WRITABLE|SANDBOX_REPLACES);
        bool found = false;

        /* ProtectSystem=strict leaves these to other settings. */
        bool exempt = false;
        FOREACH_STRING(top, "/dev", "/proc", "/sys", "/home", "/root", "/run/user")
                exempt = exempt || path_startswith(path, top);

        FOREACH_ARRAY(i, s->rules.items, s->rules.n)
                if (i != first && i->restriction && FLAGS_SET(i->effects, SANDBOX_MAKES_READ_ONLY) &&
                    path_startswith(path, i->path) &&
                    (streq(i->restriction->key, "ReadOnlyPaths") ||
                     (streq(i->restriction->key, "ProtectSystem") && !exempt)) &&
                    !(exception && path_startswith(exception->path, i->path))) {
                        sandbox_finding_blame_restriction(f, i->restriction, i->line);
                        found = true;
                }

        return found;
}

static void fix_read_only(const SandboxScene *s, const SandboxAccess *a, SandboxFinding *f) {
        _cleanup_free_ char *parent = NULL;
        const char *path = a->at;

        if (STR_IN_SET(path, "/tmp", "/var/tmp") && !sandbox_restricted_by(s->unit, "PrivateTmp"))
                return sandbox_finding_fix(f, "PrivateTmp=yes");

        /* Two files in one directory are likely not the last, as with logs that are rotated. */
        if (S_ISREG(a->st.st_mode) && path_extract_directory(path, &parent) >= 0)
                FOREACH_ARRAY(i, s->rules.items, s->rules.n) {
                        const char *name = i->line->origin == SANDBOX_FROM_TRIAL ?
                                path_startswith(i->path, parent) : NULL;

                        if (name && !strchr(name, '/') && FLAGS_SET(i->effects, SANDBOX_MAKES_WRITABLE) &&
                            strchr(parent + 1, '/'))
                                path = parent;
                }

        const char *prefix = sandbox_unit_last(s->unit, "RootDirectory") ? "+" : NULL;

        sandbox_finding_fix_word(f, "ReadWritePaths", prefix, path, /* suffix= */ NULL);
}

static void fix_no_exec(const char *path, const SandboxAccess *inside, SandboxFinding *f) {
        struct statvfs vfs;

        sandbox_finding_fix_word(f, "ExecPaths", /* prefix= */ NULL, path, /* suffix= */ NULL);

        /* That makes a mount of its own, which the manager leaves writable. ReadOnlyPaths= would undo it. */
        if (fstatvfs(inside->fd, &vfs) >= 0 && (vfs.f_flag & ST_RDONLY))
                sandbox_finding_fix_word(f, "BindReadOnlyPaths", /* prefix= */ NULL, path, /* suffix= */ NULL);
}

static void fix_read_only_bind(const SandboxMountRule *rule, SandboxFinding *f) {
        /* This takes the place of the line that an earlier fix has added. */
        if (rule->line->origin == SANDBOX_FROM_TRIAL)
                sandbox_finding_fix_word(f, "BindPaths", /* prefix= */ NULL, rule->written, /* suffix= */ NULL);
        else
                sandbox_finding_fix_binds(f, rule->written);
}

int sandbox_blame_mount_flag(const SandboxScene *s, const SandboxAccess *inside, SandboxFinding *f) {
        bool read_only = inside->obstacle == SANDBOX_READ_ONLY;
        SandboxEffect effect = read_only ? SANDBOX_MAKES_READ_ONLY : SANDBOX_MAKES_NO_EXEC;

        const SandboxMountRule *rule = sandbox_mount_rule_find(&s->rules, inside->at, effect);
        if (!rule)
                return 0;

        const char *key = rule->restriction ? rule->restriction->key : rule->line->key;

        if (rule->line->origin == SANDBOX_FROM_TRIAL && read_only)
                sandbox_finding_say(f, "It needs to write to %s too.", inside->at);
        else
                sandbox_finding_say(f, "%s is on a mount that %s= makes %s.", inside->at, key,
                                    read_only ? "read-only" : "noexec");

        sandbox_finding_blame_restriction(f, rule->restriction, rule->line);

        bool has_others = read_only && STR_IN_SET(key, "ReadOnlyPaths", "ProtectSystem") &&
                blame_other_read_only(s, rule, inside->at, f);

        if (read_only)
                (void) sandbox_advise_place(inside->at, f);

        /* Of two settings for one path, the stricter wins. */
        bool same_path = path_equal(rule->path, inside->at);

        if (same_path && STR_IN_SET(key, "ReadOnlyPaths", "NoExecPaths"))
                sandbox_finding_fix_list(f, key, STRV_MAKE(rule->written), /* prefix= */ NULL);
        else if (!read_only)
                fix_no_exec(rule->restriction ? inside->at : rule->path, inside, f);
        else if (same_path && streq(key, "ProtectSystem") && streq(rule->path, "/etc"))
                sandbox_finding_fix(f, "ProtectSystem=yes");
        else if (same_path && streq(key, "BindReadOnlyPaths"))
                fix_read_only_bind(rule, f);
        else if (same_path && rule->restriction && rule->restriction->lifted)
                sandbox_finding_lift(f, key);

        if (read_only && (!same_path || has_others))
                fix_read_only(s, inside, f);

        return 1;
}

/* The mount of the directory that a path is in. */
static int parent_mount(int root_fd, const char *path, SandboxAccess *a) {
        int r = sandbox_access_check(a, root_fd, /* c= */ NULL, path, SANDBOX_CHANGE_ENTRY);
        if (r < 0)
                return r;

        return sandbox_mount_id(a->fd);
}

int sandbox_blame_crossing(const SandboxScene *s, const char *from, const char *to, SandboxFinding *f) {
        _cleanup_(sandbox_access_done) SandboxAccess a = {}, b = {};

        if (parent_mount(s->host_fd, from, &a) != parent_mount(s->host_fd, to, &b)) {
                sandbox_finding_say(f, "%s and %s are on different mounts. It is the same on the host.",
                                    from, to);
                f->explained = true;
                return sandbox_finding_result(f);
        }

        if (parent_mount(s->view->root_fd, from, &a) == parent_mount(s->view->root_fd, to, &b) || !a.at || !b.at)
                return 0;

        const SandboxMountRule *rules[] = {
                sandbox_mount_rule_find(&s->rules, b.at, SANDBOX_ANY_EFFECT),
                sandbox_mount_rule_find(&s->rules, a.at, SANDBOX_ANY_EFFECT),
        };

        sandbox_finding_say(f, "%s and %s are on one mount on the host, but on two inside, and no link or rename can cross those.",
                            a.at, b.at);

        _cleanup_free_ char *common = strdup(a.at);
        if (!common)
                return -ENOMEM;

        while (!path_startswith(b.at, common))
                common[MAX(strrchr(common, '/') - common, (ptrdiff_t) 1)] = '\0';

        _cleanup_(sandbox_items_done) SandboxItems writable = {};
        bool merge = !streq(common, "/");

        FOREACH_ELEMENT(rule, rules) {
                /* A rule that covers both does not part them. */
                if (!*rule || path_startswith(common, (*rule)->path))
                        continue;

                sandbox_finding_blame_restriction(f, (*rule)->restriction, (*rule)->line);
                merge = merge && sandbox_line_is((*rule)->line, "ReadWritePaths");

                if ((*rule)->restriction && (*rule)->restriction->lifted)
                        sandbox_finding_lift(f, (*rule)->restriction->key);
        }

        if (!merge || f->n_culprits == 0) {
                sandbox_finding_advise(f, "Have the program keep both files below one directory.");
                return sandbox_finding_result(f);
        }

        if (sandbox_unit_items(s->unit, "ReadWritePaths", &writable) < 0)
                return -ENOMEM;

        sandbox_finding_fix(f, "ReadWritePaths=");
        FOREACH_ARRAY(i, writable.items, writable.n)
                if (!path_startswith(sandbox_item_target(i), common))
                        sandbox_finding_fix_word(f, "ReadWritePaths", /* prefix= */ NULL, i->fields[0],
                                                 /* suffix= */ NULL);
        sandbox_finding_fix_word(f, "ReadWritePaths", /* prefix= */ NULL, common, /* suffix= */ NULL);

        return sandbox_finding_result(f);
}

int sandbox_blame_full(const SandboxScene *s, const char *path, SandboxFinding *f) {
        const SandboxMountRule *rule = sandbox_mount_rule_find(&s->rules, path,
                                                               SANDBOX_REPLACES|SANDBOX_MAKES_WRITABLE);

        if (!rule || !sandbox_line_is(rule->line, "TemporaryFileSystem"))
                return 0;

        sandbox_finding_blame(f, rule->line);
        sandbox_finding_say(f, "The tmpfs at %s is full.", rule->path);
        sandbox_finding_fix_list(f, "TemporaryFileSystem", STRV_MAKE(rule->written), /* prefix= */ NULL);

        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_free_ char *kept = NULL;

        if (sandbox_line_items(s->unit, rule->line, &items) < 0)
                return -ENOMEM;

        FOREACH_ARRAY(i, items.items, items.n) {
                if (!streq(i->fields[0], rule->written))
                        continue;

                _cleanup_strv_free_ char **options = strv_split(strempty(i->fields[1]), ",");
                if (!options)
                        return -ENOMEM;

                STRV_FOREACH(option, options)
                        if (!startswith(*option, "size=") && !startswith(*option, "nr_inodes=") &&
                            !strextend(&kept, kept ? "," : ":", *option))
                                return -ENOMEM;
        }

        sandbox_finding_fix_word(f, "TemporaryFileSystem", /* prefix= */ NULL, rule->written, kept);
        return sandbox_finding_result(f);
}

int sandbox_blame_replaced(const SandboxScene *s, const char *path, SandboxFinding *f) {
        _cleanup_(sandbox_access_done) SandboxAccess inside = {}, host = {};
        int r;

        r = sandbox_access_check(&inside, s->view->root_fd, /* c= */ NULL, path, SANDBOX_SEE);
        if (r >= 0)
                r = sandbox_access_check(&host, s->host_fd, /* c= */ NULL, path, SANDBOX_SEE);
        if (r < 0 || inside.obstacle != SANDBOX_NO_OBSTACLE || host.obstacle != SANDBOX_NO_OBSTACLE ||
            stat_inode_same(&inside.st, &host.st))
                return MIN(r, 0);

        const SandboxMountRule *rule = sandbox_mount_rule_find(&s->rules, inside.at,
                                                               SANDBOX_HIDES|SANDBOX_REPLACES);
        if (!rule)
                return 0;

        if (streq(inside.at, "/proc"))
                sandbox_finding_say(f, "The sandbox hides some of what is in %s.", inside.at);
        else
                sandbox_finding_say(f, "The sandbox has its own %s.", inside.at);

        sandbox_finding_blame_restriction(f, rule->restriction, rule->line);

        if (rule->restriction && rule->restriction->lifted)
                sandbox_finding_lift(f, rule->restriction->key);

        return sandbox_finding_result(f);
}
