/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alloc-util.h"
#include "parse-util.h"
#include "path-util.h"
#include "sandbox-plan-edit.h"
#include "string-util.h"
#include "strv.h"

/* The manager deletes a runtime directory when a unit stops, and when one starts it moves, re-owns and
 * changes the mode of all of them to suit that unit. So the twin only names a directory that this leaves as it
 * is. It gets any other through a bind mount. */
typedef enum Treatment {
        TREAT_KEEP,
        TREAT_BIND,
        TREAT_SCRATCH, /* An empty directory of the twin's own, shown at the service's path */
        TREAT_TMPFS,   /* The same for one that is to last, which only the service's own user may create */
} Treatment;

/* The directories of one setting. */
typedef struct Group {
        SandboxPlan *plan;
        const SandboxDirectoryType *type;
        const SandboxDirectory *first;
        size_t n;

        bool system;
        bool transient;  /* The service loses them when it stops */
        bool private;    /* The manager would keep the twin's below private/ */
        bool same_identity;
        bool may_adopt;
        bool overridden; /* The user has changed their mode or quota */
        mode_t mode;
} Group;

static bool would_stay(const Group *g, const SandboxDirectory *d) {
        return !d->exists || (d->is_owned && d->is_private == g->private && d->mode == g->mode && !g->overridden);
}

static Treatment treat(const Group *g, const SandboxDirectory *d) {
        const SandboxPlan *p = g->plan;

        /* A user manager neither re-owns nor moves, and cannot bind without a user namespace. */
        if (!g->system)
                return TREAT_KEEP;

        if (!g->transient && !d->exists && !g->same_identity)
                return TREAT_TMPFS;

        if (!g->transient)
                return would_stay(g, d) || (g->may_adopt && d->line->origin == SANDBOX_FROM_FILE) ?
                        TREAT_KEEP : TREAT_BIND;

        if (d->exists && (p->service->running || d->is_owned))
                return TREAT_BIND;

        /* Clients reach a stand-in's sockets there, and it is gone before the service starts. */
        if (p->stands_in && p->request->commands != SANDBOX_RUN_GIVEN && !d->exists)
                return TREAT_KEEP;

        return TREAT_SCRATCH;
}

static void add_directory(const Group *g, const char *reason, const char *parent, const SandboxDirectory *d) {
        _cleanup_free_ char *name = NULL, *link = NULL;
        SandboxPlan *p = g->plan;

        if (!sandbox_plan_check(p, sandbox_escape_value(d->name, SANDBOX_SYNTAX_TUPLES, &name)) ||
            !sandbox_plan_check(p, sandbox_escape_value(parent ? "" : strempty(d->link),
                                                        SANDBOX_SYNTAX_TUPLES, &link)))
                return;

        sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, g->type->key, "%s%s%s%s%s%s", strempty(parent),
                         parent ? "/" : "", name,
                         !isempty(link) || d->read_only ? ":" : "", link, d->read_only ? ":ro" : "");
}

static void add_scratch(const Group *g, const SandboxDirectory *d) {
        const char *reason = "a runtime directory that the service's start or stop does not meet",
                *key = d->read_only ? "BindReadOnlyPaths" : "BindPaths";
        SandboxPlan *p = g->plan;

        _cleanup_free_ char *parent = strndup(p->twin, strcspn(p->twin, "."));
        if (!sandbox_plan_check(p, parent ? 0 : -ENOMEM))
                return;

        _cleanup_free_ char *source = path_join("/run", parent, d->name), *top = path_join("/run", parent);

        add_directory(g, reason, parent, d);
        sandbox_plan_add_bind(p, reason, key, source, d->path);
        sandbox_plan_claim(p, SANDBOX_CLAIM_SCRATCH, /* root= */ NULL, top);
        sandbox_plan_claim(p, SANDBOX_CLAIM_SERVICE_PATH, p->survey->root, d->path);

        if (p->survey->root)
                sandbox_plan_claim(p, SANDBOX_CLAIM_MOUNT_POINT, p->survey->root, source);

        if (d->link) {
                _cleanup_free_ char *link = path_join("/run", d->link);

                sandbox_plan_add_bind(p, reason, key, source, link);
                sandbox_plan_claim(p, SANDBOX_CLAIM_SERVICE_PATH, p->survey->root, link);
        }
}

static void add_bind(const Group *g, const SandboxDirectory *d) {
        const char *reason = g->transient ? "the service's runtime directory" : "the directory as it is";
        const char *source = d->is_private ? d->private_path : d->path;
        SandboxPlan *p = g->plan;

        /* Only root may enter private/, so cover it as the manager does. */
        if (d->is_private && !p->survey->root)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, reason, "TemporaryFileSystem",
                                 "%s/private:ro,noexec", g->type->base);

        sandbox_plan_add_bind(p, reason, d->read_only ? "BindReadOnlyPaths" : "BindPaths", source,
                              p->survey->root ? d->path : source);

        if (!g->transient)
                sandbox_plan_note(p, "%s is shown as it is. With these settings, the service's start would %s it.",
                                  d->path,
                                  d->is_private != g->private ? "move" : d->is_owned ? "change" : "re-own");
}

static void add_tmpfs(const Group *g, const SandboxDirectory *d) {
        _cleanup_free_ char *path = NULL;
        SandboxPlan *p = g->plan;

        if (!sandbox_plan_check(p, sandbox_escape_value(d->path, SANDBOX_SYNTAX_NESTED, &path)))
                return;

        sandbox_plan_add(p, SANDBOX_IN_SERVICE, "it is not this user's to create", "TemporaryFileSystem",
                         "%s:mode=1777", path);
        sandbox_plan_claim(p, SANDBOX_CLAIM_SERVICE_PATH, p->survey->root, d->path);
        sandbox_plan_note(p, "%s does not exist yet, and this is not the service's user. What you put there is lost at exit.",
                          d->path);
}

/* Has what the manager is about to create removed again, if it stays empty. */
static void claim_new_directory(const Group *g, const SandboxDirectory *d) {
        sandbox_plan_claim(g->plan, SANDBOX_CLAIM_NEW_DIRECTORY, /* root= */ NULL, d->path);

        if (!g->private)
                return;

        _cleanup_free_ char *parent = strndup(d->private_path, strlen(d->private_path) - strlen(d->name) - 1);

        sandbox_plan_claim(g->plan, SANDBOX_CLAIM_NEW_DIRECTORY, /* root= */ NULL, parent);
        sandbox_plan_claim(g->plan, SANDBOX_CLAIM_NEW_DIRECTORY, /* root= */ NULL, d->private_path);
}

/* As the manager joins them for $RUNTIME_DIRECTORY and its like. */
static int append_path(char **paths, const char *path, unsigned version) {
        if (!strextend(paths, *paths ? ":" : ""))
                return -ENOMEM;

        bool escapes = version < SANDBOX_VERSION_SORTING_DIRECTORIES;

        for (const char *c = path; *c; c++)
                if (strextendf(paths, "%s%c", *c == ':' && escapes ? "\\" : "", *c) < 0)
                        return -ENOMEM;

        return 0;
}

static void rewrite_group(const Group *g) {
        const char *reason = g->transient ? "it would be deleted at exit" :
                "it would be re-owned, moved or changed";
        _cleanup_free_ char *paths = NULL;
        SandboxPlan *p = g->plan;

        sandbox_plan_set_fate(p, g->type->key, SANDBOX_REWRITTEN, reason);

        FOREACH_ARRAY(d, g->first, g->n) {
                switch (treat(g, d)) {

                case TREAT_KEEP:
                        add_directory(g, "can stay", /* parent= */ NULL, d);
                        break;

                case TREAT_BIND:
                        add_bind(g, d);
                        break;

                case TREAT_SCRATCH:
                        add_scratch(g, d);
                        break;

                case TREAT_TMPFS:
                        add_tmpfs(g, d);
                        break;
                }

                bool repeated = false;
                for (const SandboxDirectory *earlier = g->first; earlier < d; earlier++)
                        repeated = repeated || streq(earlier->path, d->path);

                if (!repeated)
                        sandbox_plan_check(p, append_path(&paths, d->path, p->service->unit.specifiers.version));
        }

        sandbox_plan_add_variable(p, "as the manager would set it", g->type->variable, paths);
}

static void plan_preservation(Group *g) {
        SandboxPlan *p = g->plan;

        const SandboxLine *preserve = sandbox_unit_switch(&p->service->unit, "RuntimeDirectoryPreserve");

        /* "restart" would delete it at the twin's exit, so it becomes "yes", or else is handled like "no".
         * For a dynamic user the first is the only way to get it below private/. */
        g->transient = !preserve || (streq(preserve->value, "restart") && !g->private && !p->service->restarting);

        /* What a running service does with the directory goes before what its files or the user say now. */
        FOREACH_ARRAY(d, g->first, g->n)
                if (d->exists && d->is_private)
                        g->transient = false;

        g->private = g->private && (preserve || !g->transient);

        if (preserve)
                sandbox_plan_set_fate(p, "RuntimeDirectoryPreserve", SANDBOX_REWRITTEN,
                                      "the twin must not delete the directory");

        if (!g->transient || !g->system)
                sandbox_plan_add(p, SANDBOX_IN_SERVICE, "keeps the directory at exit",
                                 "RuntimeDirectoryPreserve", "yes");

        if (g->transient && !g->system)
                FOREACH_ARRAY(d, g->first, g->n)
                        sandbox_plan_claim(p, SANDBOX_CLAIM_DIRECTORY, /* root= */ NULL, d->path);
}

/* If the directories agree on another mode than the unit says, saying that mode spares us the bind mounts. */
static void plan_mode(Group *g) {
        const SandboxLine *l = sandbox_unit_last(&g->plan->service->unit, g->type->mode_key);

        if (!l || parse_mode(l->value, &g->mode) < 0)
                g->mode = 0755;

        if (g->may_adopt || (g->transient && g->system) || g->first->mode == g->mode)
                return;

        FOREACH_ARRAY(d, g->first, g->n)
                if (!d->exists || d->mode != g->first->mode)
                        return;

        g->mode = g->first->mode;
        sandbox_plan_add(g->plan, SANDBOX_IN_SERVICE, "the mode that the directory has now",
                         g->type->mode_key, "%04o", g->mode);
}

static bool is_overridden(const SandboxUnit *u, const char *prefix) {
        FOREACH_ARRAY(l, u->lines, u->n_lines)
                if (((*l)->dropped || (*l)->origin != SANDBOX_FROM_FILE) && startswith((*l)->key, prefix) &&
                    !streq((*l)->key, prefix))
                        return true;

        return false;
}

static void plan_group(SandboxPlan *p, const SandboxDirectory *first, size_t n) {
        const SandboxService *s = p->service;
        bool overridden = is_overridden(&s->unit, first->type->key);
        bool same_identity = sandbox_identity_equal(&p->survey->identity, &s->identity);

        Group g = {
                .plan = p,
                .type = first->type,
                .first = first,
                .n = n,
                .system = s->unit.specifiers.scope == RUNTIME_SCOPE_SYSTEM,
                .private = p->survey->identity.dynamic,
                .same_identity = same_identity,
                .may_adopt = p->request->may_adopt && p->stands_in && same_identity &&
                             !s->from_files && !overridden,
                .overridden = overridden,
        };

        if (g.type == sandbox_directory_types)
                plan_preservation(&g);

        plan_mode(&g);

        FOREACH_ARRAY(d, first, n)
                if (p->request->only_looks && !g.transient && !d->exists && treat(&g, d) == TREAT_KEEP)
                        claim_new_directory(&g, d);

        FOREACH_ARRAY(d, first, n)
                if (treat(&g, d) != TREAT_KEEP) {
                        rewrite_group(&g);
                        return;
                }
}

static void claim_configuration_directories(SandboxPlan *p) {
        _cleanup_(sandbox_items_done) SandboxItems items = {};
        _cleanup_free_ char *base = NULL;

        if (!sandbox_plan_check(p, sandbox_unit_items(&p->service->unit, "ConfigurationDirectory", &items)) ||
            sandbox_specifiers_resolve(&p->service->unit.specifiers, "%E", &base) < 0)
                return;

        FOREACH_ARRAY(i, items.items, items.n) {
                _cleanup_free_ char *path = path_join(base, i->fields[0]);

                sandbox_plan_claim(p, SANDBOX_CLAIM_NEW_DIRECTORY, /* root= */ NULL, path);
        }
}

void sandbox_plan_directories(SandboxPlan *p) {
        const SandboxDirectories *all = &p->survey->directories;

        if (p->request->only_looks)
                claim_configuration_directories(p);

        for (size_t i = 0, n; i < all->n; i += n) {
                for (n = 1; i + n < all->n && all->items[i + n].type == all->items[i].type; n++)
                        ;

                plan_group(p, all->items + i, n);
        }
}
