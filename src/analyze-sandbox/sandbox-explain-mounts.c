/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdio.h>
#include <sys/statvfs.h>

#include "alloc-util.h"
#include "log.h"
#include "path-util.h"
#include "sandbox-explain.h"
#include "sandbox-report.h"
#include "sort-util.h"
#include "stat-util.h"
#include "string-util.h"
#include "strv.h"

/* Of a longer list, only the item that matters is shown. */
#define LIST_WIDTH_MAX 40U

typedef struct Difference {
        char **words;
        SandboxEffect effects; /* Of the rule to look for */
} Difference;

static int add_word(Difference *d, const char *word, SandboxEffect effects) {
        if (d->effects == 0)
                d->effects = effects;

        return strv_extend(&d->words, word);
}

static unsigned long mount_flags(int root_fd, const char *path) {
        _cleanup_(sandbox_access_done) SandboxAccess a = {};
        struct statvfs vfs;

        return sandbox_access_check(&a, root_fd, /* c= */ NULL, path, SANDBOX_SEE) >= 0 &&
                fstatvfs(a.fd, &vfs) >= 0 ? vfs.f_flag : 0;
}

/* Beside the host, and beside the mount above it: an exception from that is news, and what it inherits is
 * not. */
static int compare_mount(const SandboxScene *s, const SandboxMount *m, Difference *d) {
        _cleanup_(sandbox_access_done) SandboxAccess inside = {}, host = {};
        _cleanup_free_ char *parent = NULL;
        int r;

        r = sandbox_access_check(&inside, s->view->root_fd, /* c= */ NULL, m->target, SANDBOX_SEE);
        if (r >= 0)
                r = sandbox_access_check(&host, s->host_fd, /* c= */ NULL, m->target, SANDBOX_SEE);

        /* Another mount may cover it. */
        if (r < 0 || inside.obstacle != SANDBOX_NO_OBSTACLE || sandbox_mount_id(inside.fd) != m->id)
                return r;

        unsigned long flags = mount_flags(s->view->root_fd, m->target);
        unsigned long host_flags = mount_flags(s->host_fd, m->target), above = 0;

        if (path_extract_directory(m->target, &parent) >= 0)
                above = mount_flags(s->view->root_fd, parent) & ~mount_flags(s->host_fd, parent);

        bool replaced = host.obstacle != SANDBOX_NO_OBSTACLE || !stat_inode_same(&inside.st, &host.st);

        if (replaced && (inside.st.st_mode & 0777) == 0)
                return add_word(d, "inaccessible", SANDBOX_HIDES);

        if (replaced)
                r = add_word(d, "replaced", SANDBOX_REPLACES|SANDBOX_MAKES_WRITABLE);
        if (r >= 0 && (flags & ST_RDONLY) && (replaced || !(host_flags & ST_RDONLY)))
                r = add_word(d, "read-only", SANDBOX_MAKES_READ_ONLY);
        if (r >= 0 && !(flags & ST_RDONLY) && (above & ST_RDONLY) &&
            (replaced || !STR_IN_SET(m->target, "/dev", "/proc", "/sys")))
                r = add_word(d, "writable", SANDBOX_MAKES_WRITABLE|SANDBOX_REPLACES);
        if (r >= 0 && (flags & ST_NOEXEC) && !(host_flags & ST_NOEXEC))
                r = add_word(d, "noexec", SANDBOX_MAKES_NO_EXEC);
        if (r >= 0 && !(flags & ST_NOEXEC) && (above & ST_NOEXEC))
                r = add_word(d, "executable", SANDBOX_MAKES_EXEC);
        if (r >= 0 && strstr(m->options, "idmapped"))
                r = add_word(d, "ID-mapped", SANDBOX_MAKES_WRITABLE);

        return r;
}

static const SandboxMountRule* find_rule(const SandboxScene *s, const char *path, SandboxEffect effects) {
        const SandboxMountRule *rule = sandbox_mount_rule_find(&s->rules, path, effects),
                *nearest = sandbox_mount_rule_find(&s->rules, path, SANDBOX_ANY_EFFECT);

        if (rule && path_equal(rule->path, path))
                return rule;

        /* A line that names this very path has made the mount, whatever came of it. */
        if (nearest && path_equal(nearest->path, path))
                return nearest;

        /* The manager's own plumbing lies below some rule too. */
        return path_startswith(path, "/run/credentials") || path_startswith(path, "/run/systemd") ? NULL : rule;
}

static char* describe_rule(const SandboxMountRule *rule) {
        const SandboxRestriction *restriction = rule->restriction;
        const SandboxLine *l = rule->line;

        if (restriction && !sandbox_line_is(l, restriction->key))
                return strjoin(restriction->key, "=", restriction->word ?: "yes", " (by ", l->key, "=)");

        bool long_list = l->setting->syntax != SANDBOX_SYNTAX_PLAIN && strlen(l->written) > LIST_WIDTH_MAX;

        return strjoin(l->key, "=", SANDBOX_SAFE(long_list ? rule->written : l->written));
}

static char* describe_place(const SandboxLine *l) {
        char *text;

        if (!l->file)
                return strdup("-p");

        return asprintf(&text, "%s:%u", SANDBOX_SAFE(l->file), l->number) < 0 ? NULL : text;
}

static int add_mount(
                const SandboxScene *s,
                const SandboxMount *m,
                const Difference *d,
                sd_json_variant **array,
                SandboxAnswer *a) {

        _cleanup_free_ char *path = NULL, *type = NULL, *source = NULL, *words = NULL;
        _cleanup_free_ char *setting = NULL, *place = NULL, *fix = NULL;
        _cleanup_(sandbox_finding_done) SandboxFinding f = { .unit = s->unit };
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *culprits = NULL;
        int r;

        path = sandbox_escape_unprintable(m->target);
        type = sandbox_escape_unprintable(m->type);
        source = sandbox_escape_unprintable(m->source);
        words = strv_join(d->words, ", ");
        if (!path || !type || !source || !words)
                return -ENOMEM;

        const SandboxMountRule *rule = find_rule(s, m->target, d->effects);
        if (rule) {
                sandbox_finding_blame(&f, rule->line);

                setting = describe_rule(rule);
                place = describe_place(rule->line);
                if (!setting || !place)
                        return -ENOMEM;
        }

        r = sandbox_finding_to_json(&f, &culprits, &fix);
        if (r < 0)
                return r;

        r = strv_extend_many(&a->cells, path, type, words, setting ?: "(the manager's own)", place ?: "-");
        if (r < 0)
                return r;

        return sd_json_variant_append_arraybo(
                        array,
                        SD_JSON_BUILD_PAIR_STRING("path", path),
                        SD_JSON_BUILD_PAIR_STRING("type", type),
                        SD_JSON_BUILD_PAIR_STRING("source", source),
                        SD_JSON_BUILD_PAIR_STRING("options", m->options),
                        SD_JSON_BUILD_PAIR_STRV("differences", d->words),
                        SD_JSON_BUILD_PAIR_STRING("setting", setting),
                        SD_JSON_BUILD_PAIR_VARIANT("culprits", culprits));
}

static int mount_compare(const SandboxMount *a, const SandboxMount *b) {
        return strcmp(a->target, b->target);
}

int sandbox_explain_mounts(const SandboxScene *s, SandboxView *view, const char *twin, SandboxAnswer *a) {
        _cleanup_(sd_json_variant_unrefp) sd_json_variant *array = NULL;
        int r;

        _cleanup_free_ char *twin_stem = strndup(twin, strcspn(twin, "."));
        if (!twin_stem)
                return log_oom();

        r = sandbox_view_parse_mounts(view);
        if (r < 0)
                return log_error_errno(r, "Failed to read the sandbox's mount table: %m");

        typesafe_qsort(view->mounts, view->n_mounts, mount_compare);

        r = sd_json_variant_new_array(&array, /* array= */ NULL, 0);

        FOREACH_ARRAY(m, view->mounts, view->n_mounts) {
                Difference d = {};

                /* The service does not have those. */
                if (r >= 0 && !strstr(m->target, twin_stem))
                        r = compare_mount(s, m, &d);
                if (r >= 0 && d.words)
                        r = add_mount(s, m, &d, &array, a);

                strv_free(d.words);
        }

        if (r >= 0)
                r = strdup_to(&a->text, "The sandbox has the same mounts as the host.\n");
        if (r >= 0)
                r = sd_json_buildo(&a->json, SD_JSON_BUILD_PAIR_STRING("unit", s->unit->id),
                                   SD_JSON_BUILD_PAIR_VARIANT("mounts", array));
        if (r < 0)
                return log_error_errno(r, "Failed to compare the mounts: %m");

        return 0;
}
